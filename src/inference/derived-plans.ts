import { learners } from "../models/learners.ts";
import type { ModelSettings } from "../models/settings.ts";
import type { Column } from "../numeric/column.ts";
import { featuresInMemory } from "../numeric/features.ts";
import { stream } from "../numeric/random.ts";
import { indices, pick, pickIndices, where } from "../numeric/vector.ts";
import { termsOf } from "../pipeline/steps/encoding.ts";
import { listPredictiveColumns } from "./adjustment.ts";
import { getDependence } from "./dependence.ts";
import { createPermutationScheme } from "./permutation-scheme.ts";
import { columnOf, type Plan } from "./plan.ts";
import { obstacleTo } from "./relate.ts";

/** One of the analyses that a study runs, with the study's sample behind each of its own. */
export interface Comparison<Store> {
  plan: Plan<Store>;
  samples: Int32Array;
  /** What follows a source's name in the names of its models. */
  suffix: string;
}

function pairOf<Store>(plan: Plan<Store>, negative: number, positive: number): Comparison<Store> {
  const { target } = plan;
  const samples = where(target.values.length, (i) => target.values[i] === negative || target.values[i] === positive);
  const narrow = (column: Column): Column => ({ ...column, values: pick(column.values, samples) });
  const levels = [negative, positive].map((label) => (target.levels as string[])[label]);
  const relabel = (values: number[]): number[] => values.map((label) => [negative, positive].indexOf(label));
  const relabelled = <Chosen extends Plan["trainOn"]>(subset: Chosen): Chosen =>
    subset && {
      ...subset,
      conditions: subset.conditions.map((own) =>
        own.column === target.name ? { ...own, values: relabel(own.values) } : own,
      ),
    };
  const pair = {
    ...plan,
    target: { name: target.name, levels, values: narrow(target).values.map((label) => Number(label === positive)) },
    subject: narrow(plan.subject),
    columns: Object.fromEntries(Object.entries(plan.columns).map(([name, column]) => [name, narrow(column)])),
    sources: plan.sources.map((source) => ({
      ...source,
      trainingRows: Array.from(samples, (sample) => source.trainingRows[sample]),
      testRows: pickIndices(source.testRows, samples),
    })),
    trainOn: relabelled(plan.trainOn),
    relate: plan.relate.map((relation) => ({ ...relation, where: relabelled(relation.where) })),
  };
  // A relation among the people of one class has no part in the pairs without it.
  const relate = pair.relate.filter((relation) => !obstacleTo(pair, relation));
  return { samples, suffix: `_${levels[1]}-vs-${levels[0]}`, plan: { ...pair, relate } };
}

/** The plan itself or, under `classes: pairwise`, one for each pair of classes. */
export function comparisonsOf<Store>(plan: Plan<Store>): Comparison<Store>[] {
  const models = [plan.model, ...plan.sources.map(({ settings }) => settings.model)];
  if (!models.some(({ classes }) => classes === "pairwise")) {
    return [{ plan, samples: indices(plan.target.values.length), suffix: "" }];
  }
  const labels = [...indices((plan.target.levels as string[]).length)];
  return labels.flatMap((first) => labels.slice(first + 1).map((second) => pairOf(plan, second, first)));
}

/** The same design with the sites and confounds as its only source, under a model that needs no tuning and can train on its rows. */
export function confoundsAlone(plan: Plan<unknown>, columns = listPredictiveColumns(plan)): Plan {
  const samples = indices(plan.target.values.length);
  const covariates = (name: string): Column => columnOf(plan, name);
  const terms = termsOf(columns, covariates, samples);
  const rows = Array.from(samples, (sample) =>
    Float32Array.from(terms, ({ column, level, mean }) => {
      const { values, levels } = covariates(column);
      return level === undefined || Number.isNaN(values[sample])
        ? values[sample] - mean
        : Number(levels?.[values[sample]] === level);
    }),
  );
  const isOneClass = plan.sources.every(({ settings }) => learners[settings.model.type].oneClass);
  const model: ModelSettings = { type: isOneClass ? "one-class" : plan.task === "classification" ? "lda" : "ridge" };
  const source = {
    name: "confounds",
    features: featuresInMemory(rows, terms.length),
    layout: { kind: "table" as const, features: terms.map(({ column, level }) => ({ column, level, offset: 0 })) },
    hasMissingValues: true,
    trainingRows: Array.from(samples, (sample) => [sample]),
    testRows: samples,
    settings: { scale: "z-score" as const, select: [], confounds: [], model },
  };
  return { ...plan, sources: [source], model, combine: undefined };
}

/** The plan with one column shuffled as the design allows, for a column that decides who trains. */
export function withColumnPermuted(plan: Plan, name: string, permutation: number): Plan {
  const column = columnOf(plan, name);
  const scheme = createPermutationScheme(column, getDependence(plan, name), plan.seed);
  const donors = scheme.draw(stream(plan.seed, "relate", name, permutation));
  const permuted = { ...column, values: pick(column.values, donors) };
  return name === plan.target.name
    ? { ...plan, target: permuted }
    : { ...plan, columns: { ...plan.columns, [name]: permuted } };
}
