import type { Column } from "../../numeric/column.ts";
import { mean } from "../../numeric/vector.ts";
import { MIN_SUBJECT_COUNT } from "../../pipeline/steps/rare-levels.ts";
import type { ColumnProfile, Spread } from "../../results/input-profile.ts";
import { quantile, standardDeviation } from "../../stats/descriptive.ts";
import { roundToScale } from "../../stats/rounding.ts";

/** The minimum number of values for a spread or a median. */
export const MIN_VALUE_COUNT = 5;

/** The finite values, or the finite results of `transform`. */
export function mapToFinite(values: Float64Array, transform?: (value: number) => number): Float64Array {
  const results = new Float64Array(values.length);
  let count = 0;
  for (let i = 0; i < values.length; i++) {
    results[count] = transform ? transform(values[i]) : values[i];
    if (Number.isFinite(results[count])) count++;
  }
  return results.subarray(0, count);
}

export const getLogMagnitude = (value: number): number => Math.log(Math.abs(value));

export const computeMedian = (values: Float64Array): number => quantile(values.toSorted(), 0.5);

/** Exact moments, less those of a subset that a fitted step stores, would give the values of the remaining samples. */
export function summariseSpread(values: Float64Array): Spread | undefined {
  if (values.length < MIN_VALUE_COUNT) return undefined;
  const exactSd = standardDeviation(values);
  if (!exactSd) return { mean: values[0], sd: 0, reach: 0 };
  const sd = roundToScale(exactSd, exactSd / 8);
  const centre = roundToScale(mean(values), sd / 4);
  let maxDeviation = 0;
  for (let i = 0; i < values.length; i++) maxDeviation = Math.max(maxDeviation, Math.abs(values[i] - centre));
  return { mean: centre, sd, reach: Math.ceil(maxDeviation / sd) };
}

/** Undefined if there are more than `maxCount` distinct values. */
function countCodes(values: Float64Array, maxCount: number): ColumnProfile["codes"] {
  const counts = new Map<number, number>();
  for (const value of values) if (counts.set(value, (counts.get(value) ?? 0) + 1).size > maxCount) return undefined;
  return Array.from(counts, ([value, count]) => ({ value, count })).sort((a, b) => a.value - b.value);
}

export function profileColumn({ values, levels }: Column): ColumnProfile {
  const known = mapToFinite(values);
  if (levels) return { codes: countCodes(known, Infinity) };
  const codes = countCodes(known, 2);
  // A value that one or two samples have is theirs, and the moments of such a column would give it away.
  if (codes && (codes.length < 2 || codes.some(({ count }) => count < MIN_SUBJECT_COUNT))) return {};
  return {
    values: summariseSpread(known),
    magnitudes: summariseSpread(mapToFinite(known, getLogMagnitude)),
    signed: known.some((value) => value < 0),
    codes,
  };
}
