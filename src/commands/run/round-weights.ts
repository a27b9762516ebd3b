/**
 * A linear model's exact weight for a few-valued feature is a subset sum of one coefficient a subject, and the exact mean
 * is the subset's size, so the subjects' features can be decoded. Stochastic rounding removes the digits that this needs,
 * and its errors average out over many correlated features.
 */
import { createHash } from "node:crypto";
import { type Features, wholeRow } from "../../numeric/features.ts";
import type { SavedModel, SavedOutput } from "../../pipeline/saved.ts";
import { standardDeviation } from "../../stats/descriptive.ts";

/** The largest accepted root-mean-square change of the scores, in SDs of the scores. */
const MAX_SCORE_ERROR = 0.05;
/** The change is measured on at most this many rows. */
const MAX_ROW_COUNT = 16;

type Values = Float32Array | Float64Array;

/** Rounds without bias to 0 or ± the largest magnitude. The random numbers come from `key`, which is not saved. */
function roundStochastically(values: Values, key: Values[]): Float32Array {
  const generator = createHash("shake256", { outputLength: 2 * values.length });
  for (const part of key) generator.update(part);
  const bytes = generator.digest();
  let largest = 0;
  for (let j = 0; j < values.length; j++) largest = Math.max(largest, Math.abs(values[j]));
  // An exact extreme would be one feature's own subset sum.
  const level = Number((1.05 * largest).toPrecision(2));
  const rounded = new Float32Array(values.length);
  for (let j = 0; j < values.length; j++) {
    const uniform = (bytes[2 * j] + 256 * bytes[2 * j + 1] + 0.5) / 2 ** 16;
    if (uniform * level < Math.abs(values[j])) rounded[j] = Math.sign(values[j]) * level;
  }
  return rounded;
}

function computeScore(weights: Values, row: Float32Array, centre: Float32Array): number {
  let total = 0;
  for (let j = 0; j < row.length; j++) total += weights[j] * (row[j] - centre[j] || 0);
  return total;
}

function isAccurate(exact: SavedOutput[], rounded: SavedOutput[], centre: Float32Array, features: Features): boolean {
  const rowCount = Math.min(MAX_ROW_COUNT, features.rows);
  const [scores, errors] = [0, 0].map(() => exact.map(() => new Float64Array(rowCount)));
  for (let i = 0; i < rowCount; i++) {
    const row = wholeRow(features, Math.floor((i * features.rows) / rowCount));
    for (const k of exact.keys()) {
      scores[k][i] = computeScore(exact[k].coefficients, row, centre);
      errors[k][i] = computeScore(rounded[k].coefficients, row, centre) - scores[k][i];
    }
  }
  return scores.every(
    (own, k) => Math.hypot(...errors[k]) / Math.sqrt(rowCount) <= MAX_SCORE_ERROR * standardDeviation(own),
  );
}

/**
 * `model` with rounded weights and mean, where `features` are those of its source. Undefined if the scores would change
 * too much, or if the model saves any other statistic of each feature, which could be decoded in the same way.
 */
export function roundWeights(model: SavedModel, features: Features): SavedModel | undefined {
  const { recipe, gaussian, outputs } = model;
  if (gaussian || outputs.some(({ spread }) => spread) || !("step" in recipe && "source" in recipe.from))
    return undefined;
  if (recipe.step.kind !== "scale" || recipe.step.factors) return undefined;
  const exactCentre = recipe.step.centre;
  const centre = roundStochastically(exactCentre, [exactCentre, outputs[0].coefficients]);
  const rounded = outputs.map(({ coefficients: exact, bias }) => {
    const coefficients = roundStochastically(exact, [exact]);
    return { coefficients, bias: bias + computeScore(coefficients, centre, exactCentre) };
  });
  if (!isAccurate(outputs, rounded, exactCentre, features)) return undefined;
  return { ...model, recipe: { ...recipe, step: { kind: "scale", centre } }, outputs: rounded };
}
