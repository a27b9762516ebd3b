import type { ModelSettings } from "../../models/settings.ts";
import type { Grouping } from "../dependent-rows.ts";
import type { Fit, Prediction, Training } from "../estimator.ts";
import type { Allowance, Input } from "../input.ts";
import type { Goal, ModelFit } from "../model-estimator.ts";
import type { CombineSettings } from "../settings.ts";
import type { Covariates } from "../steps/encoding.ts";
import type { Stack } from "./stack.ts";

export interface CombinerContext extends Goal {
  settings: CombineSettings;
  /** In the order of `settings.sources`, each with its row for every sample. */
  sources: { input: Input; testRows: Int32Array }[];
  model: ModelSettings;
  /** With a value for each sample. */
  covariates: Covariates;
  grouping: Grouping;
  allowance: Allowance;
}

/** The sources' held-out predictions for some samples, on which a second level learns. */
export interface Evidence {
  samples: Int32Array;
  labels: Float64Array;
  predictions: Prediction[];
}

export interface CombinedFit extends Omit<Fit, "predict"> {
  /** `predictions` are the combined sources' own, for the same samples. `scoresOnly` says that no probability is read. */
  predictFrom(predictions: Prediction[], samples: Int32Array, scoresOnly?: boolean): Prediction;
  /** Each input's share, summing to 1. */
  contributions(): Record<string, number>;
  /** A stacked model's second level, and what it learnt from. */
  stacked?: { stack: Stack; evidence: Evidence };
  /** A kernel combination's one model. */
  joint?: ModelFit;
}

/** `fits` are the sources' own, on the same training samples. `evidence` makes their held-out predictions. */
export type Combine = (training: Training, fits: ModelFit[], evidence: () => Evidence) => CombinedFit;

export type Combiner = (context: CombinerContext) => Combine;
