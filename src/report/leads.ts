/** Which models a report leads with. */
import { greatest } from "d3-array";
import type { ModelResult, Results } from "../results/types.ts";
import { ALPHA } from "./chance.ts";
import { merit } from "./metrics.ts";

export type NamedModel = ModelResult & { name: string };

export interface Lead {
  model: NamedModel;
  /** How many models it was chosen from. */
  among: number;
  /** Whether no other of those has a better score. */
  hasBestScore: boolean;
  /** Whether those were all scored on the same samples. */
  isComparable: boolean;
}

export function listNamedModels({ models }: Results): NamedModel[] {
  return Object.entries(models).map(([name, model]) => ({ ...model, name }));
}

/** The model with the results of its training domain in place of those of the transfer. */
export function getTrainingDomainModel(model: NamedModel): NamedModel | undefined {
  const { name, source, classes, optimistic, training_domain } = model;
  return training_domain && { name, source, classes, optimistic, ...training_domain };
}

/** Equal counts are not enough: two sources may each be missing for different people. */
export function haveSameSamples(models: NamedModel[], { kind, design, sources }: Results): boolean {
  const isComplete = ({ source }: NamedModel): boolean =>
    source === undefined || kind === "external" || !(sources[source]?.samples < design.samples);
  return models.every((model) => model.samples === models[0].samples && isComplete(model));
}

/** Allows for the sample size. R² stands in for RMSE, whose scale depends on the spread of the target in the sample. */
function getLowerLimit({ intervals }: NamedModel): number {
  return (intervals.balanced_accuracy ?? intervals.r2)?.[0] ?? Number.NEGATIVE_INFINITY;
}

/** A source that is significant after correction precedes any that is not, whatever their scores. */
function chooseSource(rivals: NamedModel[], results: Results): Lead {
  const significant = rivals.filter(({ p_value_familywise = 1 }) => p_value_familywise <= ALPHA);
  const isComparable = haveSameSamples(rivals, results);
  const candidates = significant.length ? significant : rivals;
  const model = greatest(candidates, isComparable ? merit : getLowerLimit) ?? candidates[0];
  const hasBestScore = rivals.every((rival) => merit(rival) <= merit(model));
  return { model, among: rivals.length, hasBestScore, isComparable };
}

/** For each set of classes: the combined model, or else the source with the strongest evidence. */
export function chooseLeads(models: NamedModel[], results: Results): Lead[] {
  return [...Map.groupBy(models, ({ classes }) => JSON.stringify(classes)).values()].map((rivals) => {
    const combined = rivals.find(({ source }) => source === undefined);
    return chooseSource(combined ? [combined] : rivals, results);
  });
}
