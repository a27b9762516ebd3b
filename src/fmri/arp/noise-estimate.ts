// Each voxel's AR(p) noise process: the angles of its residuals, shrunk towards those of the run's other voxels and
// corrected for the design's bias. Voxels with similar estimates form a group, which shares one whitened design.
import { symmetricEigen } from "../../numeric/eigen.ts";
import { addToDiagonal, type Matrix, rowOf, transpose, transposeTimes, zeros } from "../../numeric/matrix.ts";
import { crossProduct, multiply } from "../../numeric/product.ts";
import { mean, pick } from "../../numeric/vector.ts";
import { createBiasMatrix } from "./bias.ts";
import { type Cell, partitionPoints } from "./partition.ts";
import { createWhiteningFilter } from "./process.ts";
import { fitProcess, type ProcessFit, toPartials } from "./process-fit.ts";
import { computeAngles, computeResidualProducts } from "./residual-angles.ts";
import {
  centreColumns,
  computeColumnMeans,
  estimateEffectiveVoxelCount,
  estimateStandardError,
  simulateSamplingError,
} from "./sampling.ts";
import type { RunSeries } from "./series.ts";
import { shrinkMeasurements } from "./shrinkage.ts";

/** `members` are indices into the fitted voxels. */
export interface NoiseGroup extends Cell {
  process: ProcessFit;
  /** On each axis, the variance of the error of a member's position. */
  variances: Float64Array;
}

export interface NoiseEstimate {
  voxels: Int32Array;
  /** Scans × rank: an orthonormal basis of the design. */
  orthonormal: Matrix;
  groups: NoiseGroup[];
  /** The shrunken position of each of `voxels` on each principal axis, in standard errors of one voxel. */
  positions: Float64Array[];
}

const MAX_GROUPS = 64;
/** In standard errors. */
const GROUP_TOLERANCE = 0.3;
/** Keeps the sampling covariance invertible when the design leaves fewer degrees of freedom than angles. */
const MIN_SAMPLING_VARIANCE = 1e-6;

function scaleRows(matrix: Matrix, factors: Float64Array): Matrix {
  return { ...matrix, data: matrix.data.map((value, index) => value * factors[Math.floor(index / matrix.columns)]) };
}

/**
 * The principal axes of `deviations` (voxels × angles), in units in which the sampling `covariance` is the identity.
 * Both results are axes × angles: `projection` maps angles to positions, and the transpose of `loadings` maps back.
 */
function computePrincipalAxes(deviations: Matrix, covariance: Matrix): { projection: Matrix; loadings: Matrix } {
  const { values, vectors } = symmetricEigen(addToDiagonal(covariance, MIN_SAMPLING_VARIANCE));
  const whitening = scaleRows(
    vectors,
    values.map((value) => 1 / Math.sqrt(value)),
  );
  const scatter = multiply(multiply(whitening, crossProduct(deviations)), transpose(whitening));
  const rotation = symmetricEigen(scatter).vectors;
  return {
    projection: multiply(rotation, whitening),
    loadings: multiply(rotation, scaleRows(vectors, values.map(Math.sqrt))),
  };
}

/** `voxels` must be finite and must vary. `orthonormal` spans the design, which includes a constant. */
export function estimateNoise(
  series: RunSeries,
  voxels: Int32Array,
  orthonormal: Matrix,
  order: number,
): NoiseEstimate {
  const angles = computeAngles(computeResidualProducts(series, voxels, orthonormal, order));
  const meanAngles = computeColumnMeans(angles);
  const residualFilter = createWhiteningFilter(toPartials(meanAngles));
  const effectiveCount = estimateEffectiveVoxelCount(series, voxels, orthonormal, residualFilter);
  const biasMatrix = createBiasMatrix(orthonormal, order);
  // The bootstrap needs a process to simulate. For that fit, one voxel's angles have their asymptotic variance 1 / df.
  const precision = effectiveCount * (orthonormal.rows - orthonormal.columns);
  const pooled = fitProcess(biasMatrix, meanAngles, addToDiagonal(zeros(order, order), Math.sqrt(precision)));
  const { bias, covariance } = simulateSamplingError(orthonormal, createWhiteningFilter(toPartials(pooled.parameters)));

  const deviations = centreColumns(angles, meanAngles);
  const { projection, loadings } = computePrincipalAxes(deviations, covariance);
  const scores = multiply(projection, transpose(deviations));
  const posteriors = Array.from({ length: order }, (_, axis) => {
    const values = rowOf(scores, axis);
    return shrinkMeasurements(values, estimateStandardError(values, order), effectiveCount);
  });
  const positions = posteriors.map(({ means }) => means);
  const groups = partitionPoints(positions, MAX_GROUPS, GROUP_TOLERANCE).map(({ members, centre }) => {
    const observed = transposeTimes(loadings, centre).map((deviation, i) => deviation + meanAngles[i] - bias[i]);
    const variances = Float64Array.from(posteriors, (posterior) => mean(pick(posterior.variances, members)));
    const standardiser = scaleRows(
      projection,
      variances.map((variance) => 1 / Math.sqrt(variance)),
    );
    return { members, centre, variances, process: fitProcess(biasMatrix, observed, standardiser) };
  });
  return { voxels, orthonormal, groups, positions };
}
