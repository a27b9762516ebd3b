import type { SavedSpread } from "../models/learner.ts";
import { type Features, wholeRow } from "../numeric/features.ts";
import { times } from "../numeric/matrix.ts";
import { dot, pick, where } from "../numeric/vector.ts";
import { joinFeatures } from "./combine/join.ts";
import { applyStack } from "./combine/stack.ts";
import type { Prediction } from "./estimator.ts";
import type { Recipe, SavedModel, SavedPredictor } from "./saved.ts";
import { readOut } from "./scores.ts";
import type { Source } from "./source.ts";
import type { Covariates } from "./steps/encoding.ts";
import { applyStep } from "./steps/step.ts";

export interface NewData {
  samples: number;
  source(name: string): Pick<Source, "features" | "testRows">;
  /** With a value for each sample. */
  covariates: Covariates;
}

/** Features for only those samples that have them. */
interface Made {
  features: Features;
  samples: Int32Array;
}

function make(recipe: Recipe, data: NewData): Made {
  if ("source" in recipe) {
    const { features, testRows } = data.source(recipe.source);
    const samples = where(data.samples, (sample) => testRows[sample] >= 0);
    const read: Features["read"] = (row, first, into) => features.read(testRows[samples[row]], first, into);
    return { samples, features: { rows: samples.length, columns: features.columns, read } };
  }
  if ("step" in recipe) {
    const { features, samples } = make(recipe.from, data);
    const covariates: Covariates = (name) => ({
      ...data.covariates(name),
      values: pick(data.covariates(name).values, samples),
    });
    return { samples, features: applyStep(recipe.step, features, covariates) };
  }
  const made = recipe.join.map((part) => make(part, data));
  const rowsBySample = made.map((part) => new Map(Array.from(part.samples, (sample, row) => [sample, row])));
  const samples = where(data.samples, (sample) => rowsBySample.some((rows) => rows.has(sample)));
  const parts = made.map(({ features }, k) => ({
    features,
    rows: samples.map((sample) => rowsBySample[k].get(sample) ?? -1),
  }));
  return { samples, features: joinFeatures(parts, recipe.factors) };
}

function squaredDistance(a: Float32Array, b: Float32Array): number {
  let total = 0;
  for (let j = 0; j < a.length; j++) total += (a[j] - b[j]) * (a[j] - b[j]);
  return total;
}

function spreadAt({ constant, slope, explained }: SavedSpread, basis: Iterable<number>, own: number): number {
  const extended = new Float64Array([...basis, 1]);
  return Math.sqrt(Math.max(1, constant + slope * own - dot(extended, times(explained, extended))));
}

function applyModel({ recipe, gaussian, outputs, readout }: SavedModel, data: NewData): Prediction {
  const { features, samples } = make(recipe, data);
  const values = new Float64Array(data.samples * outputs.length).fill(Number.NaN);
  const spread = values.map(() => 1);
  for (const [row, sample] of samples.entries()) {
    // A model that was trained on complete data has no imputation step, so NaN reaches the centred features. There 0 is
    // the value that the sample's site and confounds predict, which is what that step would have imputed.
    const x = wholeRow(features, row).map((value) => value || 0);
    const basis = gaussian ? gaussian.rows.map((z) => Math.exp(-gaussian.gamma * squaredDistance(x, z))) : x;
    for (const [k, { coefficients, bias, spread: saved }] of outputs.entries()) {
      const at = sample * outputs.length + k;
      values[at] = dot(coefficients, basis) + bias;
      if (saved) spread[at] = spreadAt(saved, basis, gaussian ? 1 : dot(x, x));
    }
  }
  return readOut({ values, spread }, readout);
}

export function applySaved(predictor: SavedPredictor, data: NewData): Prediction {
  if (predictor.kind === "model") return applyModel(predictor, data);
  const predictions = predictor.sources.map((model) => applyModel(model, data));
  return applyStack(predictor.stack, predictions, data.covariates);
}
