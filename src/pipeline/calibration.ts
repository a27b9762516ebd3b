import { maximiseOnInterval } from "../numeric/maximise.ts";
import { dot, mean } from "../numeric/vector.ts";
import { outputsFor } from "./estimator.ts";
import { probabilityAt } from "./scores.ts";
import { areUnequal, classMeans } from "./threshold.ts";

/** In standard deviations. Above zero, so that probabilities still rise with the score. */
const LEAST_SEPARATION = 0.05;

/** What a sample's outputs share says nothing about its class. */
function withoutShared(scores: Float64Array, outputs: number): Float64Array {
  if (outputs === 1) return scores;
  return scores.map((score, at) => score - mean(scores.subarray(at - (at % outputs), at - (at % outputs) + outputs)));
}

/**
 * The slope that a discriminant on the scores alone gives: next to nothing where they do no better than chance. The
 * variance has floors, which keep the odds finite and rounding quiet.
 */
function discriminantSlope(scores: Float64Array, labels: Float64Array, classes: number): number {
  const outputs = outputsFor(classes);
  const means = classMeans(scores, labels, classes);
  const slopes = Array.from({ length: outputs }, (_, k) => {
    const own = classes === 2 ? 1 : k;
    const gap = means[own][k] - mean(means.filter((_, label) => label !== own).map((values) => values[k]));
    const deviations = labels
      .map((label, i) => scores[i * outputs + k] - means[label][k])
      .filter((value) => !Number.isNaN(value));
    const variance = dot(deviations, deviations) / deviations.length / (outputs === 1 ? 1 : 1 - 1 / outputs);
    return Math.max(gap, LEAST_SEPARATION * Math.sqrt(variance)) / (variance + (gap * gap) / 25 + 1e-18) || 0;
  });
  return mean(slopes);
}

/**
 * For scores whose zero is not midway between the classes, because it allows for their sizes: the slope of least
 * squared error in the probabilities. Its bounds keep the odds finite where the classes do not overlap.
 */
function fittedSlope(scores: Float64Array, labels: Float64Array, classes: number): number {
  const outputs = outputsFor(classes);
  const unit = Math.sqrt(mean(scores.filter((score) => !Number.isNaN(score)).map((score) => score * score))) || 1;
  const isMember = scores.map((_, at) =>
    Number(labels[Math.floor(at / outputs)] === (outputs === 1 ? 1 : at % outputs)),
  );
  const fit = (logSlope: number): number =>
    probabilityAt(new Array(outputs).fill(Math.exp(logSlope) / unit), scores).reduce(
      (total, probability, at) => total - ((probability - isMember[at]) ** 2 || 0),
      0,
    );
  return Math.exp(maximiseOnInterval(fit, -3, 2, 1)) / unit;
}

/**
 * For each output, the log odds that a unit of held-out score is worth. All get the same, so that the class with the
 * highest score is also the most probable.
 */
export function logOddsSlopes(heldOut: Float64Array, labels: Float64Array, classes: number, balance = true): number[] {
  const outputs = outputsFor(classes);
  const slopeOf = !balance && areUnequal(labels, classes) ? fittedSlope : discriminantSlope;
  return new Array(outputs).fill(slopeOf(withoutShared(heldOut, outputs), labels, classes));
}
