import type { Column } from "../../numeric/column.ts";

/** Covers binary maps, genotypes and five-point ratings. */
const MAX_DISTINCT_COUNT = 5;
/** In a smaller sample than this many times the number of distinct values, a continuous column would qualify. */
const MIN_ROWS_PER_VALUE = 2;

function isFewValued({ values }: Column): boolean {
  const maxCount = Math.min(MAX_DISTINCT_COUNT, values.length / MIN_ROWS_PER_VALUE);
  const distinct = new Set<number>();
  let zeroCount = 0;
  for (let row = 0; row < values.length; row++) {
    if (values[row] === 0) zeroCount++;
    if (distinct.size <= maxCount && !Number.isNaN(values[row])) distinct.add(values[row]);
  }
  return distinct.size > 1 && (distinct.size <= maxCount || 2 * zeroCount > values.length);
}

/**
 * The fraction of `columns` that vary, but have few distinct values or are mostly 0, as smoothed binary maps are. A
 * linear model's weight for such a feature is a sum over a subset of the subjects, and many such sums can be decoded.
 */
export const estimateFewValuedFraction = (columns: Column[]): number =>
  columns.filter(isFewValued).length / columns.length;
