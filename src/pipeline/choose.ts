import { argmax, indices } from "../numeric/vector.ts";
import type { HeldOut } from "../stats/held-out.ts";
import { higherIsBetter, leadingMetric, metric, recall, selectHeldOut } from "../stats/metrics.ts";
import { countClasses } from "../stats/priors.ts";
import type { InnerFold, Prediction } from "./estimator.ts";
import { concatenate, predictedOf } from "./scores.ts";
import type { TuneMetric } from "./settings.ts";

/** Scores closer than this, relative to their size, are tied. */
const TIE = 1e-9;

/** The held-out samples of all inner folds in turn, which is the order of every inner prediction. */
export function innerEntries(folds: InnerFold[]): Pick<HeldOut, "sample" | "fold" | "repeat" | "observed"> {
  const observed = concatenate(folds.map(({ heldLabels }) => heldLabels));
  const [sample, fold, repeat] = [0, 0, 0].map(() => new Int32Array(observed.length));
  let at = 0;
  for (const [k, { held }] of folds.entries()) {
    sample.set(held, at);
    fold.fill(k, at, at + held.length);
    at += held.length;
  }
  return { sample, fold, repeat, observed };
}

/** Leaves out the entries that have no prediction. */
export function heldOutOf(entries: ReturnType<typeof innerEntries>, prediction: Prediction, classes: number): HeldOut {
  const predicted = predictedOf(prediction, classes);
  const { sample, fold, repeat, observed } = entries;
  const all = {
    classes,
    sample,
    fold,
    repeat,
    observed,
    predicted,
    score: prediction.score,
    probability: prediction.probability,
  };
  return predicted.includes(Number.NaN) ? selectHeldOut(all, (entry) => !Number.isNaN(predicted[entry])) : all;
}

/** How good each is, where higher is better. */
function merits(name: TuneMetric, trials: HeldOut[]): number[] {
  if (name === "range-sum") {
    const parts = (["rmse", "mae", "r"] as const).map((part) => {
      const values = merits(part, trials).map((value) => Math.max(value, part === "r" ? -1 : -Infinity));
      const [lowest, highest] = [Math.min(...values), Math.max(...values)];
      return values.map((value) => (value - lowest) / (highest - lowest || 1));
    });
    return trials.map((_, i) => parts[0][i] + parts[1][i] + parts[2][i]);
  }
  return trials
    .map((trial) => {
      if (name !== "minority_sensitivity") return metric(name, trial) * (higherIsBetter(name) ? 1 : -1);
      return recall(trial, argmax(countClasses(trial.observed, trial.classes).map((count, k) => k * TIE - count)));
    })
    .map((value) => (Number.isNaN(value) ? -Infinity : value));
}

/** The best by the first metric; ties go to the next metric, and at last to the earliest, which is the simplest. */
export function chooseBest(trials: HeldOut[], tuneOn?: TuneMetric[]): number {
  const { classes } = trials[0];
  let tied = [...indices(trials.length)];
  for (const name of tuneOn ?? (classes ? [leadingMetric(classes)] : (["rmse", "r"] as const))) {
    const values = merits(name, trials);
    const best = tied.reduce((most, i) => Math.max(most, values[i]), -Infinity);
    tied = tied.filter((i) => values[i] >= best - TIE * Math.abs(best));
  }
  return tied[0];
}
