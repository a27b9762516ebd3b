/** Categorical columns as partitions of the samples. */
import type { Column } from "../numeric/column.ts";
import { groupIndices, indices, mean, pick } from "../numeric/vector.ts";

/** The samples of each level, in order of first appearance. A sample with a missing value forms a group of its own. */
export function listGroups({ values }: Pick<Column, "values">): number[][] {
  return [...groupIndices(values.length, (i) => (Number.isNaN(values[i]) ? -1 - i : values[i])).values()];
}

/** The categorical column whose levels are the given disjoint groups of samples. */
export function createPartition(name: string, groups: number[][]): Column {
  const values = new Float64Array(groups.reduce((count, group) => count + group.length, 0));
  for (const [level, group] of groups.entries()) for (const sample of group) values[sample] = level;
  return { name, values, levels: groups.map((_, level) => String(level)) };
}

export function isConstantIn({ values }: Pick<Column, "values">, samples: number[]): boolean {
  return samples.every((sample) => Object.is(values[sample], values[samples[0]]));
}

export function isConstantWithin(column: Pick<Column, "values">, unit: Pick<Column, "values">): boolean {
  return listGroups(unit).every((samples) => isConstantIn(column, samples));
}

/** Whether `column` varies in at least half of the units, so that a few exceptions do not change the kind of design. */
export function variesWithinMost(column: Column, unit: Column): boolean {
  const groups = listGroups(unit);
  return 2 * groups.filter((samples) => !isConstantIn(column, samples)).length >= groups.length;
}

/** The connected components of samples that share a level of any of the columns, by union–find. */
export function joinPartitions(sampleCount: number, columns: Column[]): number[][] {
  const parents = indices(sampleCount);
  const findRoot = (sample: number): number => {
    let node = sample;
    while (parents[node] !== node) node = parents[node] = parents[parents[node]];
    return node;
  };
  for (const column of columns) {
    for (const group of listGroups(column)) for (const sample of group) parents[findRoot(sample)] = findRoot(group[0]);
  }
  return [...groupIndices(sampleCount, findRoot).values()];
}

/** The groups of samples that share a level of every column. */
export function intersectPartitions(sampleCount: number, columns: Column[]): number[][] {
  return [...groupIndices(sampleCount, (i) => columns.map(({ values }) => values[i]).join()).values()];
}

/** One value for each group of samples: their mean or, of a categorical column, a level for each set of its levels. */
export function aggregateColumn(column: Column, groups: number[][]): Column {
  const groupValues = groups.map((samples) => pick(column.values, samples));
  if (!column.levels) return { name: column.name, values: Float64Array.from(groupValues, mean) };
  const levelSets = groupIndices(groups.length, (i) => [...new Set(groupValues[i])].sort().join());
  const aggregated = createPartition(column.name, [...levelSets.values()]);
  for (const index of levelSets.get("NaN") ?? []) aggregated.values[index] = Number.NaN;
  return aggregated;
}
