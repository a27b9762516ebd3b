import type { Features } from "../numeric/features.ts";
import { voxelSizes } from "./grid.ts";
import { firstColumns } from "./mask.ts";
import type { Mask } from "./types.ts";

/** A regular subsample of a mask, for estimates that need not read every voxel. */
export interface VoxelSample {
  /** Four for each sampled voxel: its own column, then its next neighbour's along x, y and z, or its own again. */
  columns: Int32Array;
  spacing: number[];
}

const GOLDEN = (Math.sqrt(5) - 1) / 2;

function positionOf(voxels: Int32Array, voxel: number, from: number): number | undefined {
  let low = from;
  let high = voxels.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (voxels[middle] < voxel) low = middle + 1;
    else high = middle;
  }
  return voxels[low] === voxel ? low : undefined;
}

function sampleOf({ grid, voxels }: Mask, most: number, runLength: number, first: number): VoxelSample {
  const count = Math.min(most, voxels.length);
  const columns = new Int32Array(4 * count);
  const strides = [1, grid.shape[0], grid.shape[0] * grid.shape[1]];
  for (let i = 0; i < count; i++) {
    // An even step could fall in time with the rows of the grid, and sample a single plane.
    const run = i - (i % runLength);
    const slack = (Math.min(runLength, count - run) * (voxels.length - count)) / count;
    const position =
      Math.floor((run * voxels.length) / count + (((run / runLength) * GOLDEN) % 1) * slack) + (i % runLength);
    const voxel = voxels[position];
    columns.fill(first + position, 4 * i, 4 * i + 4);
    for (let axis = 0; axis < 3; axis++) {
      const stride = strides[axis];
      if ((Math.floor(voxel / stride) + 1) % grid.shape[axis] === 0) continue;
      columns[4 * i + 1 + axis] = first + (positionOf(voxels, voxel + stride, position) ?? position);
    }
  }
  return { columns, spacing: voxelSizes(grid) };
}

/**
 * At most this many voxels of each of a source's joined images. They come in short runs, since reaching each place in
 * memory costs more than all the arithmetic.
 */
export function sampleVoxels(parts: Mask[], most: number, runLength = 4): VoxelSample[] {
  return firstColumns(parts).map((first, part) => sampleOf(parts[part], most, runLength, first));
}

function gather(whole: Float32Array, columns: Int32Array): Float32Array {
  const values = new Float32Array(columns.length);
  for (let j = 0; j < columns.length; j++) values[j] = whole[columns[j]];
  return values;
}

/** The sampled columns of some rows, as a copy. */
export function readSample(features: Features, rows: ArrayLike<number>, { columns }: VoxelSample): Float32Array[] {
  const buffer = new Float32Array(features.row ? 0 : features.columns);
  return Array.from(rows, (row) => {
    if (!features.row) features.read(row, 0, buffer);
    return gather(features.row?.(row) ?? buffer, columns);
  });
}

function accumulate(row: Float32Array, origin: Float32Array, sums: Float64Array, squares: Float64Array): void {
  for (let j = 0; j < row.length; j++) {
    const value = row[j] - origin[j];
    sums[j] += value;
    squares[j] += value * value;
  }
}

function rescale(row: Float32Array, means: Float64Array, scales: Float64Array): void {
  for (let j = 0; j < row.length; j++) row[j] = (row[j] - means[j]) * scales[j];
}

/** Centres each column and scales it to unit length, in place, so that neither anatomy nor a noisy voxel counts. */
export function standardise(rows: Float32Array[]): Float32Array[] {
  const [origin] = rows;
  const [means, scales] = [new Float64Array(origin.length), new Float64Array(origin.length)];
  for (const row of rows) accumulate(row, origin, means, scales);
  for (let j = 0; j < origin.length; j++) {
    const squares = scales[j] - means[j] ** 2 / rows.length;
    scales[j] = squares > 0 ? 1 / Math.sqrt(squares) : 0;
    means[j] = origin[j] + means[j] / rows.length;
  }
  for (const row of rows) rescale(row, means, scales);
  return rows;
}

/** Adds Σ ab and Σ (a² + b²) over the pairs of neighbours along one axis. */
function addPairs(row: Float32Array, columns: Int32Array, axis: number, totals: Float64Array): void {
  let products = 0;
  let squares = 0;
  for (let own = 0, next = 1 + axis; own < columns.length; own += 4, next += 4) {
    if (columns[next] === columns[own]) continue;
    products += row[own] * row[next];
    squares += row[own] * row[own] + row[next] * row[next];
  }
  totals[0] += products;
  totals[1] += squares;
}

/**
 * The FWHM in mm, along each axis, of the Gaussian kernel that would give white noise the same correlation ρ between
 * neighbours as these standardised residuals have: d √(−2 ln 2 / ln ρ) (Forman et al. 1995). 0 where there is none.
 */
export function smoothness(residuals: Float32Array[], { columns, spacing }: VoxelSample): number[] {
  return spacing.map((distance, axis) => {
    const totals = new Float64Array(2);
    for (const row of residuals) addPairs(row, columns, axis, totals);
    const [products, squares] = totals;
    const correlation = Math.min((2 * products) / squares, 0.9999);
    return correlation > 0 ? distance * Math.sqrt((-2 * Math.LN2) / Math.log(correlation)) : 0;
  });
}
