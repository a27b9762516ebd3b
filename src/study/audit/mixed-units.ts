/** Finds a column in which some rows have other units, as where one site reports volumes in ml and the rest in mm³. */
import { isAgeColumn } from "../../io/table/conventions.ts";
import type { Column } from "../../numeric/column.ts";
import { quantile } from "../../stats/descriptive.ts";
import { describeRatio, findOutlyingGroup } from "./outlying-group.ts";

const MIN_RATIO = 30;
/** With fewer distinct values on either side, the column may hold doses or codes. */
const MIN_DISTINCT_COUNT = 5;

/** Units differ by a power of ten, unlike subgroups of people. */
const MAX_EXPONENT_ERROR = 0.1;
const MAX_AGE_YEARS = 125;
const MIN_MONTH_RATIO = 5;

export interface MixedUnits {
  rows: number[];
  /** Such as "about 1,000 times larger". */
  description: string;
}

/** Ages in months among ages in years leave no gap, but nobody is that old. */
function findAgesInMonths(values: Float64Array): MixedUnits | undefined {
  const sorted = values.filter((age) => age > 0).sort();
  const rows = [...values.keys()].filter((row) => values[row] > MAX_AGE_YEARS);
  const isMixed = rows.length >= MIN_DISTINCT_COUNT && 2 * rows.length < sorted.length;
  const ratio = quantile(sorted.subarray(sorted.length - rows.length), 0.5) / quantile(sorted, 0.5);
  return isMixed && ratio > MIN_MONTH_RATIO
    ? { rows, description: `above ${MAX_AGE_YEARS}, as ages in months are` }
    : undefined;
}

export function findMixedUnits({ name, values, levels }: Column): MixedUnits | undefined {
  const months = !levels && isAgeColumn(name) && findAgesInMonths(values);
  if (months) return months;
  let [low, high] = [Infinity, 0];
  for (let row = 0; !levels && row < values.length; row++) {
    if (values[row] < 0) return undefined;
    if (values[row] > 0 && values[row] < low) low = values[row];
    if (values[row] > high) high = values[row];
  }
  const group = high >= MIN_RATIO * low ? findOutlyingGroup(values, MIN_RATIO) : undefined;
  if (!group || new Set(group.indices.map((row) => values[row])).size < MIN_DISTINCT_COUNT) return undefined;
  const exponent = Math.log10(group.ratio);
  if (Math.abs(exponent - Math.round(exponent)) > MAX_EXPONENT_ERROR) return undefined;
  return { rows: group.indices, description: describeRatio(group.ratio) };
}
