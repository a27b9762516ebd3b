/** What `relate` compares: one value for each person. */
import type { Column } from "../numeric/column.ts";
import { groupIndices, mean, pick, where } from "../numeric/vector.ts";
import type { HeldOut } from "../stats/held-out.ts";
import { variesWithinMost } from "./partitions.ts";
import { columnOf, isIn, type Plan, type Relation } from "./plan.ts";

export interface RelationSample {
  /** The level of `by`. */
  by?: string;
  /** The samples of each person; of each person and group, where a person has rows in several. */
  observations: number[][];
  /** For each of those, the mean of the related column, or the index of their group. */
  column: Column;
}

/** A number that takes two values, such as 0 and 1, names two groups. */
function relatedColumn(plan: Plan<unknown>, relation: Relation): Column {
  const column = columnOf(plan, relation.column);
  const distinct = [...new Set(column.values)].filter((value) => !Number.isNaN(value)).sort((a, b) => a - b);
  if (column.levels || distinct.length !== 2) return column;
  const values = column.values.map((value) => (Number.isNaN(value) ? value : distinct.indexOf(value)));
  return { name: column.name, values, levels: distinct.map(String) };
}

/** One for each level of `by`, whether or not anyone is in it, of the samples that pass `isPredicted`. */
export function listRelationSamples(
  plan: Plan<unknown>,
  relation: Relation,
  isPredicted: (sample: number) => boolean,
): RelationSample[] {
  const { name, values, levels } = relatedColumn(plan, relation);
  const by = relation.by === undefined ? undefined : columnOf(plan, relation.by);
  const usable = where(
    values.length,
    (i) => isPredicted(i) && !Number.isNaN(values[i]) && (!relation.where || isIn(plan, relation.where, i)),
  );
  return (by?.levels ?? [undefined]).map((level, index) => {
    const samples = usable.filter((sample) => !by || by.values[sample] === index);
    const keyOf = (i: number): string => `${plan.subject.values[samples[i]]} ${levels ? values[samples[i]] : ""}`;
    const observations = [...groupIndices(samples.length, keyOf).values()].map((own) => own.map((i) => samples[i]));
    const means = Float64Array.from(observations, (own) => mean(pick(values, own)));
    if (!levels) return { by: level, observations, column: { name, values: means } };
    const present = [...new Set(means)].sort((a, b) => a - b);
    const column = {
      name,
      values: means.map((group) => present.indexOf(group)),
      levels: present.map((group) => levels[group]),
    };
    return { by: level, observations, column };
  });
}

/** The name of the measure, and each sample's mean of it over repeats: NaN for a sample that was not predicted. */
export function measureOf(plan: Plan<unknown>, heldOut: HeldOut): { name: string; values: Float64Array } {
  const { classes, sample, observed, predicted, score, probability } = heldOut;
  const evidence = probability ?? score;
  const kind = probability ? "probability" : "score";
  const ofTrueClass = (entry: number): number => {
    if (classes > 2) return evidence[entry * classes + observed[entry]];
    return observed[entry] ? evidence[entry] : (probability ? 1 : 0) - evidence[entry];
  };
  const [name, entries] =
    classes === 0
      ? [`predicted ${plan.target.name}`, predicted]
      : classes > 2 || variesWithinMost(plan.target, plan.subject)
        ? [`${kind} of the true class`, observed.map((_, entry) => ofTrueClass(entry))]
        : [`${kind} of ${plan.target.levels?.[1]}`, evidence];
  const entriesOf = groupIndices(sample.length, (entry) => sample[entry]);
  return { name, values: plan.subject.values.map((_, i) => mean(pick(entries, entriesOf.get(i) ?? []))) };
}
