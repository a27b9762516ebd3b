import { createUnadjustedPlan, listPredictiveColumns } from "../../inference/adjustment.ts";
import { COMBINED } from "../../inference/analysis.ts";
import { collectHeldOut } from "../../inference/cross-validate.ts";
import { getDependence } from "../../inference/dependence.ts";
import type { Comparison } from "../../inference/derived-plans.ts";
import { DomainTests } from "../../inference/domain-tests.ts";
import { findDomains, selectPrimaryEntries } from "../../inference/domains.ts";
import { evaluate } from "../../inference/evaluate.ts";
import { summariseGain } from "../../inference/gain.ts";
import type { ObservedFold } from "../../inference/observe.ts";
import { classCount, type Plan } from "../../inference/plan.ts";
import { relate } from "../../inference/relate.ts";
import { summariseAdjustment, summariseModel, withTests } from "../../inference/summarise.ts";
import type { FeatureStore } from "../../io/feature-store.ts";
import { type FeatureMap, selectionShares } from "../../mapping/feature-maps.ts";
import type { FinalModel } from "../../mapping/final-models.ts";
import { lazy } from "../../numeric/lazy.ts";
import type { ModelResult, Results } from "../../results/types.ts";
import type { HeldOut } from "../../stats/held-out.ts";
import { applyPriors, createUniformPriors } from "../../stats/priors.ts";
import type { Runner } from "../../work.ts";
import { confoundsJob, finalJob } from "./jobs.ts";
import type { Workload } from "./workload.ts";

/** One analysis under the real labels. Each list has an entry for each model. */
export interface Observation extends Comparison<FeatureStore> {
  workload: Workload;
  names: string[];
  folds: ObservedFold[];
  heldOut: HeldOut[];
  /** The final fits can take longer than the folds, and the permutations need not wait for them. */
  finals: Promise<FinalModel[]>;
  models: ModelResult[];
  /** The same, with what their final fits add. */
  withFinals(): Promise<ModelResult[]>;
  /** For each source. */
  searchlights: (Float32Array | undefined)[];
  confoundsAlone?: Results["confounds_alone"];
}

const listModelNames = ({ sources, combine }: Plan<unknown>): string[] => [
  ...sources.map(({ name }) => name),
  ...(combine ? [COMBINED] : []),
];

/** The held-out predictions without `harmonise` and `confounds`, by model name. */
async function crossValidateUnadjusted(plan: Plan<unknown>, workload: Workload): Promise<Map<string, HeldOut>> {
  const unadjustedPlan = createUnadjustedPlan(plan);
  const folds = (await Array.fromAsync(workload.unadjusted())).flat();
  const names = unadjustedPlan ? listModelNames(unadjustedPlan) : [];
  return new Map(names.map((name, model) => [name, collectHeldOut(folds, model, plan)]));
}

export async function observe(
  comparison: Comparison<FeatureStore>,
  workload: Workload,
  runner: Runner,
): Promise<Observation> {
  const { plan, suffix } = comparison;
  const confounds = listPredictiveColumns(plan);
  const finals = Array.fromAsync(runner.map(finalJob, workload.context, [0])).then(([models]) => models);
  // Its failure is reported where it is awaited, unless a fold fails first.
  finals.catch(() => {});
  // First, so that what each thread caches for the adjusted folds is still there for the permutations.
  const unadjusted = await crossValidateUnadjusted(plan, workload);
  const [units, [alone]] = await Promise.all([
    Array.fromAsync(workload.observe()),
    confounds.length ? Array.fromAsync(runner.map(confoundsJob, { ...workload.context, columns: confounds }, [0])) : [],
  ]);
  const searchlights: Observation["searchlights"] = [];
  for (const stage of workload.searchlights) {
    searchlights.push(stage && new Float32Array((await Array.fromAsync(stage())).flatMap((block) => [...block])));
  }
  const names = listModelNames(plan);
  const folds = units.flat();
  const heldOut = names.map((_, model) => collectHeldOut(folds, model, plan));
  const models = heldOut.map((entries, model) => ({
    ...summariseModel(plan, model, entries, folds),
    adjustment: summariseAdjustment(plan, model, entries, unadjusted.get(names[model])),
  }));
  // The model of the confounds alone is always balanced.
  const confoundPriors = { assumedPriors: createUniformPriors(classCount(plan)), prevalence: plan.prevalence };
  const withFinal = ({ choices, record, contributions, tree }: FinalModel, k: number): ModelResult => ({
    ...models[k],
    final: Object.keys(choices).length ? choices : undefined,
    procedure: { ...models[k].procedure, final: record },
    combination: contributions && { contributions, gain: summariseGain(plan, heldOut, folds), tree },
  });
  return {
    ...comparison,
    workload,
    names: names.map((name) => name + suffix),
    folds,
    heldOut,
    finals,
    searchlights,
    models,
    withFinals: lazy(async () => (await finals).map(withFinal)),
    confoundsAlone: alone && {
      ...evaluate(
        applyPriors(selectPrimaryEntries(alone, findDomains(plan)), confoundPriors),
        getDependence(plan).samplingUnit,
      ),
      columns: confounds,
    },
  };
}

/** For each model: its final maps, how often the folds selected each feature, and its searchlight. */
export async function featureMapsOf({ plan, folds, finals, searchlights }: Observation): Promise<FeatureMap[][]> {
  const maps = (await finals).map((final) => [...final.maps]);
  for (const [k, { name: source, features, settings }] of plan.sources.entries()) {
    if (settings.select.length) {
      const values = selectionShares(
        folds.map(({ selected }) => selected[k] as Int32Array),
        features.columns,
      );
      maps[k].push({ source, kind: "selection", values });
    }
    if (searchlights[k]) maps[k].push({ source, kind: "searchlight", values: searchlights[k] });
  }
  return maps;
}

/** The models with their p-values and relations. `sequential` lets the permutations stop once chance is evident. */
export async function test(observation: Observation, sequential: boolean): Promise<ModelResult[]> {
  const { plan, workload, heldOut } = observation;
  const tests = new DomainTests(plan, heldOut, sequential);
  for await (const scores of workload.permute()) {
    tests.addScores(scores);
    if (tests.isSettled) break;
  }
  const reruns: (number[][][] | undefined)[] = [];
  for (const stage of workload.reruns) reruns.push(stage && (await Array.fromAsync(stage())));
  const models = await observation.withFinals();
  return (tests.permutationCount ? withTests(models, tests) : models).map((model, k) => ({
    ...model,
    relations: plan.relate.length
      ? plan.relate.flatMap((relation, r) =>
          relate(
            plan,
            relation,
            heldOut[k],
            reruns[r]?.map((statistics) => statistics[k]),
          ),
        )
      : undefined,
  }));
}
