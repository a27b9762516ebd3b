import type { ModelSettings, Tunable } from "../models/settings.ts";

export type Scale = "centre" | "z-score" | "min-max";

/** A count, or a share such as `20%`. */
export type Amount = number | `${number}%`;

export type SelectMethod = "t-test" | "f-test" | "mean-difference" | "correlation" | "rfe" | "stepwise" | "clusters";

/** One step of the `select` key. */
export interface SelectSettings {
  method: SelectMethod;
  keep?: Tunable<Amount>;
  /** A cut on the absolute statistic (for `stepwise`, F to enter). `search` tunes it from coarse to fine. */
  threshold?: Tunable<number> | "search";
  /** A cut on the two-sided, uncorrected p. */
  p?: Tunable<number>;
  /** For `rfe`: how many features each round drops. In a list, the last amount serves all later rounds. */
  step?: Amount | Amount[];
  /** For `rfe`: the fewest features to try. */
  floor?: number;
  /** For `clusters`: the fewest voxels in a cluster, or `corrected` for a family-wise extent threshold. */
  extent?: number | "corrected";
  /** For `clusters`: the voxel-wise effect that forms them. `main` and `interaction` treat joined images as conditions. */
  effect?: "target" | "main" | "interaction";
  /** For `clusters`: each becomes one feature, its mean (the default), or keeps its voxels. */
  summary?: "mean" | "voxels";
}

export interface HarmoniseSettings {
  by: string;
  preserve?: string[];
  new_site?: "pooled" | "adapt";
}

/** How a continuous confound acts on the features. */
export type ConfoundModel = "spline" | "linear";

/** How one source is modelled, with every default filled in. */
export interface PipelineSettings {
  /** Values further than so many standard deviations from their training mean are brought back to that limit. With `auto`, each training set decides. */
  cap?: number | "auto";
  scale: Scale;
  select: SelectSettings[];
  model: ModelSettings;
  confounds: string[];
  /** Present where the source has confounds or preserved columns. Absent means linear. */
  confound_model?: ConfoundModel;
  harmonise?: HarmoniseSettings;
}

export type CombineMethod = "tree" | "mean" | "logistic" | "kernel-sum" | "mkl";

/** Whether it fits one model to all sources. The other methods read the sources' own predictions. */
export const joinsKernels = (method?: CombineMethod): boolean => method === "kernel-sum" || method === "mkl";

export interface CombineSettings {
  method: CombineMethod;
  sources: string[];
  /** Columns of the samples table that enter a `tree` or `logistic` combiner directly. */
  columns: string[];
  protocol: "nested" | "published";
}

/** `range-sum` adds RMSE, MAE and −r, each scaled by its range over the settings tried. */
export type TuneMetric =
  | "balanced_accuracy"
  | "accuracy"
  | "sensitivity"
  | "specificity"
  | "minority_sensitivity"
  | "auc"
  | "brier"
  | "rmse"
  | "mae"
  | "r"
  | "r2"
  | "range-sum";

export type Splitting = { leave_out: string } | { folds: number; repeats: number };

export type ValidationSettings = Splitting & {
  inner?: Splitting;
  tune_on?: TuneMetric[];
  permute_within?: string;
  /** People who share a value of any of these columns stay together. */
  group_by?: string[] | false;
  /** The column of blocks whose samples keep one label together. Absent, they follow from the order of the rows. */
  block_by?: string | false;
};

/** The columns of the samples table that a pipeline reads: its confounds, its site and the columns that ComBat preserves. */
export function listCovariateNames({ confounds, harmonise }: PipelineSettings): string[] {
  return [...confounds, ...(harmonise ? [harmonise.by, ...(harmonise.preserve ?? [])] : [])];
}
