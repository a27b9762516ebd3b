// Builds image files byte by byte from the offsets in nifti1.h, nifti2.h and dbh.h, without the product's own writer.
import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

export const DATATYPES = {
  Uint8: 2,
  Int16: 4,
  Int32: 8,
  Float32: 16,
  Float64: 64,
  Int8: 256,
  Uint16: 512,
  Uint32: 768,
  BigInt64: 1024,
  BigUint64: 1280,
};

export const RAS = [
  [2, 0, 0, -10],
  [0, 3, 0, -20],
  [0, 0, 4, -30],
  [0, 0, 0, 1],
];

const bytesOf = (type) => Number(/\d+/.exec(type)[0]) / 8;

/** The header and the values, apart. `sform: null` leaves the sform out; `qform` is `{ bcd, offset, qfac }`. */
export function imageParts({
  shape = [5, 4, 3],
  values = Array.from({ length: shape.reduce((a, b) => a * b) }, (_, i) => (i * 7) % 101),
  version = 1,
  analyze = false,
  pair = analyze,
  littleEndian = true,
  type = "Float32",
  datatype = DATATYPES[type],
  slope = 1,
  intercept = 0,
  pixdim = [2, 3, 4],
  units = 2,
  sform = analyze ? null : RAS,
  qform = null,
  origin = [],
  intent = 0,
  extensionBytes = 0,
  offset = undefined,
} = {}) {
  const size = version === 1 ? 348 : 540;
  const header = Buffer.alloc(pair ? size : size + 4 + extensionBytes, 0);
  const putInto = (buffer, at, kind, numbers) => {
    const view = new DataView(buffer.buffer, buffer.byteOffset);
    for (const [i, number] of numbers.entries()) {
      view[`set${kind}`](at + i * bytesOf(kind), kind.startsWith("Big") ? BigInt(number) : number, littleEndian);
    }
  };
  const put = (one, two, ...numbers) => putInto(header, ...(version === 1 ? one : two), numbers);
  put([0, "Int32"], [0, "Int32"], size);
  put([40, "Int16"], [16, "BigInt64"], shape.length, ...shape);
  put([68, "Int16"], [504, "Int32"], intent);
  put([70, "Int16"], [12, "Int16"], datatype, 8 * bytesOf(type));
  put([76, "Float32"], [104, "Float64"], qform?.qfac ?? 1, ...pixdim);
  put([108, "Float32"], [168, "BigInt64"], offset ?? (pair ? 0 : header.length));
  put([112, "Float32"], [176, "Float64"], slope, intercept);
  put([123, "Uint8"], [500, "Int32"], units);
  put([252, "Int16"], [344, "Int32"], qform ? 1 : 0, sform ? 4 : 0);
  if (qform) put([256, "Float32"], [352, "Float64"], ...qform.bcd, ...qform.offset);
  if (sform) put([280, "Float32"], [400, "Float64"], ...sform.slice(0, 3).flat());
  if (analyze) putInto(header, 253, "Int16", origin);
  else header.write(`n${pair ? "i" : "+"}${version}`, version === 1 ? 344 : 4);
  if (extensionBytes > 0) {
    header.fill(0xab, size + 4)[size] = 1;
    putInto(header, size + 4, "Int32", [extensionBytes, 6]);
  }
  const data = Buffer.alloc(values.length * bytesOf(type));
  putInto(data, 0, type, Array.from(values));
  return { header, data };
}

export const imageBytes = (options) => Buffer.concat(Object.values(imageParts(options)));

/** Writes a single file, or a pair where the name says so, gzipped where the name says so. Returns the path. */
export function writeImage(path, options = {}) {
  const save = (name, bytes) => writeFileSync(name, name.endsWith(".gz") ? gzipSync(bytes, { level: 1 }) : bytes);
  const ending = /\.(hdr|img)(?=(\.gz)?$)/;
  if (ending.test(path)) {
    const { header, data } = imageParts({ pair: true, ...options });
    save(path.replace(ending, ".hdr"), header);
    save(path.replace(ending, ".img"), data);
  } else save(path, imageBytes(options));
  return path;
}
