/** 95% intervals over people: a person's rows and repeats add up to one share of the error. */
import { groupIndices, mean, pick, sum } from "../numeric/vector.ts";
import { aucIsPooled } from "./auc.ts";
import { computeAccuracyGainInterval, createClassificationInterval } from "./classification-intervals.ts";
import { correlation } from "./descriptive.ts";
import { computeFoldDesignEffect } from "./fold-effect.ts";
import type {
  ClassificationMetric,
  HeldOut,
  Interval,
  MetricName,
  Metrics,
  RegressionMetric,
  Sampling,
} from "./held-out.ts";
import { higherIsBetter, metric } from "./metrics.ts";
import { computeClassWeights } from "./priors.ts";
import { computeRmseGainInterval, createRegressionInterval } from "./regression-intervals.ts";

/**
 * Cross-validated errors are correlated through the rows that trained them, which no estimate from one run can
 * measure (Bengio & Grandvalet 2004). On noise, where it is strongest, it doubles the variance: each pair of people
 * meets twice, once with either held out.
 */
const SHARED_TRAINING = 2;
/**
 * A further factor, set by simulation, for metrics that compare rows of different folds. Each training mean shuns its
 * fold's, which pulls them down, and the further the weaker the model.
 */
const ACROSS_FOLDS = 1.5;

/**
 * The decision threshold is estimated from all classes alike, so a rare class makes it noisy, and with it the recall of
 * a common class. The factor is the arithmetic over the harmonic mean of the classes' subject counts: 1 if they are equal.
 */
function computeImbalanceFactor(name: MetricName, { observed }: HeldOut, person: Float64Array): number {
  if (name !== "accuracy" && name !== "sensitivity" && name !== "specificity") return 1;
  const entriesByClass = groupIndices(observed.length, (i) => observed[i]);
  const countSubjects = (entries: number[] = []): number => new Set(pick(person, entries)).size;
  const counts = [...entriesByClass.values()].map(countSubjects);
  const isRareRecall =
    name !== "accuracy" && countSubjects(entriesByClass.get(Number(name === "sensitivity"))) < mean(counts);
  return isRareRecall ? 1 : mean(counts) * mean(counts.map((count) => 1 / count));
}

function getVarianceFactor(name: MetricName, heldOut: HeldOut, { person, sharedTraining }: Sampling): number {
  if (!sharedTraining) return 1;
  const comparesFolds = name === "r" || name === "r2" || (name === "auc" && aucIsPooled(heldOut));
  return SHARED_TRAINING * (comparesFolds ? ACROSS_FOLDS : computeImbalanceFactor(name, heldOut, person));
}

/** The Brier score of predicting the priors for every entry. */
function computeChanceBrier(heldOut: HeldOut): number {
  const priors = heldOut.priors ?? computeClassWeights(heldOut);
  const row = heldOut.classes === 2 ? priors.slice(1) : priors;
  return metric("brier", { ...heldOut, probability: heldOut.probability?.map((_, i) => row[i % row.length]) });
}

/** `r` after each fold's training mean is subtracted from its predictions. A single model has no such offsets. */
function computeCentredCorrelation(heldOut: HeldOut): number {
  const { observed } = heldOut;
  const predicted = heldOut.predicted.slice();
  for (const repeatEntries of groupIndices(observed.length, (i) => heldOut.repeat[i]).values()) {
    const total = sum(pick(observed, repeatEntries));
    for (const entries of Map.groupBy(repeatEntries, (i) => heldOut.fold[i]).values()) {
      const trainingMean = (total - sum(pick(observed, entries))) / (repeatEntries.length - entries.length);
      for (const i of entries) predicted[i] -= trainingMean;
    }
  }
  return correlation(observed, predicted);
}

/**
 * Values whose intervals the better end must also reach, because cross-validation is pessimistic. Where a sample
 * happens to show no effect, each fold's is the opposite of its training set's. New people owe the training set
 * nothing, so a score worse than chance says no more against the model than one at chance.
 */
function getReferenceValues(name: MetricName, heldOut: HeldOut): number[] {
  if (name === "r") return [0, computeCentredCorrelation(heldOut)];
  if (name === "brier") return [computeChanceBrier(heldOut)];
  const chance: Metrics = { accuracy: 1 / heldOut.classes, balanced_accuracy: 1 / heldOut.classes, auc: 0.5, r2: 0 };
  return chance[name] === undefined ? [] : [chance[name]];
}

/** `value` is the metric's. Undefined where the entries come from one person. */
export function intervalOf(
  name: MetricName,
  value: number,
  heldOut: HeldOut,
  sampling: Sampling,
): Interval | undefined {
  const varianceFactor = Math.max(
    getVarianceFactor(name, heldOut, sampling),
    sampling.sharedTraining ? SHARED_TRAINING * computeFoldDesignEffect(name, heldOut, sampling.person) : 1,
  );
  const getInterval = heldOut.classes
    ? createClassificationInterval(name as ClassificationMetric, heldOut, sampling, varianceFactor)
    : createRegressionInterval(name as RegressionMetric, heldOut, sampling, varianceFactor);
  if (!getInterval) return undefined;
  const [lower, upper] = getInterval(value);
  const references = sampling.sharedTraining ? getReferenceValues(name, heldOut) : [];
  const limits = references.filter((other) => (higherIsBetter(name) ? other > value : other < value)).map(getInterval);
  if (higherIsBetter(name)) return [lower, Math.max(upper, ...limits.map(([, limit]) => limit))];
  return [Math.min(lower, ...limits.map(([limit]) => limit)), upper];
}

/** The interval of the gain in the leading metric `name` of `a` over `b`, which predict the same entries in the same order. Positive: `a` is better. */
export function computeGainInterval(
  name: MetricName,
  gain: number,
  a: HeldOut,
  b: HeldOut,
  sampling: Sampling,
): Interval {
  const computeInterval = a.classes ? computeAccuracyGainInterval : computeRmseGainInterval;
  return computeInterval(gain, a, b, sampling, getVarianceFactor(name, a, sampling));
}
