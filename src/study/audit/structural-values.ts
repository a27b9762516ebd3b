/**
 * Columns in which one class has a fixed value by definition: a dose or an illness duration of 0 in every control, or the
 * indicator of a diagnosis. Any other value then gives away that a row is not of that class.
 */
import type { Column } from "../../numeric/column.ts";
import { groupIndices } from "../../numeric/vector.ts";
import { computeLogChance } from "./chance.ts";

const MAX_EXCEPTION_FRACTION = 0.03;
/** The fraction of another class that one column, or disjoint indicators together, must mark. */
const MIN_COVERAGE = 2 / 3;

export interface StructuralValue {
  name: string;
  /** The class that has the fixed value, and the one that is marked by not having it. */
  classes: [fixed: number, marked: number];
  markedRows: number[];
  /** The number of rows of the marked class that have any value. */
  rowCount: number;
  logChance: number;
}

/** The value that nearly all of `rows` have, with the number of exceptions. */
function findFixedValue(values: Float64Array, rows: number[]): { value: number; counts: number[] } | undefined {
  const first: number[] = [];
  for (let k = 0; k < rows.length && first.length < 3; k++)
    if (!Number.isNaN(values[rows[k]])) first.push(values[rows[k]]);
  const value = first[1] === first[2] ? first[1] : first[0];
  const counts = [0, 0];
  for (const row of rows) {
    if (!Number.isNaN(values[row])) counts[Number(values[row] !== value)]++;
    if (counts[1] > MAX_EXCEPTION_FRACTION * rows.length) return undefined;
  }
  return counts[0] ? { value, counts } : undefined;
}

export function createStructuralTest(target: Column): (column: Column) => StructuralValue[] {
  const groups = [...groupIndices(target.values.length, (row) => target.values[row])].filter(([label]) => label >= 0);
  return ({ name, values }) =>
    groups.flatMap(([fixedClass, fixedRows]) => {
      const fixed = findFixedValue(values, fixedRows);
      if (!fixed) return [];
      return groups.flatMap(([markedClass, allRows]): StructuralValue[] => {
        if (markedClass === fixedClass) return [];
        const rows = allRows.filter((row) => !Number.isNaN(values[row]));
        const markedRows = rows.filter((row) => values[row] !== fixed.value);
        if (!markedRows.length) return [];
        const logChance = computeLogChance([
          [fixed.counts[0], rows.length - markedRows.length],
          [fixed.counts[1], markedRows.length],
        ]);
        return [{ name, classes: [fixedClass, markedClass], markedRows, rowCount: rows.length, logChance }];
      });
    });
}

/** Those of `matches` that mark most of a class, alone or as the indicators of its subtypes. */
export function selectRevealing(matches: StructuralValue[]): StructuralValue[] {
  const isRevealing = ({ markedRows, rowCount }: StructuralValue): boolean =>
    markedRows.length >= MIN_COVERAGE * rowCount;
  const partial = matches.filter((match) => !isRevealing(match));
  const joint = [...Map.groupBy(partial, ({ classes }) => classes.join()).values()].flatMap((candidates) => {
    const covered = new Set<number>();
    const disjoint = candidates.filter(({ markedRows }) => {
      if (markedRows.some((row) => covered.has(row))) return false;
      for (const row of markedRows) covered.add(row);
      return true;
    });
    return covered.size >= MIN_COVERAGE * candidates[0].rowCount ? disjoint : [];
  });
  return [...matches.filter(isRevealing), ...joint];
}
