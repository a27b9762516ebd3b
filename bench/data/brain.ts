import { affineFrom, type Point, perAxis } from "../../src/image/affine.ts";
import { millimetresOf } from "../../src/image/grid.ts";
import { maskWhere } from "../../src/image/mask.ts";
import type { Brain } from "../../src/simulate/brain.ts";

const CORNER: Point = [-98, -134, -72];
const EXTENT: Point = [196, 232, 188];
const CENTRE: Point = [0, -18, 10];
const RADII: Point = [72, 89, 70.15];

/**
 * An ellipsoid as large as the MNI152 brain mask, on that template's grid: 235,000 voxels at 2 mm. The demos' cartoon
 * brain and its grid are smaller, which would flatter every time.
 */
export function templateSizedBrain(voxelMm: number): Brain {
  const grid = {
    shape: perAxis((axis) => Math.ceil(EXTENT[axis] / voxelMm) + 1),
    affine: affineFrom((row, column) => (column === 3 ? CORNER[row] : row === column ? voxelMm : 0)),
  };
  const isInside = (point: Point): boolean =>
    point.reduce((sum, x, k) => sum + ((x - CENTRE[k]) / RADII[k]) ** 2, 0) < 1;
  const mask = maskWhere(grid, (voxel) => isInside(millimetresOf(grid, voxel)));
  return { mask, points: Array.from(mask.voxels, (voxel) => millimetresOf(grid, voxel)) };
}
