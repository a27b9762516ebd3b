/** Fitted models as plain data that can score new people. The model file stores exactly these shapes. */
import type { SavedSpread } from "../models/learner.ts";
import type { Stack } from "./combine/stack.ts";
import type { Readout } from "./scores.ts";
import type { Step } from "./steps/step.ts";

/** How features are made from the sources. */
export type Recipe = { source: string } | { step: Step; from: Recipe } | { join: Recipe[]; factors: number[] };

export interface SavedOutput {
  /** One for each feature or, with `gaussian`, for each of its rows. */
  coefficients: Float32Array | Float64Array;
  bias: number;
  spread?: SavedSpread;
}

export interface SavedModel {
  kind: "model";
  /** Ends with centring on the training mean. */
  recipe: Recipe;
  /** A Gaussian kernel cannot do without the features of its support rows, which are people's data. */
  gaussian?: { gamma: number; rows: Float32Array[] };
  outputs: SavedOutput[];
  readout: Readout;
}

export interface SavedStack {
  kind: "stack";
  sources: SavedModel[];
  stack: Stack;
}

export type SavedPredictor = SavedModel | SavedStack;
