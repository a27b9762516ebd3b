/** Tests whether one column is a set of classes under another coding. */
import type { Column } from "../../numeric/column.ts";
import { sum } from "../../numeric/vector.ts";
import { computeLogChance, type Recoding, sumColumns } from "./chance.ts";
import { measureSeparation } from "./cut-offs.ts";

/** A numeric column with more distinct values than this is a measurement, and not a set of codes. */
export const MAX_CODE_COUNT = 12;
/** Below 1, because a finer diagnosis has a few miscoded or unknown rows. */
const MIN_BALANCED_ACCURACY = 0.9;
/** Of each class, where the rest share one category such as "unknown". */
const MIN_LABELLED_FRACTION = 0.5;

/** For each value of the column, its number of rows in each class. Undefined for a measurement. */
function crossTabulate({ values, levels }: Column, target: Required<Column>): number[][] | undefined {
  const counts = new Map<number, number[]>();
  for (let row = 0; row < values.length; row++) {
    if (Number.isNaN(values[row] + target.values[row])) continue;
    counts.getOrInsertComputed(values[row], () => target.levels.map(() => 0))[target.values[row]]++;
    if (!levels && counts.size > Math.max(MAX_CODE_COUNT, target.levels.length)) return undefined;
  }
  return [...counts.values()];
}

function testCodes(allCounts: number[][], isText: boolean): Recoding | undefined {
  const presentClasses = [...allCounts[0].keys()].filter((label) => allCounts.some((row) => row[label] > 0));
  if (presentClasses.length < 2) return undefined;
  const counts = allCounts.map((row) => presentClasses.map((label) => row[label]));
  const classSizes = sumColumns(counts);
  const accuracy = sum(counts.map((row) => Math.max(...row.map((n, k) => n / classSizes[k])))) / classSizes.length;
  // Each value's class is chosen on the same rows, which gains up to about one row for each value.
  const optimism = counts.length / sum(classSizes);
  const [mixed, ...otherMixed] = counts.filter((row) => !row.includes(sum(row)));
  const isPartialCopy =
    isText && !otherMixed.length && mixed?.every((n, k) => n <= (1 - MIN_LABELLED_FRACTION) * classSizes[k]);
  if (mixed && !isPartialCopy && accuracy - optimism < MIN_BALANCED_ACCURACY) return undefined;
  return {
    description: `gives the class with a balanced accuracy of ${Math.floor(100 * accuracy)}%, as a finer diagnosis does`,
    logChance: computeLogChance(counts),
  };
}

export function testAgainstClasses(column: Column, target: Required<Column>): Recoding | undefined {
  const counts = crossTabulate(column, target);
  if (counts) return counts.length > 1 ? testCodes(counts, column.levels !== undefined) : undefined;
  const separation = measureSeparation(column.values, target.values, target.levels.length);
  if (separation?.isCut)
    return {
      description: "gives the class by a cut-off, as the score that defines the classes does",
      logChance: -Infinity,
    };
  if (!separation?.isPerfect || column.values.some((value) => value % 1)) return undefined;
  const classSizes = target.levels
    .map((_, label) => target.values.filter((own, row) => own === label && !Number.isNaN(column.values[row])).length)
    .filter(Boolean);
  return {
    description: "has a separate range for each class, as scan numbers and dates can",
    logChance: computeLogChance(classSizes.map((size, k) => classSizes.map((_, j) => (j === k ? size : 0)))),
  };
}
