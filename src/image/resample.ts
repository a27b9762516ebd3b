import { compose, invert } from "./affine.ts";
import { type Reorientation, reorientation, sameGrid, voxelCount } from "./grid.ts";
import type { Grid, Volume } from "./types.ts";

type Floats = Float32Array | Float64Array;
export type Interpolation = "trilinear" | "nearest";

/** Affines are stored in float32, so a point this close to a voxel's centre, in voxels, is meant to be on it. */
const ON_CENTRE = 1e-4;

function snap(coordinate: number): number {
  const whole = Math.round(coordinate);
  return Math.abs(coordinate - whole) < ON_CENTRE ? whole : coordinate;
}

type Sampler = (x: number, y: number, z: number) => number;

function nearestIn(data: Floats, [nx, ny]: Grid["shape"]): Sampler {
  return (x, y, z) => data[Math.round(x) + nx * (Math.round(y) + ny * Math.round(z))];
}

/** A neighbour without weight is not read, so it can be NaN, or past the edge. */
function trilinearIn(data: Floats, [nx, ny]: Grid["shape"]): Sampler {
  const along = (at: number, dx: number): number => (dx > 0 ? (1 - dx) * data[at] + dx * data[at + 1] : data[at]);
  const across = (at: number, dx: number, dy: number): number =>
    dy > 0 ? (1 - dy) * along(at, dx) + dy * along(at + nx, dx) : along(at, dx);
  return (x, y, z) => {
    const at = Math.floor(x) + nx * (Math.floor(y) + ny * Math.floor(z));
    const dx = x - Math.floor(x);
    const dy = y - Math.floor(y);
    const dz = z - Math.floor(z);
    return dz > 0 ? (1 - dz) * across(at, dx, dy) + dz * across(at + nx * ny, dx, dy) : across(at, dx, dy);
  };
}

/** Fills `into` with the source's values at the target's voxels, and `outside` beyond its outermost voxel centres. */
export function interpolate(
  source: { grid: Grid; data: Floats },
  target: Grid,
  interpolation: Interpolation,
  outside: number,
  into: Floats,
): void {
  const [toX, toY, toZ] = compose(invert(source.grid.affine), target.affine);
  const [nx, ny, nz] = source.grid.shape;
  const sample = (interpolation === "nearest" ? nearestIn : trilinearIn)(source.data, source.grid.shape);
  let voxel = 0;
  for (let k = 0; k < target.shape[2]; k++) {
    for (let j = 0; j < target.shape[1]; j++) {
      for (let i = 0; i < target.shape[0]; i++) {
        const x = snap(toX[0] * i + toX[1] * j + toX[2] * k + toX[3]);
        const y = snap(toY[0] * i + toY[1] * j + toY[2] * k + toY[3]);
        const z = snap(toZ[0] * i + toZ[1] * j + toZ[2] * k + toZ[3]);
        const inside = x >= 0 && x <= nx - 1 && y >= 0 && y <= ny - 1 && z >= 0 && z <= nz - 1;
        into[voxel++] = inside ? sample(x, y, z) : outside;
      }
    }
  }
}

function reorder(data: Float32Array, { start, steps }: Reorientation, { shape }: Grid, into: Float32Array): void {
  let voxel = 0;
  for (let k = 0; k < shape[2]; k++) {
    for (let j = 0; j < shape[1]; j++) {
      const line = start + steps[1] * j + steps[2] * k;
      for (let i = 0; i < shape[0]; i++) into[voxel++] = data[line + steps[0] * i];
    }
  }
}

/**
 * The volume on another grid. Where that is the same grid in another axis order, the values are only moved, and
 * where it is the very same, `data` is shared.
 */
export function resample(volume: Volume, grid: Grid, interpolation: Interpolation, outside = 0): Volume {
  if (sameGrid(grid, volume.grid)) return { grid, data: volume.data };
  const data = new Float32Array(voxelCount(grid));
  const turn = reorientation(volume.grid, grid);
  if (turn) reorder(volume.data, turn, grid, data);
  else interpolate(volume, grid, interpolation, outside, data);
  return { grid, data };
}
