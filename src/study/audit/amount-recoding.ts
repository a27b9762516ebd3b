/** Tests whether one column is a continuous target under another coding. */
import type { Column } from "../../numeric/column.ts";
import { lazy } from "../../numeric/lazy.ts";
import { pick, where } from "../../numeric/vector.ts";
import { correlation, quantile } from "../../stats/descriptive.ts";
import { MAX_CODE_COUNT } from "./class-recoding.ts";
import { measureSeparation } from "./cut-offs.ts";

const MIN_ROW_COUNT = 12;
const MIN_CORRELATION = 0.995;
/** A copy with a few mistyped cells still passes this, and the correlation is then judged without them. */
const MIN_RAW_CORRELATION = 0.5;
const MAX_OUTLIER_FRACTION = 0.05;

/** Whether `values` never decreases, or never increases, along `order`, and is equal wherever `target` is. */
function isMonotone(values: Float64Array, target: Float64Array, order: Int32Array): boolean {
  let [direction, previous] = [0, -1];
  for (const row of order) {
    if (Number.isNaN(values[row])) continue;
    const step = previous < 0 ? 0 : Math.sign(values[row] - values[previous]);
    if (step && (step === -direction || target[row] === target[previous])) return false;
    [direction, previous] = [direction || step, row];
  }
  return direction !== 0;
}

/** The correlation without the rows that are furthest from the line through the quartiles. */
function computeTrimmedCorrelation(x: Float64Array, y: Float64Array): number {
  const raw = correlation(x, y);
  if (!(Math.abs(raw) >= MIN_RAW_CORRELATION)) return raw;
  const [xScores, yScores] = [x, y].map((values) => {
    const sorted = values.toSorted();
    const [median, spread] = [quantile(sorted, 0.5), quantile(sorted, 0.75) - quantile(sorted, 0.25)];
    return values.map((value) => (value - median) / spread);
  });
  const distances = xScores.map((score, row) => Math.abs(Math.sign(raw) * score - yScores[row]));
  const limit = distances.toSorted()[x.length - 1 - Math.floor(MAX_OUTLIER_FRACTION * x.length)];
  const kept = where(x.length, (row) => !(distances[row] > limit));
  return Math.max(Math.abs(raw), Math.abs(correlation(pick(x, kept), pick(y, kept))) || 0);
}

/** The test returns a description that completes "The column …", or undefined for an ordinary feature. */
export function createAmountTest({ values: target }: Column): (column: Column) => string | undefined {
  const getOrder = lazy(() =>
    where(target.length, (row) => !Number.isNaN(target[row])).sort((a, b) => target[a] - target[b]),
  );
  const hasGaps = target.includes(Number.NaN);
  const testRanges = (groups: Float64Array, groupCount: number): string | undefined =>
    measureSeparation(target, groups, groupCount)?.isCut ? "divides the target into ranges" : undefined;

  return ({ values, levels }) => {
    if (levels) return testRanges(values, levels.length);
    const known =
      hasGaps || values.includes(Number.NaN)
        ? where(values.length, (row) => !Number.isNaN(values[row] + target[row]))
        : undefined;
    const [x, y] = [values, target].map((all) => (known ? pick(all, known) : all));
    if (x.length > 2 && x.every((value, row) => value === y[row])) return "equals the target";
    if (x.length < MIN_ROW_COUNT) return undefined;
    if (computeTrimmedCorrelation(x, y) >= MIN_CORRELATION) return "is the target in other units, or nearly so";
    if (!isMonotone(values, target, getOrder())) return undefined;
    const distinct = [...new Set(x)];
    if (distinct.length > MAX_CODE_COUNT) return "orders the rows exactly as the target does";
    return testRanges(
      values.map((value) => (Number.isNaN(value) ? value : distinct.indexOf(value))),
      distinct.length,
    );
  };
}
