import { MIN_SUBJECT_COUNT } from "../../../pipeline/steps/rare-levels.ts";
import { roundToScale } from "../../../stats/rounding.ts";

const MAX_VALUE_COUNT = 31;

/**
 * A round number near the first values. Offsets go into the model file, so each is rounded to the values' range, and
 * is nobody's measurement. Undefined for a column with so few values that its mean and SD would reveal them.
 */
export function chooseOffset(values: Float64Array): number | undefined {
  const known: number[] = [];
  for (let row = 0; row < values.length && known.length < MAX_VALUE_COUNT; row++)
    if (!Number.isNaN(values[row])) known.push(values[row]);
  if (known.length < Math.min(MIN_SUBJECT_COUNT, values.length)) return undefined;
  const sorted = Float64Array.from(known).sort();
  const margin = sorted.length >> 2;
  const range = sorted[sorted.length - 1 - margin] - sorted[margin] || sorted[sorted.length - 1] - sorted[0];
  return roundToScale(sorted[sorted.length >> 1], 2 * range);
}
