import { createUnadjustedPlan } from "../../inference/adjustment.ts";
import { type Analysis, createAnalysis } from "../../inference/analysis.ts";
import { crossValidate, type FoldPredictions, fitFolds, leadingScore } from "../../inference/cross-validate.ts";
import { confoundsAlone, withColumnPermuted } from "../../inference/derived-plans.ts";
import { createDesign, type Design, type Fold } from "../../inference/design.ts";
import { findDomains, scoreByDomain } from "../../inference/domains.ts";
import { type ObservedFold, observeFolds } from "../../inference/observe.ts";
import type { Plan } from "../../inference/plan.ts";
import { relationStatistics } from "../../inference/relate.ts";
import { type FeatureStore, openFeatures } from "../../io/feature-store.ts";
import { type FinalModel, trainFinalModels } from "../../mapping/final-models.ts";
import { searchlightScorer } from "../../mapping/searchlight.ts";
import { addGram, byRows } from "../../numeric/gram.ts";
import { lazy } from "../../numeric/lazy.ts";
import type { HeldOut } from "../../stats/held-out.ts";
import type { Job } from "../../work.ts";

export interface AnalysisContext {
  /** The same for the jobs of one analysis, and for no other. */
  id: string;
  plan: Plan<FeatureStore>;
  cacheBytes: number;
}

export function openPlan(plan: Plan<FeatureStore>): Plan {
  return { ...plan, sources: plan.sources.map((source) => ({ ...source, features: openFeatures(source.features) })) };
}

let latest: { id: string; analysis: WeakRef<Analysis> } | undefined;

/** The permutations reuse what this thread worked out for the real labels. */
function analysisOf({ id, plan, cacheBytes }: AnalysisContext): Analysis {
  const analysis = (latest?.id === id && latest.analysis.deref()) || createAnalysis(openPlan(plan), cacheBytes);
  latest = { id, analysis: new WeakRef(analysis) };
  return analysis;
}

interface GramBand {
  source: number;
  first: number;
  last: number;
}

/** Writes into each source's `gram`, which is shared between the threads. */
export const gramJob: Job<{ features: FeatureStore; gram: Float64Array }[], GramBand, void> = {
  name: "gram",
  prepare:
    (sources) =>
    ({ source, first, last }) => {
      const { features, gram } = sources[source];
      const { rows } = features;
      addGram({ rows, columns: rows, data: gram }, byRows(openFeatures(features)), first, last);
    },
};

/** The published protocol needs a whole repeat at once. */
export const observesRepeats = ({ combine }: Plan<unknown>): boolean => combine?.protocol === "published";

/** The folds of each unit under the real labels. A unit is one fold, counted over all repeats, or else one repeat. */
function createFoldSelector(plan: Plan, design: Design): (unit: number) => Fold[] {
  const folds = lazy(() => design.split(plan.target.values, { apart: true }));
  return (unit) => folds().filter(({ repeat }, k) => unit === (observesRepeats(plan) ? repeat : k));
}

export const observeJob: Job<AnalysisContext, number, ObservedFold[]> = {
  name: "observe",
  prepare(context) {
    const analysis = analysisOf(context);
    const selectFolds = createFoldSelector(analysis.plan, analysis.design);
    return (unit) => observeFolds(analysis, selectFolds(unit));
  },
};

/** The units of `observeJob`, for the models of `createUnadjustedPlan`. Each fold is fitted once, so nothing is cached. */
export const unadjustedJob: Job<AnalysisContext, number, FoldPredictions[]> = {
  name: "unadjusted",
  prepare(context) {
    const plan = openPlan(context.plan);
    const analysis = createAnalysis(createUnadjustedPlan(plan) as Plan, 0, createDesign(plan));
    const selectFolds = createFoldSelector(plan, analysis.design);
    return (unit) =>
      Array.from(fitFolds(analysis, selectFolds(unit), 0), ({ repeat, index, held, predictions }) => ({
        repeat,
        index,
        held,
        predictions,
      }));
  },
};

/** Unit k is permutation k + 1. Its result is the leading metric, by domain and then by model. */
export const permuteJob: Job<AnalysisContext, number, number[][]> = {
  name: "permute",
  prepare(context) {
    const analysis = analysisOf(context);
    const domains = findDomains(analysis.plan);
    return (unit) => scoreByDomain(crossValidate(analysis, unit + 1), domains, leadingScore);
  },
};

export const finalJob: Job<AnalysisContext, 0, FinalModel[]> = {
  name: "final",
  prepare:
    ({ plan }) =>
    () =>
      trainFinalModels(openPlan(plan)),
};

export const confoundsJob: Job<AnalysisContext & { columns: string[] }, 0, HeldOut> = {
  name: "confounds",
  prepare:
    ({ plan, columns }) =>
    () =>
      crossValidate(createAnalysis(confoundsAlone(plan, columns), 0, createDesign(plan)), 0)[0],
};

/** A unit is one permutation of a column that decides who trains. Its result is each model's statistics. */
export const rerunJob: Job<AnalysisContext & { relation: number }, number, number[][]> = {
  name: "rerun",
  prepare({ plan, relation: index }) {
    const [open, relation] = [openPlan(plan), plan.relate[index]];
    return (unit) => {
      const permuted = withColumnPermuted(open, relation.column, unit);
      return crossValidate(createAnalysis(permuted, 0), 0).map((heldOut) =>
        relationStatistics(permuted, relation, heldOut),
      );
    };
  },
};

export const SEARCHLIGHT_BLOCK = 128;

/** A unit is one block of centres. */
export const searchlightJob: Job<
  AnalysisContext & { source: number; centres: number; radius: number },
  number,
  Float32Array
> = {
  name: "searchlight",
  prepare({ plan, source, centres, radius }) {
    const scoresOf = searchlightScorer(openPlan(plan), source, radius);
    return (unit) => {
      const first = unit * SEARCHLIGHT_BLOCK;
      return scoresOf(first, Math.min(SEARCHLIGHT_BLOCK, centres - first));
    };
  },
};

export const runJobs = [
  gramJob,
  observeJob,
  unadjustedJob,
  permuteJob,
  finalJob,
  confoundsJob,
  rerunJob,
  searchlightJob,
];
