/** Row numbers, under any name. In a table that is sorted by class or by site they predict the target. */
import type { Column } from "../../numeric/column.ts";
import { indices } from "../../numeric/vector.ts";

const MIN_DISTINCT_COUNT = 10;
/** A counter restarts where tables were concatenated, and skips the rows that were deleted. */
const MIN_CONSECUTIVE_FRACTION = 0.8;
const MAX_MEAN_STEP = 2;
/** The counter of a table that was sorted again keeps no order, but still fills its range, each value once. */
const MIN_SHUFFLED_COUNT = 20;
const MIN_SHUFFLED_DENSITY = 0.8;

/**
 * `exact` is the table's own row number, from 0 or 1. A real variable can resemble the other two, and `shuffled` also
 * describes ranks.
 */
export type CounterKind = "exact" | "ordered" | "shuffled";

/** For each value of the columns that are tested, its row in the table and its person. */
export interface RowOrder {
  tableRows: readonly number[];
  people: Float64Array;
}

export function createCounterTest({ tableRows, people }: RowOrder): (column: Column) => CounterKind | undefined {
  const order = indices(tableRows.length)
    .sort((a, b) => tableRows[a] - tableRows[b])
    .filter((position, k, sorted) => k === 0 || tableRows[position] !== tableRows[sorted[k - 1]]);
  const rowCount = order.length;
  const allSteps = indices(rowCount).subarray(1);
  // A dose level or an age counts up within each person too, but not from one person to the next.
  const stepsBetweenPeople = allSteps.filter((k) => people[order[k]] !== people[order[k - 1]]);
  return ({ values, levels }) => {
    if (levels || rowCount < MIN_DISTINCT_COUNT || !values.every(Number.isInteger)) return undefined;
    if ([0, 1].some((first) => values.every((value, k) => value === tableRows[k] + first))) return "exact";
    const getStep = (k: number): number => values[order[k]] - values[order[k - 1]];
    const isConsecutive = (k: number): boolean =>
      getStep(k) === 1 || getStep(k) === tableRows[order[k]] - tableRows[order[k - 1]];
    const countsUp = (steps: Int32Array): boolean => {
      let otherCount = 0;
      return steps.every((k) => isConsecutive(k) || ++otherCount <= (1 - MIN_CONSECUTIVE_FRACTION) * steps.length);
    };
    let [low, high] = [Infinity, -Infinity];
    for (let k = 0; k < values.length; k++) {
      if (values[k] < low) low = values[k];
      if (values[k] > high) high = values[k];
    }
    const span = high - low + 1;
    const isOrdered =
      (countsUp(allSteps) && countsUp(stepsBetweenPeople)) ||
      (span <= MAX_MEAN_STEP * rowCount && allSteps.every((k) => getStep(k) > 0));
    if (isOrdered) return new Set(values).size >= MIN_DISTINCT_COUNT ? "ordered" : undefined;
    const isDense = rowCount >= MIN_SHUFFLED_COUNT && span >= rowCount && rowCount >= MIN_SHUFFLED_DENSITY * span;
    return isDense && new Set(values).size === rowCount ? "shuffled" : undefined;
  };
}
