import { mean } from "../numeric/vector.ts";
import { countClasses } from "../stats/priors.ts";
import { outputsFor } from "./estimator.ts";

/** Groups that differ by no more than this ratio are treated as equal, which spares their inner folds. */
const EQUAL_ENOUGH = 1.1;

/** Absorbs the rounding error in sums of row weights. */
const ROUNDING = 1e-9;

export function areUnequal(labels: Float64Array, classes: number, rowWeights?: Float64Array): boolean {
  const counts = countClasses(labels, classes);
  for (let i = 0; rowWeights && i < labels.length; i++) counts[labels[i]] -= 1 - rowWeights[i];
  return classes > 0 && Math.max(...counts) > EQUAL_ENOUGH * Math.min(...counts) + ROUNDING;
}

/** means[class][output], over the samples that have scores. NaN for a class without any. */
export function classMeans(scores: Float64Array, labels: Float64Array, classes: number): number[][] {
  const outputs = outputsFor(classes);
  const sums = Array.from({ length: classes }, () => new Array<number>(outputs).fill(0));
  const counts = new Array<number>(classes).fill(0);
  for (let i = 0; i < labels.length; i++) {
    if (Number.isNaN(scores[i * outputs])) continue;
    counts[labels[i]]++;
    for (let k = 0; k < outputs; k++) sums[labels[i]][k] += scores[i * outputs + k];
  }
  return sums.map((own, label) => own.map((sum) => sum / counts[label]));
}

/**
 * The midpoint of the two classes' mean held-out scores. With more classes, the offsets that come closest, in least
 * squares, to putting each pair's boundary at its midpoint. Zero if a class is absent.
 */
export function midpointThresholds(scores: Float64Array, labels: Float64Array, classes: number): number[] {
  const means = classMeans(scores, labels, classes);
  const midpoint = (k: number, j: number): number => (means[k][k] - means[k][j] + means[j][k] - means[j][j]) / 2;
  const thresholds =
    classes === 2 ? [(means[0][0] + means[1][0]) / 2] : means.map((_, k) => mean(means.map((_, j) => midpoint(k, j))));
  return thresholds.map((threshold) => threshold || 0);
}
