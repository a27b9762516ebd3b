import { dot, mean } from "../numeric/vector.ts";
import type { Estimate } from "./fit-run.ts";

/**
 * Fixed effects: a contrast weighs each condition's mean over the runs that hold it. Returns each run's share of the
 * weights, given the conditions in each run.
 */
export function shareAcrossRuns(weights: Map<string, number>, runs: readonly Set<string>[]): Map<string, number>[] {
  const holders = (condition: string): number => runs.filter((run) => run.has(condition)).length;
  const shares = [...weights].map(([condition, weight]) => [condition, weight / holders(condition)] as const);
  return runs.map((run) => new Map(shares.filter(([condition]) => run.has(condition))));
}

/** The degrees of freedom of the sum of two independent variance estimates (Satterthwaite 1946). */
function addDegreesOfFreedom(a: Estimate, b: Estimate): Estimate["degreesOfFreedom"] {
  const [{ variance: varianceA, degreesOfFreedom: first }, { variance: varianceB, degreesOfFreedom: second }] = [a, b];
  if (!(varianceA && varianceB && first && second)) return undefined;
  const effective = first.effective.map((degrees, v) => {
    const fraction = varianceA[v] / (varianceA[v] + varianceB[v]);
    return 1 / (fraction ** 2 / degrees + (1 - fraction) ** 2 / second.effective[v]);
  });
  return { residual: first.residual + second.residual, effective };
}

/** Runs are independent, so the effects of their shares add, and so do the variances. */
export function addEstimates(a: Estimate, b: Estimate): Estimate {
  const { variance } = b;
  return {
    effect: a.effect.map((value, v) => value + b.effect[v]),
    variance: variance && a.variance?.map((value, v) => value + variance[v]),
    degreesOfFreedom: addDegreesOfFreedom(a, b),
  };
}

/** Wallace (1959): t with ν degrees of freedom has the tail probability of the z with z² ≈ this × ln(1 + t² / ν). */
const computeWallaceFactor = (degrees: number): number => degrees * ((8 * degrees + 1) / (8 * degrees + 3)) ** 2;

/**
 * The t statistic of each voxel. With effective degrees of freedom, it is converted to the t of equal tail probability
 * on the residual degrees of freedom, so that one threshold holds for the whole map.
 */
export function computeTStatistics({ effect, variance, degreesOfFreedom }: Estimate): Float32Array | undefined {
  const ratios = variance && effect.map((value, v) => value / Math.sqrt(variance[v]));
  if (!degreesOfFreedom) return ratios;
  const { residual, effective } = degreesOfFreedom;
  const residualFactor = computeWallaceFactor(residual);
  return ratios?.map((t, v) => {
    const zSquared = computeWallaceFactor(effective[v]) * Math.log1p((t * t) / effective[v]);
    return Math.sign(t) * Math.sqrt(residual * Math.expm1(zSquared / residualFactor));
  });
}

/** Mean 0 and standard deviation 1 over the voxels that have a value. */
export function zNormalise(effect: Float32Array): Float32Array {
  const known = effect.filter(Number.isFinite);
  const centre = mean(known);
  const deviations = known.map((value) => value - centre);
  const spread = Math.sqrt(dot(deviations, deviations) / known.length);
  return effect.map((value) => (value - centre) / spread);
}
