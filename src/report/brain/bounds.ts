import { type Affine, type Point, perAxis, transform } from "../../image/affine.ts";
import type { Grid } from "../../image/types.ts";

export interface Bounds {
  low: Point;
  high: Point;
}

function enclosing(points: Point[]): Bounds {
  return {
    low: perAxis((axis) => Math.min(...points.map((point) => point[axis]))),
    high: perAxis((axis) => Math.max(...points.map((point) => point[axis]))),
  };
}

export function union(all: Bounds[]): Bounds {
  return enclosing(all.flatMap(({ low, high }) => [low, high]));
}

/** The outer faces of a grid's voxels, in the space that `affine` leads to: by default, millimetres. */
export function boundsOf(grid: Grid, affine: Affine = grid.affine): Bounds {
  const corner = (bits: number): Point => perAxis((axis) => ((bits >> axis) & 1) * grid.shape[axis] - 0.5);
  return enclosing(Array.from({ length: 8 }, (_, bits) => transform(affine, corner(bits))));
}
