import { where } from "../numeric/vector.ts";
import { voxelCount } from "./grid.ts";
import type { Grid, Mask, Volume } from "./types.ts";

/** Interpolation leaves values such as ±1e-15 where a mask means zero. */
const NEGLIGIBLE = 1e-6;

/** The voxels of a grid that pass `test`, which is given flat indices. */
export function maskWhere(grid: Grid, test: (voxel: number) => boolean): Mask {
  const voxels = new Int32Array(voxelCount(grid));
  let count = 0;
  for (let voxel = 0; voxel < voxels.length; voxel++) if (test(voxel)) voxels[count++] = voxel;
  return { grid, voxels: voxels.slice(0, count) };
}

/** The inside of a mask image: whatever is neither zero, rounding noise nor NaN. */
export function maskOf({ grid, data }: Volume): Mask {
  return maskWhere(grid, (voxel) => Math.abs(data[voxel]) > NEGLIGIBLE);
}

/** A volume with `values` at the mask's voxels. */
export function unmask({ grid, voxels }: Mask, values: ArrayLike<number>, outside = 0): Volume {
  const data = new Float32Array(voxelCount(grid));
  if (outside !== 0) data.fill(outside);
  for (let i = 0; i < voxels.length; i++) data[voxels[i]] = values[i];
  return { grid, data };
}

/** The values of a whole volume at the mask's voxels. */
export function applyMask(
  { voxels }: Mask,
  data: Float32Array,
  into: Float32Array = new Float32Array(voxels.length),
): Float32Array {
  for (let i = 0; i < voxels.length; i++) into[i] = data[voxels[i]];
  return into;
}

/** The first column of each of a source's joined images. */
export function firstColumns(parts: Mask[]): number[] {
  return parts.map((_, part) => parts.slice(0, part).reduce((count, { voxels }) => count + voxels.length, 0));
}

/** Below this length a run of voxels is copied faster one by one. */
const BULK_RUN = 32;

/** The values of a volume at some voxels, in an array that lasts until the next call. */
export type Masker = (data: Float32Array) => Float32Array;

/** `applyMask` for many volumes, which copies whole runs of voxels. */
export function createMasker(voxels: Int32Array): Masker {
  const runEnds = where(voxels.length, (i) => voxels[i + 1] !== voxels[i] + 1);
  const values = new Float32Array(voxels.length);
  return (data) => {
    for (let run = 0, i = 0; run < runEnds.length; run++) {
      const length = runEnds[run] + 1 - i;
      const first = voxels[i];
      if (length >= BULK_RUN) values.set(data.subarray(first, first + length), i);
      else for (let k = 0; k < length; k++) values[i + k] = data[first + k];
      i += length;
    }
    return values;
  };
}
