import type { Learner } from "../models/learner.ts";
import { argmax, mean, sum } from "../numeric/vector.ts";
import { normalCdf } from "../stats/normal.ts";
import { outputsFor, type Prediction } from "./estimator.ts";

/** A learner's own scores, before any threshold, laid out as a Prediction's. */
export interface Scores {
  values: Float64Array;
  /** What each is divided by before the link. */
  spread?: Float64Array;
}

/** How scores become a prediction. */
export interface Readout {
  /** `softmax` is for a learner that models all classes at once. */
  link?: Learner["link"] | "softmax";
  /** One for each output, subtracted from its scores. */
  thresholds: number[];
  /** In place of the link: the log odds that a unit of each output's score is worth. */
  slopes?: number[];
}

export const logistic = (logOdds: number): number => 1 / (1 + Math.exp(-logOdds));

/** One array for each output → each sample's outputs side by side. */
export function interleave(outputs: Float64Array[]): Float64Array {
  if (outputs.length === 1) return outputs[0];
  const width = outputs.length;
  return new Float64Array(width * outputs[0].length).map((_, at) => outputs[at % width][Math.floor(at / width)]);
}

export function concatenate(parts: Float64Array[]): Float64Array {
  const whole = new Float64Array(parts.reduce((length, part) => length + part.length, 0));
  let at = 0;
  for (const part of parts) {
    whole.set(part, at);
    at += part.length;
  }
  return whole;
}

export function joinScores(parts: Scores[]): Scores {
  return {
    values: concatenate(parts.map(({ values }) => values)),
    spread: parts[0].spread && concatenate(parts.map(({ spread }) => spread as Float64Array)),
  };
}

/** The samples at these positions. A position of −1 gives NaN. */
export function pickScores({ values, spread }: Scores, positions: ArrayLike<number>, outputs: number): Scores {
  const pick = (all: Float64Array): Float64Array => {
    const picked = new Float64Array(positions.length * outputs);
    for (let i = 0, at = 0; i < positions.length; i++) {
      for (let k = 0; k < outputs; k++) picked[at++] = positions[i] < 0 ? Number.NaN : all[positions[i] * outputs + k];
    }
    return picked;
  };
  return { values: pick(values), spread: spread && pick(spread) };
}

/** Makes each sample's values sum to 1, in place. */
export function normalise(values: Float64Array, outputs: number): Float64Array {
  for (let at = 0; outputs > 1 && at < values.length; at += outputs) {
    const own = values.subarray(at, at + outputs);
    const total = sum(own);
    for (let k = 0; k < outputs; k++) own[k] = total === 0 ? 1 / outputs : own[k] / total;
  }
  return values;
}

/** One for all of a sample's outputs, so that the class with the highest score is also the most probable. */
function sharedSpread(spread: Float64Array, at: number, outputs: number): number {
  const first = at - (at % outputs);
  return outputs === 1 ? spread[at] : mean(spread.subarray(first, first + outputs));
}

export function readOut({ values, spread }: Scores, { link, thresholds, slopes }: Readout): Prediction {
  const outputs = thresholds.length;
  const score = new Float64Array(values.length);
  for (let i = 0; i < score.length; i++) score[i] = values[i] - thresholds[i % outputs];
  if (!link) return { score };
  const probability = new Float64Array(score.length);
  for (let i = 0; i < score.length; i++) {
    const slope = slopes?.[i % outputs] ?? 1;
    if (slopes && outputs === 1) probability[i] = logistic(slope * score[i]);
    else if (slopes || link === "softmax") {
      const first = i - (i % outputs);
      probability[i] = Math.exp(slope * (score[i] - Math.max(...score.subarray(first, first + outputs))));
    } else
      probability[i] = (link === "probit" ? normalCdf : logistic)(
        score[i] / (spread ? sharedSpread(spread, i, outputs) : 1),
      );
  }
  return { score, probability: normalise(probability, outputs) };
}

export const probabilityAt = (slopes: number[], score: Float64Array): Float64Array =>
  readOut({ values: score }, { link: "logit", thresholds: slopes.map(() => 0), slopes }).probability as Float64Array;

/** A score this near the boundary is on it, whichever way rounding has left it. */
const ROUNDING = 1e-12;

/** Each sample's class, or its value; NaN where it has no score. */
export function predictedOf({ score }: Prediction, classes: number): Float64Array {
  if (!classes) return score;
  const outputs = outputsFor(classes);
  const predicted = new Float64Array(score.length / outputs);
  for (let i = 0; i < predicted.length; i++) {
    if (Number.isNaN(score[i * outputs])) predicted[i] = Number.NaN;
    else if (outputs === 1) predicted[i] = Number(score[i] > ROUNDING);
    else predicted[i] = argmax(score.subarray(i * outputs, (i + 1) * outputs));
  }
  return predicted;
}
