import type { Column } from "../numeric/column.ts";
import { mean } from "../numeric/vector.ts";
import { countFitRecords } from "../pipeline/fit-record.ts";
import type { Adjustment, ModelResult, TestedEvaluation } from "../results/types.ts";
import { quantile } from "../stats/descriptive.ts";
import type { HeldOut } from "../stats/held-out.ts";
import { computePermutationPValue } from "../stats/permutation.ts";
import { adjustToPrevalence, applyPriors, getAssumedPriors, type PriorSettings } from "../stats/priors.ts";
import { computeVarianceExplained, listAdjustedColumns, listModelSources } from "./adjustment.ts";
import { getDependence } from "./dependence.ts";
import type { DomainTests } from "./domain-tests.ts";
import { findDomains, selectPrimaryEntries, splitByDomain } from "./domains.ts";
import { describePredictions, evaluate, evaluateBy } from "./evaluate.ts";
import type { ObservedFold } from "./observe.ts";
import { computePairedDifference } from "./paired-difference.ts";
import { isConstantWithin } from "./partitions.ts";
import type { ModelTests } from "./permutation-test.ts";
import { classCount, columnOf, type Plan } from "./plan.ts";

function getPriorSettings(plan: Plan<unknown>, model: number): PriorSettings {
  const { balance } = plan.sources[model]?.settings.model ?? plan.model;
  const domains = findDomains(plan);
  const trainingLabels = plan.target.values.filter((_, sample) => !domains?.isTransfer[sample]);
  return {
    assumedPriors: getAssumedPriors(trainingLabels, classCount(plan), balance),
    prevalence: plan.prevalence,
  };
}

/** The share of positives that a model's probabilities assume: a half, unless `balance` is off. */
export function assumedPrevalence(plan: Plan<unknown>, model: number): number {
  return getPriorSettings(plan, model).assumedPriors[1];
}

/** The tables and curves of a model. Calibration is judged at the share of positives that these samples have. */
export function describeModel(
  heldOut: HeldOut,
  samplingUnit: Column,
  assumed: number,
): ReturnType<typeof describePredictions> {
  if (!heldOut.sample.length) return {};
  if (heldOut.classes !== 2) return describePredictions(heldOut, samplingUnit);
  const share = mean(heldOut.observed);
  const probability = heldOut.probability?.map((value) => adjustToPrevalence(value, assumed, share));
  return describePredictions({ ...heldOut, probability }, samplingUnit);
}

/** All that the real labels tell about one model. */
export function summariseModel(
  plan: Plan<unknown>,
  model: number,
  heldOut: HeldOut,
  folds: ObservedFold[],
): ModelResult {
  const { reportBy } = plan;
  const { samplingUnit } = getDependence(plan);
  const source = plan.sources.at(model)?.name;
  const chosen = folds.map(({ repeat, index, choices }) => ({
    repeat: repeat + 1,
    fold: index + 1,
    choices: choices[model],
  }));
  const [domains, priorSettings] = [findDomains(plan), getPriorSettings(plan, model)];
  // No level of such a column pools the domains, so its table can show them side by side.
  const separatesDomains = (name: string): boolean =>
    !domains || isConstantWithin({ values: domains.isTransfer }, columnOf(plan, name));
  const [primary, trainingDomain] = splitByDomain(heldOut, domains).map((entries, domain): TestedEvaluation => {
    const by = reportBy.flatMap((name) => {
      if (domain > 0 && separatesDomains(name)) return [];
      const scored = applyPriors(separatesDomains(name) ? heldOut : entries, priorSettings);
      return [[name, evaluateBy(scored, samplingUnit, columnOf(plan, name))] as const];
    });
    return {
      ...evaluate(applyPriors(entries, priorSettings), samplingUnit),
      p_value: null,
      ...describeModel(entries, samplingUnit, priorSettings.assumedPriors[1]),
      by: by.length ? Object.fromEntries(by) : undefined,
    };
  });
  return {
    source,
    classes: plan.target.levels,
    evaluated_on: domains && "transfer",
    ...primary,
    optimistic: (source === undefined && plan.combine?.protocol === "published") || undefined,
    training_domain: trainingDomain,
    folds: chosen.some(({ choices }) => Object.keys(choices).length) ? chosen : undefined,
    procedure: { folds: countFitRecords(folds.map(({ records }) => records[model])) },
  };
}

/** Undefined for a model from whose sources nothing is removed. */
export function summariseAdjustment(
  plan: Plan<unknown>,
  model: number,
  adjusted: HeldOut,
  unadjusted?: HeldOut,
): Adjustment | undefined {
  const columns = listAdjustedColumns(listModelSources(plan, model));
  if (!unadjusted || !columns.length) return undefined;
  const [{ samplingUnit }, domains] = [getDependence(plan), findDomains(plan)];
  const entries = selectPrimaryEntries(unadjusted, domains);
  return {
    columns,
    variance_explained: computeVarianceExplained(plan, columns),
    unadjusted: evaluate(applyPriors(entries, getPriorSettings(plan, model)), samplingUnit),
    drop: computePairedDifference(entries, adjusted, samplingUnit),
  };
}

/** Hahn's (2010) test of the gain: against each permuted combined score, less the median permuted best source. */
function publishedGainP(tests: ModelTests): number {
  const observed = tests.own.map((test) => test.observed);
  const typicalBest = quantile(Float64Array.from(tests.history, (scores) => tests.bestSource(scores)).sort(), 0.5);
  const gains = tests.history.map((scores) => (scores.at(-1) as number) - typicalBest);
  return computePermutationPValue((observed.at(-1) as number) - tests.bestSource(observed), gains, 1);
}

export function withTests(models: ModelResult[], tests: DomainTests): ModelResult[] {
  const [primary, trainingDomain] = tests.getResults();
  return models.map((model, k) => {
    const { combination, optimistic, training_domain } = model;
    return {
      ...model,
      ...primary[k],
      training_domain: training_domain && { ...training_domain, ...trainingDomain[k] },
      combination:
        combination && optimistic && primary[k].p_value !== null
          ? { ...combination, gain: { ...combination.gain, published_p_value: publishedGainP(tests.refitted[0]) } }
          : combination,
    };
  });
}
