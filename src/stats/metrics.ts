import { dot, mean, pick, pickIndices, where } from "../numeric/vector.ts";
import { placementsOf } from "./auc.ts";
import type { HeldOut, MetricName, Metrics } from "./held-out.ts";
import { computeEntryWeights } from "./priors.ts";
import { regressionFormulas } from "./regression-metrics.ts";

function accuracy({ observed, predicted }: HeldOut): number {
  let correct = 0;
  for (let i = 0; i < observed.length; i++) if (observed[i] === predicted[i]) correct++;
  return correct / observed.length;
}

/** The share of one class that is predicted as that class. */
export function recall({ observed, predicted }: HeldOut, label: number): number {
  let members = 0;
  let correct = 0;
  for (let i = 0; i < observed.length; i++) {
    if (observed[i] !== label) continue;
    members++;
    if (predicted[i] === label) correct++;
  }
  return correct / members;
}

function balancedAccuracy(heldOut: HeldOut): number {
  let total = 0;
  let present = 0;
  for (let label = 0; label < heldOut.classes; label++) {
    const share = recall(heldOut, label);
    if (Number.isNaN(share)) continue;
    total += share;
    present++;
  }
  return total / present;
}

/** Of two classes, the squared error of the positive one's probability; of more, the sum over classes (Brier 1950). */
export function brierLoss({ classes, observed, probability }: HeldOut, entry: number): number {
  if (!probability) return Number.NaN;
  if (classes === 2) return (probability[entry] - observed[entry]) ** 2;
  let total = 0;
  for (let k = 0; k < classes; k++) total += (probability[entry * classes + k] - Number(observed[entry] === k)) ** 2;
  return total;
}

function brier(heldOut: HeldOut): number {
  const losses = heldOut.observed.map((_, i) => brierLoss(heldOut, i));
  return losses.length ? dot(computeEntryWeights(heldOut), losses) : Number.NaN;
}

const formulas: Record<MetricName, (heldOut: HeldOut) => number> = {
  accuracy,
  balanced_accuracy: balancedAccuracy,
  sensitivity: (heldOut) => recall(heldOut, 1),
  specificity: (heldOut) => recall(heldOut, 0),
  auc: (heldOut) => mean(placementsOf(heldOut).map(({ auc }) => auc)),
  brier,
  ...regressionFormulas,
};

function metricNames(classes: number): MetricName[] {
  if (classes === 0) return ["r2", "r", "rmse", "mae"];
  if (classes > 2) return ["accuracy", "balanced_accuracy", "auc", "brier"];
  return ["accuracy", "balanced_accuracy", "sensitivity", "specificity", "auc", "brier"];
}

/** Over all entries. NaN where they do not define it, such as `r` of constant predictions. */
export function metric(name: MetricName, heldOut: HeldOut): number {
  return formulas[name](heldOut);
}

/** Every metric that the entries define. Within one class nothing is balanced: a constant guess could score 100%. */
export function metrics(heldOut: HeldOut): Metrics {
  const isOneClass = new Set(heldOut.observed).size < 2;
  const all = metricNames(heldOut.classes)
    .filter((name) => name !== "balanced_accuracy" || !isOneClass)
    .map((name) => [name, metric(name, heldOut)] as const);
  return Object.fromEntries(all.filter(([, value]) => !Number.isNaN(value)));
}

export function higherIsBetter(name: MetricName): boolean {
  return name !== "brier" && name !== "rmse" && name !== "mae";
}

/** The metric that a p-value belongs to. `classes` is 0 for regression. */
export function leadingMetric(classes: number): "balanced_accuracy" | "rmse" {
  return classes === 0 ? "rmse" : "balanced_accuracy";
}

export function selectHeldOut(heldOut: HeldOut, keep: (entry: number) => boolean): HeldOut {
  return pickHeldOut(heldOut, where(heldOut.sample.length, keep));
}

export function pickHeldOut(heldOut: HeldOut, kept: ArrayLike<number>): HeldOut {
  const { classes, probability, priors, subject } = heldOut;
  const width = classes > 2 ? classes : 1;
  const cells = new Int32Array(kept.length * width).map((_, i) => kept[Math.floor(i / width)] * width + (i % width));
  return {
    classes,
    sample: pickIndices(heldOut.sample, kept),
    repeat: pickIndices(heldOut.repeat, kept),
    fold: pickIndices(heldOut.fold, kept),
    observed: pick(heldOut.observed, kept),
    predicted: pick(heldOut.predicted, kept),
    score: pick(heldOut.score, cells),
    ...(probability && { probability: pick(probability, cells) }),
    ...(priors && { priors }),
    ...(subject && { subject: pick(subject, kept) }),
  };
}
