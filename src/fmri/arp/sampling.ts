// The sampling distribution of the residuals' angles, within a voxel and across voxels.
import { type Matrix, matrixFrom, transposeTimes } from "../../numeric/matrix.ts";
import { unpad } from "../../numeric/padded.ts";
import { crossProduct, multiply } from "../../numeric/product.ts";
import { stream } from "../../numeric/random.ts";
import { withScratch } from "../../numeric/scratch.ts";
import { addMultiple, dot, indices } from "../../numeric/vector.ts";
import { computeAngles, computeResidualProducts } from "./residual-angles.ts";
import { loadTile, type RunSeries, whitenColumns } from "./series.ts";

const SIMULATED_SERIES = 1000;
const MAX_SAMPLED_VOXELS = 120;

export function computeColumnMeans(matrix: Matrix): Float64Array {
  return transposeTimes(matrix, new Float64Array(matrix.rows).fill(1 / matrix.rows));
}

export function centreColumns(matrix: Matrix, means: Float64Array): Matrix {
  const data = new Float64Array(matrix.data.length);
  for (let i = 0; i < data.length; i++) data[i] = matrix.data[i] - means[i % means.length];
  return { ...matrix, data };
}

/** Series of the process that `filter` whitens. The seed is fixed, so a fit depends on its data alone. */
function simulateSeries({ rows: size, data: filter }: Matrix, scanCount: number): RunSeries {
  const random = stream(1, "autoregressive bootstrap");
  const series: Float32Array[] = [];
  const values = new Float64Array(SIMULATED_SERIES);
  for (let scan = 0; scan < scanCount; scan++) {
    const maxLag = Math.min(scan, size - 1);
    const scale = 1 / filter[maxLag * size];
    for (let i = 0; i < values.length; i++) values[i] = scale * random.normal();
    for (let lag = 1; lag <= maxLag; lag++) {
      const weight = scale * filter[maxLag * size + lag];
      const earlier = series[scan - lag];
      for (let i = 0; i < values.length; i++) values[i] -= weight * earlier[i];
    }
    series.push(new Float32Array(values));
  }
  return series;
}

export interface SamplingError {
  /** The mean of the angles less the angles of the mean lag products: the bias due to the nonlinear transform. */
  bias: Float64Array;
  covariance: Matrix;
}

/** A parametric bootstrap of one voxel's angles under the process that `filter` whitens. */
export function simulateSamplingError(orthonormal: Matrix, filter: Matrix): SamplingError {
  const all = indices(SIMULATED_SERIES);
  const products = computeResidualProducts(simulateSeries(filter, orthonormal.rows), all, orthonormal, filter.rows - 1);
  const angles = computeAngles(products);
  const bias = computeColumnMeans(angles);
  const scatter = crossProduct(centreColumns(angles, bias));
  addMultiple(bias, -1, computeAngles(matrixFrom([computeColumnMeans(products)])).data);
  return { bias, covariance: { ...scatter, data: scatter.data.map((value) => value / (SIMULATED_SERIES - 1)) } };
}

/**
 * The standard error of centred `scores` on a principal axis, in units of the bootstrap's. The bootstrap's own error
 * spreads the variances of `axisCount` such axes up to the Marchenko–Pastur edge. A variance below that edge is
 * sampling error alone, and is no evidence that voxels differ.
 */
export function estimateStandardError(scores: Float64Array, axisCount: number): number {
  const deviation = Math.sqrt(dot(scores, scores) / scores.length);
  return deviation < 1 + Math.sqrt(axisCount / SIMULATED_SERIES) ? Math.max(1, deviation) : 1;
}

/**
 * The number of independent voxels whose mean angles are as precise as those of `voxels`. The autocovariances of two
 * Gaussian series with correlation r have correlation r², so smoothing and shared signals lower it.
 */
export function estimateEffectiveVoxelCount(
  series: RunSeries,
  voxels: Int32Array,
  orthonormal: Matrix,
  filter: Matrix,
): number {
  const count = Math.min(voxels.length, MAX_SAMPLED_VOXELS);
  if (count < 2) return 1;
  const sample = count < voxels.length ? stream(1, "voxel sample").shuffle(voxels.slice()).subarray(0, count) : voxels;
  const residuals = withScratch(() => unpad(loadTile(series, sample), series.length, count));
  addMultiple(residuals.data, -1, multiply(orthonormal, crossProduct(orthonormal, residuals)).data);
  const { data } = crossProduct(whitenColumns(residuals, filter));
  let total = 0;
  for (let i = 0; i < count; i++) {
    for (let j = 0; j < i; j++) {
      total += data[i * count + j] ** 2 / (data[i * (count + 1)] * data[j * (count + 1)]) || 0;
    }
  }
  const chance = 1 / (orthonormal.rows - orthonormal.columns);
  const excess = Math.max(0, total / ((count * (count - 1)) / 2) - chance) / Math.max(1 - chance, Number.EPSILON);
  return voxels.length / (1 + (voxels.length - 1) * Math.min(1, excess));
}
