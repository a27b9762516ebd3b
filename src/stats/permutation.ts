/** Permutation p-values and their family-wise correction, for every test in the product. */
import { mean } from "../numeric/vector.ts";
import { standardDeviation } from "./descriptive.ts";

/** Statistics whose relative difference is below this differ only by floating-point summation order. */
const TIE_TOLERANCE = 1e-12;

/** A tie and an undefined statistic both count against the finding. `direction` is −1 where lower is better. */
export function isAtLeastAsExtreme(statistic: number, observed: number, direction = 1): boolean {
  return statistic === observed || !(direction * (observed - statistic) >= TIE_TOLERANCE * Math.abs(observed));
}

/** (1 + permuted statistics at least as extreme) / (1 + permutations) (Phipson & Smyth 2010). */
export function computePermutationPValue(observed: number, permuted: ArrayLike<number>, direction = 1): number {
  let count = 1;
  for (let k = 0; k < permuted.length; k++) if (isAtLeastAsExtreme(permuted[k], observed, direction)) count++;
  return count / (1 + permuted.length);
}

/** The value above which `computePermutationPValue` is at most `alpha`. Null where there are too few permutations. */
export function computeCriticalValue(permuted: ArrayLike<number>, alpha: number): number | null {
  const descending = Float64Array.from(permuted).sort().reverse();
  return descending[Math.floor(alpha * (1 + permuted.length) + 1e-9) - 1] ?? null;
}

/**
 * For each statistic, minus the count of those at least as extreme. Counts take few values, and ties between tests
 * would put a floor of (tests / permutations) under the corrected p, so a fraction is added that breaks them. It rises with
 * the distance from the test's mean, in units of `scale`. All tests share that, as few permutations estimate an SD poorly.
 */
function rankByExtremity(statistics: number[], direction: number, scale: number): number[] {
  const defined = statistics.filter(Number.isFinite);
  const centre = mean(defined);
  const descending = defined.toSorted((a, b) => direction * (b - a));
  const ranks = new Map<number, number>();
  let count = 0;
  for (const [index, value] of descending.entries()) {
    if (index < count) {
      ranks.set(value, ranks.get(descending[index - 1]) as number);
      continue;
    }
    while (count < descending.length && isAtLeastAsExtreme(descending[count], value, direction)) count++;
    ranks.set(value, Math.atan((direction * (value - centre)) / scale || 0) / Math.PI - count);
  }
  return statistics.map((value) => ranks.get(value) ?? Number.NaN);
}

/**
 * The single-step min-p correction (Westfall & Young 1993) across tests whose statistics have different null
 * distributions. `permuted[test][k]` is a test's statistic under permutation k, the same permutation for every test.
 */
export function computeFamilywisePValues(observed: number[], permuted: number[][], direction = 1): number[] {
  const scale = standardDeviation([...observed, ...permuted.flat()].filter(Number.isFinite));
  const ranks = observed.map((value, test) => rankByExtremity([value, ...permuted[test]], direction, scale));
  const maxima = permuted[0].map((_, k) => Math.max(...ranks.map((testRanks) => testRanks[k + 1])));
  return ranks.map(([observedRank]) => computePermutationPValue(observedRank, maxima));
}
