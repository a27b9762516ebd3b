/** A few hundred columns of a source, which is all that comparing its rows needs. */
import type { Layout } from "../../image/types.ts";
import { type Features, selectColumns } from "../../numeric/features.ts";
import { quantile } from "../../stats/descriptive.ts";

const MAX_COLUMN_COUNT = 256;
/** Its multiples spread evenly, without the aliasing that a fixed stride has on a voxel grid. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;
/** Quantiles come from at most this many rows. */
const MAX_SUMMARY_ROW_COUNT = 128;
/** A column with fewer distinct values is a rating or a category, on which different people often agree. */
const MIN_DISTINCT_COUNT = 12;
const MIN_DISTINCT_FRACTION = 0.4;

/** A continuous column, with its values as they were read. */
export interface SampledColumn {
  values: Float32Array;
  /** What was subtracted from `values`. */
  offset: number;
  median: number;
  /** The interquartile range, which is positive. */
  spread: number;
  /** The smallest difference between two values: a bound on their rounding. */
  resolution: number;
  isPositive: boolean;
  /** A value that many rows share, such as a floor. NaN without one. */
  mode: number;
}

function summariseColumn(values: Float32Array, offset: number): SampledColumn | undefined {
  const stride = Math.max(1, values.length / MAX_SUMMARY_ROW_COUNT);
  const sorted = new Float32Array(Math.floor(values.length / stride))
    .map((_, k) => values[Math.floor(k * stride)])
    .filter((value) => !Number.isNaN(value))
    .sort();
  let [distinctCount, resolution, mode, longestRun, run] = [
    1,
    Infinity,
    Number.NaN,
    Math.max(3, sorted.length / 10),
    1,
  ];
  for (let i = 1; i < sorted.length; i++) {
    const step = sorted[i] - sorted[i - 1];
    run = step ? 1 : run + 1;
    if (step) [distinctCount, resolution] = [distinctCount + 1, Math.min(resolution, step)];
    else if (run > longestRun) [mode, longestRun] = [sorted[i], run];
  }
  if (distinctCount < Math.min(MIN_DISTINCT_COUNT, MIN_DISTINCT_FRACTION * sorted.length)) return undefined;
  const spread = quantile(sorted, 0.75) - quantile(sorted, 0.25);
  if (!(spread > 0)) return undefined;
  return {
    values,
    offset,
    median: quantile(sorted, 0.5),
    spread,
    resolution,
    isPositive: sorted[0] + offset > 0,
    mode,
  };
}

/** The continuous ones among evenly spread columns, over the first `rowCount` rows. */
export function sampleColumns(features: Features, layout: Layout, rowCount: number): SampledColumn[] {
  const count = Math.min(MAX_COLUMN_COUNT, features.columns);
  const stride = features.columns / count;
  const chosen = Int32Array.from({ length: count }, (_, k) => {
    const [first, end] = [Math.floor(k * stride), Math.floor((k + 1) * stride)];
    return first + Math.floor(((k * GOLDEN_RATIO) % 1) * (end - first));
  });
  const [selected, rowValues] = [selectColumns(features, chosen), new Float32Array(count)];
  const columns = Array.from(chosen, () => new Float32Array(rowCount));
  for (let row = 0; row < rowCount; row++) {
    selected.read(row, 0, rowValues);
    for (let k = 0; k < count; k++) columns[k][row] = rowValues[k];
  }
  return columns.flatMap(
    (values, k) => summariseColumn(values, layout.kind === "table" ? layout.features[chosen[k]].offset : 0) ?? [],
  );
}
