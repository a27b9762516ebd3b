import { AXES, invert, perAxis, transform } from "../../image/affine.ts";
import type { Raster } from "../charts/png.ts";
import { boundsOf } from "./bounds.ts";
import type { Layer } from "./sparse.ts";

/** The plane on which one RAS+ coordinate (0 for x) is `at` mm. */
export interface Cut {
  axis: number;
  at: number;
}

/** The RAS+ axes that run rightwards and upwards in a cut's picture: the person's left is on the left. */
export function pictureAxes({ axis }: Cut): [across: number, up: number] {
  return [axis === 0 ? 1 : 0, axis === 2 ? 1 : 2];
}

/** A layer's picture over its own bounds. Pixels are looked up by millimetres, so its axis order cannot matter. */
export function slice({ grid, codes }: Layer, cut: Cut): Raster {
  const [across, up] = pictureAxes(cut);
  const { low, high } = boundsOf(grid);
  const voxelSide = (axis: number): number => Math.max(...grid.affine[axis].slice(0, 3).map(Math.abs));
  const [columns, rows] = [across, up].map((axis) => Math.round((high[axis] - low[axis]) / voxelSide(axis)));
  const [pixelWidth, pixelHeight] = [(high[across] - low[across]) / columns, (high[up] - low[up]) / rows];
  const toVoxels = invert(grid.affine);
  const topLeft = perAxis((axis) => {
    if (axis === cut.axis) return cut.at;
    return axis === across ? low[axis] + pixelWidth / 2 : high[axis] - pixelHeight / 2;
  });
  const corner = transform(toVoxels, topLeft);
  const step = Float64Array.from(AXES, (axis) => toVoxels[axis][across] * pixelWidth);
  const start = new Float64Array(3);
  const pixels = new Uint8Array(columns * rows);
  for (let row = 0; row < rows; row++) {
    for (let axis = 0; axis < 3; axis++) start[axis] = corner[axis] - row * toVoxels[axis][up] * pixelHeight;
    sampleLine(codes, grid.shape, start, step, pixels.subarray(row * columns, (row + 1) * columns));
  }
  return { columns, rows, pixels };
}

/** The nearest voxels along a line, given in voxel indices. */
function sampleLine(
  codes: Uint8Array,
  shape: number[],
  start: Float64Array,
  step: Float64Array,
  pixels: Uint8Array,
): void {
  for (let i = 0; i < pixels.length; i++) {
    // Adding 1 first makes truncation round down just outside the grid too.
    const x = ((start[0] + i * step[0] + 1.5) | 0) - 1;
    const y = ((start[1] + i * step[1] + 1.5) | 0) - 1;
    const z = ((start[2] + i * step[2] + 1.5) | 0) - 1;
    if ((x | y | z) >= 0 && x < shape[0] && y < shape[1] && z < shape[2])
      pixels[i] = codes[x + shape[0] * (y + shape[1] * z)];
  }
}
