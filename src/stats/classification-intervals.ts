/** 95% intervals of the classification metrics, from each subject's summed influence. */
import { dot, sum } from "../numeric/vector.ts";
import { tQuantile } from "./distributions.ts";
import type { ClassificationMetric, HeldOut, Interval, Sampling } from "./held-out.ts";
import { type Influence, influences } from "./influence.ts";

/** The influence of each subject that has any weight in the metric. */
function sumBySubject({ shares, weights }: Influence, person: Float64Array): { shares: number[]; weights: number[] } {
  const [subjectShares, subjectWeights] = [shares, weights].map((values) => {
    const totals = new Map<number, number>();
    for (const [i, value] of values.entries()) {
      if (weights[i] > 0) totals.set(person[i], (totals.get(person[i]) ?? 0) + value);
    }
    return [...totals.values()];
  });
  return { shares: subjectShares, weights: subjectWeights };
}

/** The squared half-width for each unit of summed squared shares. */
function computeMultiplier(subjectCount: number, varianceFactor: number): number {
  const df = Math.max(1, subjectCount - 1);
  return ((tQuantile(0.975, df) ** 2 * subjectCount) / df) * varianceFactor;
}

/**
 * The mean subject weight, with each subject counted by its contribution to the variance. It is 1 / n for equal
 * weights, and otherwise near the weight of a subject in a rare class or with many rows.
 */
function computeDominantWeight(weights: number[]): number {
  return sum(weights.map((weight) => weight ** 3)) / dot(weights, weights);
}

/** Wilson's (1927) interval for a share p, where `spread` is z² / n. */
export function wilson(p: number, spread: number): Interval {
  const half = Math.sqrt(spread * (p * (1 - p) + spread / 4));
  const end = (sign: number): number => (p + spread / 2 + sign * half) / (1 + spread);
  return [Math.max(0, Math.min(p, end(-1))), Math.min(1, Math.max(p, end(1)))];
}

/**
 * Wilson's interval at the effective sample size (Kish 1965). One more person, wholly wrong or wholly right, is
 * counted in both terms of the design effect, so that where nobody differs it is that of one trial a person.
 */
function shareInterval(p: number, squares: number, weights: number[], reachOf: number, doubt = 1): Interval {
  const weight = computeDominantWeight(weights);
  return wilson(p, (reachOf * (squares + doubt * weight ** 2)) / (p * (1 - p) + doubt * weight));
}

/** Returns the interval around a value of the metric, or undefined where it rests on one subject. */
export function createClassificationInterval(
  name: ClassificationMetric,
  heldOut: HeldOut,
  { person, sharedTraining }: Sampling,
  varianceFactor: number,
): ((value: number) => Interval) | undefined {
  const { shares, weights } = sumBySubject(influences[name](heldOut, person), person);
  if (shares.length < 2) return undefined;
  const [squares, multiplier] = [dot(shares, shares), computeMultiplier(shares.length, varianceFactor)];
  if (name !== "brier") return (value) => shareInterval(value, squares, weights, multiplier);
  const maxLoss = heldOut.classes > 2 ? 2 : 1;
  const maxDeviation = shares.reduce((max, share, i) => Math.max(max, share / weights[i]), 0) / maxLoss;
  return (value) => {
    // A wholly wrong probability is rare, so the extra person counts in full only while little loss has been seen, and
    // otherwise like the worst subject. Under cross-validation they always count: a sample that shows no effect puts
    // every probability near a half, where losses hardly differ, though another sample would not.
    const extra = sharedTraining ? 1 : Math.max(maxDeviation ** 2, 1 / (1 + shares.length * value));
    const [lower, upper] = shareInterval(value / maxLoss, squares / maxLoss ** 2, weights, multiplier, extra);
    return [maxLoss * lower, maxLoss * upper];
  };
}

/** The interval of `gain`, the balanced accuracy of `a` minus that of `b`, which predict the same entries in the same order. */
export function computeAccuracyGainInterval(
  gain: number,
  a: HeldOut,
  b: HeldOut,
  { person }: Sampling,
  varianceFactor: number,
): Interval {
  const [first, second] = [a, b].map((heldOut) => influences.balanced_accuracy(heldOut, person));
  const differences = first.shares.map((share, i) => share - second.shares[i]);
  const { shares, weights } = sumBySubject({ shares: differences, weights: first.weights }, person);
  // As for one share: two models that never disagreed might on the next person.
  const variance = dot(shares, shares) + dot(weights, weights) ** 2;
  const halfWidth = Math.sqrt(computeMultiplier(shares.length, varianceFactor) * variance);
  return [Math.max(-1, gain - halfWidth), Math.min(1, gain + halfWidth)];
}
