/**
 * Whether groups were cut from a score. A strong real effect can separate groups too, but then its errors are as many as
 * discriminant analysis expects from the rows near the boundary. A cut has far fewer.
 */
import { sum, where } from "../../numeric/vector.ts";
import { chiSquareTail } from "../../stats/distributions.ts";

/** Neighbouring ranges of a score differ by more than this many SDs, so that most columns need no sorting. */
const MIN_EFFECT_SIZE = 1;
/** Above 0, because a few rows are mislabelled. */
const MAX_ERROR_RATE = 0.05;
const MAX_CHANCE = 0.02;

export interface Separation {
  /** Whether no row is on the wrong side of a boundary. */
  isPerfect: boolean;
  isCut: boolean;
}

/** The boundary between two sorted groups with the lowest mean error rate. */
function findBoundary(lower: Float64Array, upper: Float64Array): { boundary: number; errors: number; rate: number } {
  let best = { boundary: 0, errors: 0, rate: Infinity };
  for (let i = 0, j = 0; i < lower.length; i++) {
    if (lower[i] === lower[i + 1]) continue;
    while (upper[j] <= lower[i]) j++;
    const [lowerErrors, next] = [lower.length - 1 - i, Math.min(lower[i + 1] ?? Infinity, upper[j] ?? Infinity)];
    const rate = (lowerErrors / lower.length + j / upper.length) / 2;
    if (rate < best.rate) best = { boundary: (lower[i] + next) / 2, errors: lowerErrors + j, rate };
  }
  return best;
}

/** Undefined unless thresholds on `values` give nearly every row's group. Rows that lack either are ignored. */
export function measureSeparation(
  values: Float64Array,
  groups: Float64Array,
  groupCount: number,
): Separation | undefined {
  const [sizes, totals] = [new Float64Array(groupCount), new Float64Array(groupCount)];
  const isKnown = (row: number): boolean => !Number.isNaN(values[row] + groups[row]);
  for (let row = 0; row < values.length; row++) {
    if (!isKnown(row)) continue;
    sizes[groups[row]]++;
    totals[groups[row]] += values[row];
  }
  const means = totals.map((total, group) => total / sizes[group]);
  const order = where(groupCount, (group) => sizes[group] > 0).sort((a, b) => means[a] - means[b]);
  let squares = 0;
  for (let row = 0; row < values.length; row++) if (isKnown(row)) squares += (values[row] - means[groups[row]]) ** 2;
  const variance = squares / (sum(sizes) - order.length);
  const gaps = Array.from(order.subarray(1), (group, k) => means[group] - means[order[k]]);
  if (!gaps.length || !gaps.every((gap) => gap > MIN_EFFECT_SIZE * Math.sqrt(variance))) return undefined;

  const members = Array.from(order, (group) => values.filter((_, row) => groups[row] === group && isKnown(row)).sort());
  let [errorCount, expectedCount] = [0, 0];
  for (const [k, gap] of gaps.entries()) {
    const { boundary, errors, rate } = findBoundary(members[k], members[k + 1]);
    if (rate > MAX_ERROR_RATE) return undefined;
    errorCount += errors;
    for (const value of [...members[k], ...members[k + 1]])
      expectedCount += 1 / (1 + Math.exp((gap / variance) * Math.abs(value - boundary)));
  }
  // The Poisson probability of so few errors.
  return { isPerfect: errorCount === 0, isCut: chiSquareTail(2 * expectedCount, 2 * errorCount + 2) < MAX_CHANCE };
}
