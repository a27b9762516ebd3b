/** Each entry's first-order share of a metric's sampling error (Efron & Tibshirani 1993). Shares sum to 0. */
import { groupIndices, mean, pick } from "../numeric/vector.ts";
import { placementsOf } from "./auc.ts";
import type { ClassificationMetric, HeldOut } from "./held-out.ts";
import { brierLoss } from "./metrics.ts";
import { computeEntryWeights } from "./priors.ts";

export interface Influence {
  shares: Float64Array;
  /** Each metric is a weighted mean of bounded outcomes. The weights sum to 1. */
  weights: Float64Array;
}

function ofMean(values: Float64Array): Float64Array {
  const centre = mean(values);
  return values.map((value) => (value - centre) / values.length);
}

/** Of the mean, over those of the classes that are present, of the share that is predicted rightly. */
function ofRecall({ observed, predicted }: HeldOut, counts: (label: number) => boolean): Influence {
  const [shares, weights] = [new Float64Array(observed.length), new Float64Array(observed.length)];
  const classes = [...groupIndices(observed.length, (i) => observed[i])].filter(([label]) => counts(label));
  for (const [label, members] of classes) {
    const own = ofMean(Float64Array.from(members, (i) => Number(predicted[i] === label)));
    for (const [k, i] of members.entries()) {
      shares[i] = own[k] / classes.length;
      weights[i] = 1 / members.length / classes.length;
    }
  }
  return { shares, weights };
}

function ofAuc(heldOut: HeldOut, person: Float64Array): Influence {
  const [shares, weights] = [new Float64Array(person.length), new Float64Array(person.length)];
  const all = placementsOf(heldOut);
  for (const { group, pairs, wins, totalPairs, auc } of all) {
    for (const members of groupIndices(person.length, (i) => group[i]).values()) {
      // Both ends of a pair answer for it. That matters in a fold of one person, whose variance it would count four
      // times, and in a fold of two, twice.
      const once = Math.sqrt(Math.min(1, new Set(members.map((i) => person[i])).size / 4));
      for (const i of members) {
        shares[i] += (once * (wins[i] - auc * pairs[i])) / totalPairs / all.length;
        weights[i] += pairs[i] / (2 * totalPairs) / all.length;
      }
    }
  }
  return { shares, weights };
}

const evenly = (values: Float64Array): Influence => ({
  shares: ofMean(values),
  weights: values.map(() => 1 / values.length),
});

/** With `priors` the class weights are fixed, so each loss varies about the mean of its own class. */
function computeBrierInfluence(heldOut: HeldOut): Influence {
  const { observed, priors } = heldOut;
  const [losses, weights] = [observed.map((_, i) => brierLoss(heldOut, i)), computeEntryWeights(heldOut)];
  const shares = new Float64Array(observed.length);
  for (const members of groupIndices(observed.length, (i) => (priors ? observed[i] : 0)).values()) {
    const meanLoss = mean(pick(losses, members));
    for (const i of members) shares[i] = weights[i] * (losses[i] - meanLoss);
  }
  return { shares, weights };
}

/** `person` says who each entry comes from. */
export const influences: Record<ClassificationMetric, (heldOut: HeldOut, person: Float64Array) => Influence> = {
  accuracy: ({ observed, predicted }) => evenly(observed.map((y, i) => Number(y === predicted[i]))),
  balanced_accuracy: (heldOut) => ofRecall(heldOut, () => true),
  sensitivity: (heldOut) => ofRecall(heldOut, (label) => label === 1),
  specificity: (heldOut) => ofRecall(heldOut, (label) => label === 0),
  auc: ofAuc,
  brier: computeBrierInfluence,
};
