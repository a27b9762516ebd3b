/** Cuts a volume down to the voxels that are drawn. */
import { affineFrom, type Point, perAxis, transform } from "../../image/affine.ts";
import { voxelCount } from "../../image/grid.ts";
import type { Grid } from "../../image/types.ts";
import type { Bounds } from "./bounds.ts";

/** Code 0 is not drawn. */
export interface Layer {
  grid: Grid;
  codes: Uint8Array;
}

/** Calls `visit` for each row of the grid that has any of the voxels, with their range in the list. */
function eachRow(
  { shape: [nx, ny] }: Grid,
  voxels: Int32Array,
  visit: (from: number, to: number, y: number, z: number) => void,
): void {
  for (let from = 0, to = 0; from < voxels.length; from = to) {
    const row = Math.floor(voxels[from] / nx);
    to = firstFrom(voxels, from, (row + 1) * nx);
    visit(from, to, row % ny, Math.floor(row / ny));
  }
}

function firstFrom(voxels: Int32Array, start: number, voxel: number): number {
  let at = start;
  while (at < voxels.length && voxels[at] < voxel) at++;
  return at;
}

/** In voxel indices. */
export function boxAround(grid: Grid, voxels: Int32Array): Bounds {
  const low: Point = [...grid.shape];
  const high: Point = [0, 0, 0];
  eachRow(grid, voxels, (from, to, y, z) => {
    low[0] = Math.min(low[0], voxels[from] % grid.shape[0]);
    high[0] = Math.max(high[0], voxels[to - 1] % grid.shape[0]);
    low[1] = Math.min(low[1], y);
    high[1] = Math.max(high[1], y);
    low[2] = Math.min(low[2], z);
    high[2] = z;
  });
  return { low, high };
}

/** The part of a grid within a voxel of the box, holding one code for each of `voxels`. */
export function cropped(grid: Grid, box: Bounds, voxels: Int32Array, listed: Uint8Array): Layer {
  const low = perAxis((axis) => Math.max(0, Math.floor(box.low[axis]) - 1));
  const shape = perAxis((axis) => Math.min(grid.shape[axis], Math.ceil(box.high[axis]) + 2) - low[axis]);
  const origin = transform(grid.affine, low);
  const affine = affineFrom((row, column) => (column < 3 ? grid.affine[row][column] : origin[row]));
  const codes = new Uint8Array(voxelCount({ shape }));
  eachRow(grid, voxels, (from, to, y, z) => {
    const shift =
      (shape[0] * (y - low[1] + shape[1] * (z - low[2])) - low[0] - grid.shape[0] * (y + grid.shape[1] * z)) | 0;
    for (let i = from; i < to; i++) codes[voxels[i] + shift] = listed[i];
  });
  return { grid: { shape, affine }, codes };
}
