import { promisify } from "node:util";
import { constants, gzip } from "node:zlib";
import { determinant, perAxis } from "../../image/affine.ts";
import { voxelCount, voxelSizes } from "../../image/grid.ts";
import type { Grid } from "../../image/types.ts";
import { fieldsOf, HEADER_BYTES } from "./fields.ts";
import { quaternionOf } from "./orientation.ts";

const ALIGNED_SPACE = 2;
const MILLIMETRES_AND_SECONDS = 2 | 8;
const LARGEST_INT16 = 32767;

/** One volume, or several in a row with the seconds between them. */
export interface Writable {
  grid: Grid;
  data: Float32Array | Uint8Array;
  timeStep?: number;
}

function encodeHeader({ grid, data, timeStep = 0 }: Writable): Uint8Array {
  const sizes = [...grid.shape, data.length / voxelCount(grid)];
  const version = Math.max(...sizes) > LARGEST_INT16 ? 2 : 1;
  const bytes = new Uint8Array(HEADER_BYTES[version] + 4);
  const { set } = fieldsOf(bytes, version, true);
  const space = grid.spaceCode ?? ALIGNED_SPACE;
  set("sizeof_hdr", HEADER_BYTES[version]);
  set("magic", ...Buffer.from(version === 1 ? "n+1" : "n+2\0\r\n\x1a\n"));
  set("dim", sizes[3] > 1 ? 4 : 3, ...sizes, 1, 1, 1);
  set("datatype", data instanceof Float32Array ? 16 : 2);
  set("bitpix", 8 * data.BYTES_PER_ELEMENT);
  set("pixdim", Math.sign(determinant(grid.affine)), ...voxelSizes(grid), timeStep);
  set("vox_offset", bytes.length);
  set("scl_slope", 1);
  set("xyzt_units", MILLIMETRES_AND_SECONDS);
  set("sform_code", space);
  set("srow", ...grid.affine.slice(0, 3).flat());
  // Some viewers read only the qform, which cannot hold a shear.
  const quaternion = quaternionOf(grid.affine);
  if (quaternion) {
    set("qform_code", space);
    set("quatern", ...quaternion);
    set("qoffset", ...perAxis((row) => grid.affine[row][3]));
  }
  return bytes;
}

/** The bytes of a `.nii.gz` file: float32 or uint8, as `data` is, unscaled, with the grid's affine. */
export function encodeNifti(image: Writable): Promise<Uint8Array> {
  const { buffer, byteOffset, byteLength } = image.data;
  const bytes = Buffer.concat([encodeHeader(image), new Uint8Array(buffer, byteOffset, byteLength)]);
  // Maps are runs of zeros between floats that hardly repeat, so searching for longer matches only costs time.
  return promisify(gzip)(bytes, { strategy: constants.Z_RLE, chunkSize: 2 ** 20 });
}
