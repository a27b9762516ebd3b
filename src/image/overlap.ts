import { compose, determinant, invert, transform } from "./affine.ts";
import { voxelCount, voxelPosition } from "./grid.ts";
import { maskOf } from "./mask.ts";
import type { Grid, Volume } from "./types.ts";

export interface Overlap {
  /** The share of the mask or atlas that lies in the grid's field of view. */
  share: number;
  /** Too little for the two to be in one space. A slab misses most of a brain mask, but is well filled by it. */
  barely: boolean;
}

export function overlapWith(volume: Volume, grid: Grid): Overlap {
  const { voxels } = maskOf(volume);
  const toGrid = compose(invert(grid.affine), volume.grid.affine);
  let inView = 0;
  for (const voxel of voxels) {
    const point = transform(toGrid, voxelPosition(volume.grid, voxel));
    if (point.every((at, axis) => at >= -0.5 && at <= grid.shape[axis] - 0.5)) inView++;
  }
  const share = inView / Math.max(1, voxels.length);
  const filled = (inView * Math.abs(determinant(toGrid))) / voxelCount(grid);
  return { share, barely: share < 0.5 && filled < 0.2 };
}
