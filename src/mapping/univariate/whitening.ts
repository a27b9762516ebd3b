import { dot, sum } from "../../numeric/vector.ts";
import { orthonormalBasis, orthonormalTo } from "../../stats/orthonormal.ts";

export interface WhiteningRow {
  kind: "mean" | "effect" | "residual";
  /** One for each member of the cluster. */
  coefficients: Float64Array;
}

/**
 * Turns the members of a random-intercept cluster into uncorrelated combinations of unit variance: their weighted mean,
 * the contrast along `effect` if that varies, and the remaining contrasts. Least squares on these equals least squares
 * after quasi-demeaning (Fuller & Battese 1973). Unlike quasi-demeaned members, the mean stays uncorrelated with the
 * contrasts in a column whose own intraclass correlation differs, so each kind can have its own variance.
 */
export function whitenCluster(
  memberVariances: Float64Array,
  clusterVariance: number,
  effect: Float64Array,
): WhiteningRow[] {
  const precisions = memberVariances.map((variance) => 1 / variance);
  const totalPrecision = sum(precisions);
  const meanSd = Math.sqrt(clusterVariance + 1 / totalPrecision);
  const mean: WhiteningRow = {
    kind: "mean",
    coefficients: precisions.map((precision) => precision / totalPrecision / meanSd),
  };
  if (precisions.length === 1) return [mean];
  const roots = precisions.map(Math.sqrt);
  const meanAxis = roots.map((root) => root / Math.sqrt(dot(roots, roots)));
  const effectAxis = orthonormalTo(
    [meanAxis],
    roots.map((root, member) => root * (effect[member] - effect[0])),
  );
  const unitVectors = Array.from(roots, (_, member) => new Float64Array(roots.length).fill(1, member, member + 1));
  const axes = orthonormalBasis([meanAxis, ...(effectAxis ? [effectAxis] : []), ...unitVectors]).slice(1, roots.length);
  const contrasts = axes.map(
    (axis, index): WhiteningRow => ({
      kind: effectAxis && index === 0 ? "effect" : "residual",
      coefficients: axis.map((value, member) => value * roots[member]),
    }),
  );
  return [mean, ...contrasts];
}
