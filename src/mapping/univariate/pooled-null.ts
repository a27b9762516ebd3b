/**
 * The null distribution of |t| over all columns and permutations, as a histogram. Benjamini–Hochberg needs only the
 * expected number of null columns beyond a threshold, which this bounds even where columns differ in skew (Storey &
 * Tibshirani 2003). Its smallest p is 1 / (columns × permutations), not 1 / permutations.
 */
export const BIN_COUNT = 2048;

/** Bins are 0.008 wide at |t| = 4, and widen without bound. */
export function getBinIndex(t: number): number {
  const magnitude = Math.abs(t);
  return Math.floor((BIN_COUNT * magnitude) / (magnitude + 4));
}

/** `valueCount` includes the values below the histogram's range. A value's own bin counts against it. */
export function createPooledPValue(histogram: Float64Array, valueCount: number): (t: number) => number {
  const tailCounts = histogram.slice();
  for (let bin = BIN_COUNT - 2; bin >= 0; bin--) tailCounts[bin] += tailCounts[bin + 1];
  return (t) => Math.min(1, (1 + tailCounts[getBinIndex(t)]) / (1 + valueCount));
}
