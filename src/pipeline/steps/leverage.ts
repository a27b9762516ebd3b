import { groupIndices } from "../../numeric/vector.ts";

/** With fewer subjects, high leverage is the normal state of a regression. */
const MIN_SUBJECT_COUNT = 10;

/**
 * Tracks each subject's leverage while an orthonormal basis grows. At a leverage of 1, the regression's fitted values
 * for that subject are their own features. The result accepts a unit vector, unless it would exceed `maxLeverage`.
 */
export function createLeverageLimiter(
  subjects: Float64Array,
): (direction: Float64Array, maxLeverage: number) => boolean {
  const groups = [...groupIndices(subjects.length, (row) => subjects[row]).values()];
  if (groups.length < MIN_SUBJECT_COUNT) return () => true;
  let leverages = groups.map((rows) => rows.length / subjects.length);
  return (direction, maxLeverage) => {
    const raised = groups.map((rows, g) => {
      let total = 0;
      for (const row of rows) total += direction[row];
      return leverages[g] + (total * total) / rows.length;
    });
    // A subject who is already above this limit, under a higher one, may only gain a little more.
    if (raised.some((value, g) => value > Math.max(maxLeverage, leverages[g] + (1 - leverages[g]) / 10))) return false;
    leverages = raised;
    return true;
  };
}
