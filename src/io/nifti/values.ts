import { refuse } from "./refusal.ts";

const ARRAYS = {
  2: Uint8Array,
  4: Int16Array,
  8: Int32Array,
  16: Float32Array,
  64: Float64Array,
  256: Int8Array,
  512: Uint16Array,
  768: Uint32Array,
  1024: BigInt64Array,
  1280: BigUint64Array,
};

const UNSUPPORTED: Record<number, string> = {
  1: "single bits",
  32: "complex numbers",
  128: "RGB colours",
  1536: "128-bit floats",
  1792: "complex numbers",
  2048: "complex numbers",
  2304: "RGBA colours",
};

export type Floats = Float32Array | Float64Array;

/** How a file stores its voxel values. */
export interface Encoding {
  datatype: keyof typeof ARRAYS;
  littleEndian: boolean;
  slope: number;
  intercept: number;
}

export function checkedDatatype(code: number, file: string): Encoding["datatype"] {
  if (code in ARRAYS) return code as Encoding["datatype"];
  const kind = UNSUPPORTED[code] ?? `of an unknown data type (${code})`;
  return refuse(file, "image-datatype", `Its voxels are ${kind}.`, "Save it with one real number for each voxel.");
}

export const isInteger = ({ datatype }: Encoding): boolean =>
  ARRAYS[datatype] !== Float32Array && ARRAYS[datatype] !== Float64Array;

export const isFloat32 = ({ datatype }: Encoding): boolean => ARRAYS[datatype] === Float32Array;

export const bytesPerValue = ({ datatype }: Encoding): number => ARRAYS[datatype].BYTES_PER_ELEMENT;

function scale(stored: ArrayLike<number>, { slope, intercept }: Encoding, into: Floats): void {
  for (let i = 0; i < into.length; i++) into[i] = stored[i] * slope + intercept;
}

/**
 * Whole numbers with an intercept, as nibabel stores a signed map, may have no level at 0. A background of zeros then
 * comes back as a small number, and would pass for brain. It shows in the corners, at most half a step from 0,
 * which is where a symmetric range puts it.
 */
function restoreBackground(values: Floats, slope: number): void {
  const [corner] = values;
  if (corner === 0 || corner !== values.at(-1) || Math.abs(corner) > Math.abs(slope) / 2) return;
  for (let i = 0; i < values.length; i++) if (values[i] === corner) values[i] = 0;
}

/**
 * Returns a function from the bytes of one volume, which it may overwrite, to its scaled values. These last until
 * the next call; unscaled values of the requested type are not even copied.
 */
export function createDecoder<Values extends Floats>(
  encoding: Encoding,
  ValueArray: new (length: number) => Values,
): (bytes: Buffer) => Values {
  const { datatype, littleEndian, slope, intercept } = encoding;
  const size = bytesPerValue(encoding);
  const scaled = slope !== 1 || intercept !== 0;
  let values: Values | undefined;
  return (bytes) => {
    if (!littleEndian && size > 1) bytes[`swap${(8 * size) as 16 | 32 | 64}`]();
    const aligned = bytes.byteOffset % size === 0 ? bytes : new Uint8Array(bytes);
    const stored = new ARRAYS[datatype](aligned.buffer as ArrayBuffer, aligned.byteOffset, bytes.length / size);
    if (stored instanceof ValueArray && !scaled) return stored;
    values ??= new ValueArray(stored.length);
    if (stored instanceof BigInt64Array || stored instanceof BigUint64Array) {
      scale(Float64Array.from(stored, Number), encoding, values);
    } else if (scaled) scale(stored, encoding, values);
    else values.set(stored);
    if (isInteger(encoding)) restoreBackground(values, slope);
    return values;
  };
}
