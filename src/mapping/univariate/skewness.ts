/** Detects skewed errors, under which sign flips are invalid and a small inequality of variances already matters. */
import { matrixFrom, rowOf, transpose, zeros } from "../../numeric/matrix.ts";
import { crossProduct } from "../../numeric/product.ts";
import { stream } from "../../numeric/random.ts";
import { dot, sum } from "../../numeric/vector.ts";
import { computePermutationPValue } from "../../stats/permutation.ts";
import type { LinearModel } from "./linear-model.ts";

const FLIP_COUNT = 199;
const SKEWNESS_ALPHA = 0.01;

/** Each cluster's influence on the third moment of one column's residuals, scaled to unit length. */
function computeClusterScores(
  { model, errors }: { model: LinearModel; errors: Float64Array },
  clusterCount: number,
): Float64Array {
  const variance = dot(errors, errors) / errors.length;
  const scores = new Float64Array(clusterCount);
  for (const [i, { cluster }] of model.observations.entries())
    scores[cluster] += errors[i] * (errors[i] ** 2 - 3 * variance);
  const length = Math.sqrt(dot(scores, scores)) || 1;
  return scores.map((score) => score / length);
}

/**
 * Tests the sum over columns of the squared, studentised third moment, so that columns of opposite skew do not cancel.
 * Flipping the signs of whole clusters gives a null distribution that allows for correlated columns and heavy tails.
 */
export function detectSkewness(fits: { model: LinearModel; errors: Float64Array }[], clusterCount: number): boolean {
  if (!fits.length) return false;
  const random = stream(0, "skewness");
  const signs = zeros(clusterCount, 1 + FLIP_COUNT);
  // Column 0 keeps the observed signs.
  for (let i = 0; i < signs.data.length; i++) signs.data[i] = i % signs.columns === 0 || random.below(2) ? 1 : -1;
  const moments = crossProduct(
    signs,
    transpose(matrixFrom(fits.map((fit) => computeClusterScores(fit, clusterCount)))),
  );
  const [observed, ...flipped] = Array.from({ length: moments.rows }, (_, k) =>
    dot(rowOf(moments, k), rowOf(moments, k)),
  );
  return computePermutationPValue(observed, flipped) <= SKEWNESS_ALPHA;
}

/** The absolute skewness of the estimated effect, for errors of unit skewness and these standard deviations. */
export function computeEffectSkewness(regressor: Float64Array, getSd: (observation: number) => number): number {
  const weights = regressor.map((value, i) => value * getSd(i));
  return Math.abs(sum(weights.map((weight) => weight ** 3))) / dot(weights, weights) ** 1.5;
}
