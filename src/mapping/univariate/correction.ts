import { pick, where } from "../../numeric/vector.ts";
import type { ContrastResult, Familywise } from "../../results/univariate.ts";
import { tTail } from "../../stats/distributions.ts";
import { benjaminiHochberg } from "../../stats/false-discovery.ts";
import { computeCriticalValue, computePermutationPValue } from "../../stats/permutation.ts";
import type { Observed } from "./observe.ts";
import type { NullDistribution } from "./permutations.ts";
import { createPooledPValue } from "./pooled-null.ts";

/** Two-sided p-values of some columns. */
export interface ColumnPValues {
  columns: Int32Array;
  uncorrected: Float64Array;
  fdr: Float64Array;
}

/** Tests every voxel or cluster of a map against the largest one of each permutation (Nichols & Holmes 2002). */
export function familywise(values: number[] | Float64Array, nulls: number[], alpha: number): Familywise {
  const threshold = computeCriticalValue(nulls, alpha);
  let [observed, significant] = [0, 0];
  for (let i = 0; i < values.length; i++) {
    observed = Math.max(observed, values[i]);
    if (threshold !== null && values[i] > threshold) significant++;
  }
  return {
    observed,
    p_value: computePermutationPValue(observed, nulls),
    threshold,
    significant,
    null_distribution: nulls,
  };
}

/**
 * For every tested column of a table. Of an image, only for the voxels with p ≤ `alpha`, since no other can be a
 * discovery. Without permutations the p-values are parametric.
 */
export function computeColumnPValues(observed: Observed, nulls: NullDistribution, alpha: number): ColumnPValues {
  const { t, ranked, scales, degreesOfFreedom, search } = observed;
  const permutationCount = nulls.maxima.length;
  const testedCount = scales.reduce((count, scale) => count + Number(scale > 0), 0);
  const getPooledP = createPooledPValue(nulls.histogram, testedCount * permutationCount);
  const candidates = where(t.length, (column) => scales[column] > 0 && Math.abs(ranked[column]) >= search.minPooledT);
  const candidateP = Float64Array.from(candidates, (column) =>
    permutationCount ? getPooledP(ranked[column]) : tTail(t[column], degreesOfFreedom[column]),
  );
  const kept = where(candidates.length, (i) => search.table !== undefined || candidateP[i] <= alpha);
  const [columns, p] = [kept.map((i) => candidates[i]), pick(candidateP, kept)];
  const fdr = benjaminiHochberg(p).map((value) => (value * testedCount) / p.length);
  if (!search.table || !permutationCount) return { columns, uncorrected: p, fdr };
  // A column's own permutations allow for its own skew. The pooled ones only resolve what none of those reached.
  const uncorrected = p.map((pooledP, i) => {
    const exceedanceCount = nulls.exceedanceCounts[columns[i]];
    const columnP = (1 + exceedanceCount) / (1 + permutationCount);
    return exceedanceCount ? columnP : Math.min(columnP, pooledP);
  });
  return { columns, uncorrected, fdr: fdr.map((value, i) => Math.max(value, uncorrected[i])) };
}

export function countDiscoveries(
  t: Float32Array,
  { columns, fdr }: ColumnPValues,
  alpha: number,
): ContrastResult["fdr"] {
  const magnitudes = pick(
    t,
    columns.filter((_, i) => fdr[i] <= alpha),
  )
    .map(Math.abs)
    .sort();
  return { threshold: magnitudes[0] ?? null, significant: magnitudes.length };
}
