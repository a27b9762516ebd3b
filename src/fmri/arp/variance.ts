// The variance of a contrast in each voxel of a group, and its effective degrees of freedom (Satterthwaite 1946), by
// the delta method around the group's process.
import { type Matrix, matrixFrom } from "../../numeric/matrix.ts";
import { crossProduct, multiply } from "../../numeric/product.ts";
import { dot } from "../../numeric/vector.ts";
import type { NoiseEstimate, NoiseGroup } from "./noise-estimate.ts";
import {
  computeScaledLogVariances,
  computeUnitVariances,
  dotColumns,
  type WhitenedDesign,
  whitenDesign,
} from "./whitened-design.ts";

const DIFFERENCE_STEP = 1e-4;
/**
 * A parameter estimated from one voxel lowers the residual sum of squares by 1 / df. Its error also raises the effect's
 * variance by up to 1 / df and lowers the plug-in variance by as much (Kenward & Roger 1997).
 */
const INFLATION_PER_PARAMETER = 3;

export interface GroupVariances {
  /** Of each contrast's variance. */
  degreesOfFreedom: Float64Array;
  /** `member` indexes the fitted voxels, and `residualSquares` is its whitened residual sum of squares. */
  computeVariance(contrast: number, member: number, residualSquares: number): number;
}

/** `contrasts` is rank × contrasts. */
export function estimateGroupVariances(
  { orthonormal, positions }: NoiseEstimate,
  { process: { parameters, covariance, jacobian }, centre, variances }: NoiseGroup,
  design: WhitenedDesign,
  contrasts: Matrix,
): GroupVariances {
  const residualDegrees = orthonormal.rows - orthonormal.columns;
  const logVariances = computeScaledLogVariances(design, contrasts);
  // Parameters × contrasts.
  const gradients = matrixFrom(
    Array.from(parameters, (value, index) => {
      const perturbed = whitenDesign(orthonormal, parameters.with(index, value + DIFFERENCE_STEP));
      return computeScaledLogVariances(perturbed, contrasts).map((log, c) => (log - logVariances[c]) / DIFFERENCE_STEP);
    }),
  );
  const covariedGradients = multiply(covariance, gradients);
  // Axes × contrasts: how a log variance changes with a member's distance from the group's centre.
  const slopes = crossProduct(jacobian, covariedGradients).data.map(
    (value, index) => value / Math.sqrt(variances[Math.floor(index / contrasts.columns)]),
  );
  // The effective number of parameters: pooling and the prior each reduce it.
  const parameterCount = dot(dotColumns(jacobian, multiply(covariance, jacobian)), variances);
  const inflation = 1 + (INFLATION_PER_PARAMETER * parameterCount) / residualDegrees;
  const factors = computeUnitVariances(design, contrasts).map((variance) => (variance * inflation) / residualDegrees);

  return {
    // The log of a variance estimate with ν degrees of freedom has a variance of about 2 / ν.
    degreesOfFreedom: dotColumns(gradients, covariedGradients).map((variance) => 2 / (2 / residualDegrees + variance)),
    computeVariance(contrast, member, residualSquares) {
      let logRatio = 0;
      for (let axis = 0; axis < positions.length; axis++) {
        logRatio += slopes[axis * factors.length + contrast] * (positions[axis][member] - centre[axis]);
      }
      return residualSquares * factors[contrast] * Math.exp(logRatio);
    },
  };
}
