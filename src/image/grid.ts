import { AXES, affineFrom, compose, invert, type Point, perAxis, transform } from "./affine.ts";
import type { Grid } from "./types.ts";

/** Grids are the same if their corners agree this closely, as a share of the smallest voxel side: 0.04 mm at 2 mm. */
const CORNER_TOLERANCE = 0.02;

export const voxelCount = ({ shape }: Pick<Grid, "shape">): number => shape[0] * shape[1] * shape[2];

/** In mm, along each of the grid's axes. */
export function voxelSizes({ affine }: Pick<Grid, "affine">): Point {
  return perAxis((axis) => Math.hypot(affine[0][axis], affine[1][axis], affine[2][axis]));
}

/** The x, y and z indices of a flat index. */
export function voxelPosition({ shape: [nx, ny] }: Grid, voxel: number): Point {
  return [voxel % nx, Math.floor(voxel / nx) % ny, Math.floor(voxel / (nx * ny))];
}

/** The centre of the voxel with this flat index, in RAS+ space. */
export function millimetresOf(grid: Grid, voxel: number): Point {
  return transform(grid.affine, voxelPosition(grid, voxel));
}

function cornersOf({ shape }: Grid): Point[] {
  return Array.from({ length: 8 }, (_, bits) => perAxis((axis) => ((bits >> axis) & 1) * (shape[axis] - 1)));
}

/** Whether the two hold the same voxels in the same order, rounding aside. */
export function sameGrid(a: Grid, b: Grid): boolean {
  const tolerance = CORNER_TOLERANCE * Math.min(...voxelSizes(a));
  const agreeAt = (corner: Point): boolean => {
    const [first, second] = [transform(a.affine, corner), transform(b.affine, corner)];
    return Math.hypot(...perAxis((axis) => first[axis] - second[axis])) <= tolerance;
  };
  return AXES.every((axis) => a.shape[axis] === b.shape[axis]) && cornersOf(a).every(agreeAt);
}

/** Voxel (x, y, z) of one grid has the flat index start + steps · (x, y, z) in another. */
export interface Reorientation {
  start: number;
  steps: Point;
}

/** How to find the voxels of `target` in `source`, if the two are one grid in different axis orders or directions. */
export function reorientation(source: Grid, target: Grid): Reorientation | undefined {
  const exact = compose(invert(source.affine), target.affine);
  const whole = affineFrom((row, column) => Math.round(exact[row][column]));
  const axes = perAxis((column) => AXES.findIndex((row) => whole[row][column] !== 0));
  if (new Set(axes).size < 3 || axes.includes(-1)) return undefined;
  const signs = perAxis((column) => Math.sign(whole[axes[column]][column]));
  const turn = affineFrom((row, column) => {
    if (column < 3) return axes[column] === row ? signs[column] : 0;
    return signs[axes.indexOf(row)] < 0 ? source.shape[row] - 1 : 0;
  });
  const turned = { shape: perAxis((column) => source.shape[axes[column]]), affine: compose(source.affine, turn) };
  if (!sameGrid(target, turned)) return undefined;
  const strides = [1, source.shape[0], source.shape[0] * source.shape[1]];
  const flat = (column: number): number =>
    strides.reduce((total, stride, row) => total + stride * turn[row][column], 0);
  return { start: flat(3), steps: perAxis(flat) };
}

/** A grid of cubic voxels with the same first voxel and axis directions, which stays inside `grid`. */
export function withVoxelSize(grid: Grid, millimetres: number): Grid {
  const factors = voxelSizes(grid).map((size) => millimetres / size);
  return {
    ...grid,
    shape: perAxis((axis) => Math.floor((grid.shape[axis] - 1) / factors[axis] + 1e-3) + 1),
    affine: affineFrom((row, column) => grid.affine[row][column] * (factors[column] ?? 1)),
  };
}

/** Such as `91 × 109 × 91 voxels of 2 × 2 × 2 mm, LAS, the first at (90, -126, -72) mm`. */
export function describeGrid(grid: Grid): string {
  const rounded = (values: number[]): number[] => values.map((value) => Number(value.toFixed(3)));
  const sizes = voxelSizes(grid);
  const directions = AXES.map((axis) => {
    const cosines = perAxis((row) => grid.affine[row][axis] / sizes[axis]);
    const largest = Math.max(...cosines.map(Math.abs));
    const row = cosines.findIndex((cosine) => Math.abs(cosine) === largest);
    return {
      letter: (cosines[row] > 0 ? "RAS" : "LPI")[row],
      degrees: (Math.acos(Math.min(1, largest)) * 180) / Math.PI,
    };
  });
  const tilt = Math.max(...directions.map(({ degrees }) => degrees));
  const axes = directions.map(({ letter }) => letter).join("") + (tilt > 0.005 ? ` tilted ${tilt.toFixed(2)}°` : "");
  const first = rounded(millimetresOf(grid, 0)).join(", ");
  return `${grid.shape.join(" × ")} voxels of ${rounded(sizes).join(" × ")} mm, ${axes}, the first at (${first}) mm`;
}
