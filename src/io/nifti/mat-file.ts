/** The variable `mat` of the MATLAB level 5 file that SPM keeps beside a series, with one affine for each volume. */
import { readFile } from "node:fs/promises";
import { inflateSync } from "node:zlib";
import { type Affine, affineFrom } from "../../image/affine.ts";
import { readingFile } from "../files.ts";
import { refuse } from "./refusal.ts";

const HEADER_BYTES = 128;
/** More than the matrices of the longest series take. A larger file holds something else. */
const MAX_BYTES = 2 ** 24;
const [MI_MATRIX, MI_COMPRESSED] = [14, 15];
/** MATLAB stores doubles in the narrowest type that holds them exactly. */
const NUMBER_TYPES = {
  1: ["Int8", 1],
  2: ["Uint8", 1],
  3: ["Int16", 2],
  4: ["Uint16", 2],
  5: ["Int32", 4],
  6: ["Uint32", 4],
  7: ["Float32", 4],
  9: ["Float64", 8],
} as const;

interface DataElement {
  type: number;
  data: Buffer;
}

const createView = (bytes: Buffer): DataView => new DataView(bytes.buffer, bytes.byteOffset, bytes.length);

function* readElements(bytes: Buffer, littleEndian: boolean): Generator<DataElement> {
  const view = createView(bytes);
  for (let offset = 0; offset + 8 <= bytes.length;) {
    const tag = view.getUint32(offset, littleEndian);
    // An element of up to 4 bytes packs its size into the upper half of its tag.
    const [type, packedSize] = [tag & 0xffff, tag >>> 16];
    const size = packedSize || view.getUint32(offset + 4, littleEndian);
    const start = offset + (packedSize ? 4 : 8);
    const data = bytes.subarray(start, start + size);
    if (type === MI_COMPRESSED) yield* readElements(inflateSync(data, { maxOutputLength: MAX_BYTES }), littleEndian);
    else yield { type, data };
    offset += type === MI_COMPRESSED ? 8 + size : 8 * Math.ceil((start - offset + size) / 8);
  }
}

function readNumbers({ type, data }: DataElement, littleEndian: boolean): number[] {
  const [name, size] = NUMBER_TYPES[type as keyof typeof NUMBER_TYPES];
  const view = createView(data);
  return Array.from({ length: data.length / size }, (_, index) => view[`get${name}`](index * size, littleEndian));
}

/** The values of `mat` in column-major order, or none if the file has no such variable or is of another format. */
function parseMatValues(bytes: Buffer): number[] {
  const byteOrder = bytes.toString("latin1", HEADER_BYTES - 2, HEADER_BYTES);
  if (byteOrder !== "IM" && byteOrder !== "MI") return [];
  const littleEndian = byteOrder === "IM";
  for (const { type, data } of readElements(bytes.subarray(HEADER_BYTES), littleEndian)) {
    if (type !== MI_MATRIX) continue;
    const [, , name, values] = readElements(data, littleEndian);
    if (name?.data.toString("latin1") === "mat") return readNumbers(values, littleEndian);
  }
  return [];
}

/** Each volume's affine, from voxel indices that count from 0. Undefined for a matrix of zeros, which SPM skips. */
export async function readVolumeAffines(file: string): Promise<(Affine | undefined)[]> {
  const bytes = await readingFile(file, async (size) => (size > MAX_BYTES ? Buffer.alloc(0) : readFile(file)));
  let values: number[];
  try {
    values = parseMatValues(bytes);
  } catch {
    refuse(
      file,
      "image-mat-file",
      "This MATLAB file may hold the image's orientation, but is damaged.",
      "Copy it again.",
    );
  }
  return Array.from({ length: values.length / 16 }, (_, volume) => {
    const matrix = values.slice(16 * volume, 16 * (volume + 1));
    if (!matrix.some(Boolean)) return undefined;
    // SPM counts voxels from 1, so the translation takes one step along each axis.
    return affineFrom((row, column) =>
      column < 3 ? matrix[4 * column + row] : matrix[row] + matrix[4 + row] + matrix[8 + row] + matrix[12 + row],
    );
  });
}
