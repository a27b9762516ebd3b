import type { Column } from "../../numeric/column.ts";
import { groupIndices, mean, pick, sum } from "../../numeric/vector.ts";
import type { DemographicRow } from "../../results/types.ts";
import { chiSquareTest, fisherExact } from "../../stats/contingency.ts";
import { standardDeviation } from "../../stats/descriptive.ts";
import { compareMeans, type Groups } from "./groups.ts";

type Comparison = { cells: string[] } & Pick<DemographicRow, "test" | "p_value">;

/** The mean to the precision of three figures of the SD. */
function meanAndSd(values: number[]): string {
  if (values.length < 2) return String(values[0] ?? "n/a");
  const sd = standardDeviation(values);
  const decimals = sd > 0 ? Math.min(12, Math.max(0, 2 - Math.floor(Math.log10(sd)))) : 1;
  return `${mean(values).toFixed(decimals)} (${sd.toFixed(decimals)})`;
}

function compareCounts(groups: number[][], levels: string[]): Comparison {
  const present = [...new Set(groups.flat())].sort((a, b) => a - b);
  const counts = groups.map((values) => present.map((level) => values.filter((value) => value === level).length));
  const cells = counts.map((row) => row.map((count, k) => `${levels[present[k]]}: ${count}`).join(", "));
  const table = counts.filter((row) => sum(row) > 0);
  if (table.length < 2 || present.length < 2) return { cells, test: "none", p_value: null };
  if (table.length === 2 && present.length === 2) return { cells, test: "Fisher's exact", p_value: fisherExact(table) };
  return { cells, test: "χ²", p_value: chiSquareTest(table).p };
}

/** Each person counts once: with their mean, or their first level. */
export function describeDemographics(columns: Column[], subject: Column, groups: Groups): DemographicRow[] {
  const people = [...groupIndices(subject.values.length, (sample) => subject.values[sample]).values()];
  const members = groups.names.map((_, group) => people.filter(([first]) => groups.of[first] === group));
  return columns.map(({ name, values, levels }) => {
    const valueOfPerson = (samples: number[]): number[] => {
      const known = pick(values, samples).filter((value) => !Number.isNaN(value));
      return known.length === 0 ? [] : [levels ? known[0] : mean(known)];
    };
    const byGroup = members.map((group) => group.flatMap(valueOfPerson));
    const { cells, ...test } = levels
      ? compareCounts(byGroup, levels)
      : { cells: byGroup.map(meanAndSd), ...compareMeans(byGroup) };
    return { column: name, groups: Object.fromEntries(groups.names.map((group, k) => [group, cells[k]])), ...test };
  });
}
