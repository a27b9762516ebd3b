/** Class priors: the class proportions that probabilities assume, and those at which they are scored. */
import type { HeldOut } from "./held-out.ts";

export interface PriorSettings {
  /** The proportion of each class that the model's probabilities assume. */
  assumedPriors: number[];
  /** The proportion of positives that the study states. Two classes only. */
  prevalence?: number;
}

export const createUniformPriors = (classCount: number): number[] => new Array(classCount).fill(1 / classCount);

export function countClasses(labels: Float64Array, classCount: number): number[] {
  const counts = new Array<number>(classCount).fill(0);
  if (classCount) for (let i = 0; i < labels.length; i++) counts[labels[i]]++;
  return counts;
}

/** Uniform, unless `balance` is false: then the class proportions of the training `labels`. */
export function getAssumedPriors(labels: Float64Array, classCount: number, balance = true): number[] {
  if (balance) return createUniformPriors(classCount);
  return countClasses(labels, classCount).map((count) => count / labels.length);
}

/** By Bayes' rule: a probability that assumes the share `from` of positives, where the share is `to` (Saerens et al. 2002). */
export function adjustToPrevalence(probability: number, from: number, to: number): number {
  const positive = (probability * to) / from;
  return positive / (positive + ((1 - probability) * (1 - to)) / (1 - from));
}

/** Sets `priors`. With a `prevalence`, the probabilities are adjusted to it and it replaces `assumedPriors`. */
export function applyPriors(heldOut: HeldOut, { assumedPriors, prevalence }: PriorSettings): HeldOut {
  if (!heldOut.probability) return heldOut;
  if (prevalence === undefined || heldOut.classes !== 2) return { ...heldOut, priors: assumedPriors };
  const probability = heldOut.probability.map((value) => adjustToPrevalence(value, assumedPriors[1], prevalence));
  return { ...heldOut, probability, priors: [1 - prevalence, prevalence] };
}

/** The total weight of each class in the Brier score: its prior, renormalised over the classes that have entries. */
export function computeClassWeights({ classes, observed, priors }: HeldOut): number[] {
  const weights = countClasses(observed, classes).map((count, label) => count && (priors?.[label] ?? count));
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => weight / total);
}

/** The weight of each entry in the Brier score. The weights sum to 1. */
export function computeEntryWeights(heldOut: HeldOut): Float64Array {
  const [classWeights, counts] = [computeClassWeights(heldOut), countClasses(heldOut.observed, heldOut.classes)];
  return heldOut.observed.map((label) => classWeights[label] / counts[label]);
}
