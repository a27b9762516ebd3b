/** The shape of `results.json`, and of what the report shows beside it. */
import type { Volume } from "../image/types.ts";
import type { ModelSettings, Task } from "../models/settings.ts";
import type { Choices } from "../pipeline/estimator.ts";
import type { Procedure } from "../pipeline/fit-record.ts";
import type { CombineSettings, PipelineSettings, ValidationSettings } from "../pipeline/settings.ts";
import type { Interval, Intervals, Metrics } from "../stats/held-out.ts";

export const RESULTS_FORMAT = 2;

/** What every command records about how it was run. */
export interface Provenance {
  format: number;
  versions: { brainfold: string; node: string };
  /** The study as it was understood, with every default filled in. */
  study: Record<string, unknown>;
  seed: number;
  /** For each input file, by its path relative to the study file: `algorithm:hex`. */
  checksums: Record<string, string>;
  /** What was decided or left out on the user's behalf, in sentences. */
  notes: string[];
}

export interface Results extends Provenance {
  /** `external` is a saved model applied to new people. */
  kind: "cross-validation" | "external";
  /** Set where `predict` was given only samples of the study that trained the model. Its figures are then optimistic. */
  same_sample?: true;
  /** `observed` until the permutations are done. */
  status: "observed" | "complete";
  task: Task;
  target: string;
  design: DesignSummary;
  sources: Record<string, SourceSummary>;
  /** By source name, or `combined`. Under `classes: pairwise`, `<name>_<class>-vs-<class>`. */
  models: Record<string, ModelResult>;
  combine?: CombineSummary;
  /** For an external validation: the release that trained the model, and the size of its study. */
  trained_on?: Pick<DesignSummary, "samples" | "people" | "classes"> & { brainfold: string };
  /** How well the sites and confounds alone predict the target, on the same folds and samples as the models. */
  confounds_alone?: Evaluation & { columns: string[] };
  /** The same under `classes: pairwise`, by `<class>-vs-<class>`. */
  confounds_alone_by_pair?: Record<string, Evaluation & { columns: string[] }>;
  /** The target's Shapiro–Wilk test, for regression. */
  target_normality?: { w: number; p_value: number };
  quality?: Quality;
}

export interface CombineSummary extends CombineSettings {
  /** For `kernel-sum` and `mkl`: what is fitted on the combined kernel. */
  model?: ModelSettings;
}

export interface DesignSummary {
  samples: number;
  people: number;
  /** Further samples, which were left out because a confound is missing. */
  incomplete_samples?: number;
  /** Samples in each class. */
  classes?: Record<string, number>;
  /** Absent for an external validation. */
  validation?: ValidationSettings;
  folds: number;
  repeats: number;
  train_on?: string;
  /** Set where `train_on` leaves samples of another kind to transfer to: each kind in words, such as "task = social". */
  domains?: { training: string; transfer: string };
  /** What the intervals treat as independent: the name of a column or grouping, and how many such units there are. */
  sampling_unit?: { name: string; count: number };
  /** Set where some people have samples with different values of the target. */
  within_people?: true;
  /** Set where at least half of the people do, which makes it a within-person design. */
  within_most_people?: true;
  /** Set where `leave_out` puts some people on both sides of a split. */
  splits_people?: true;
  /** What the permutations exchange, in words: "labels were shuffled within each pair". */
  permutation_scheme: string;
  smallest_p: number;
}

export interface SourceSummary {
  kind: "image" | "table";
  features: number;
  /** Samples that have this source. */
  samples: number;
  imputed_values: number;
  smooth?: number;
  settings: PipelineSettings;
}

export interface Evaluation {
  /** Samples that were predicted. */
  samples: number;
  metrics: Metrics;
  /** 95%, over `design.sampling_unit`. */
  intervals: Intervals;
  /** Set where too few rows have a row of another class in their fold, so that the AUC is pooled over folds and biased low. */
  auc_pooled?: boolean;
  /** Two classes: the proportion of positives to which `brier` is weighted. 0 or 1 where the rows are of one class. */
  brier_prevalence?: number;
}

/** One model's results on one set of samples. */
export interface TestedEvaluation extends Evaluation {
  /** Of `balanced_accuracy` or `rmse`. Null without permutations, or where these samples share one target value. */
  p_value: number | null;
  /** Corrected by the minimum p across sources, where there are several. */
  p_value_familywise?: number;
  permutations?: {
    count: number;
    stopped_early: boolean;
    null_distribution: number[];
    /** Set where a transfer's larger p-value, and this null, came from the real predictions against the permuted labels. */
    fixed_predictions?: true;
  };
  /** Observed classes by predicted classes, averaged over repeats. */
  confusion?: number[][];
  /** For comparison with older papers only: cross-validated predictions are not independent. */
  chi_square?: { statistic: number; p_value: number };
  roc?: Roc;
  calibration?: { predicted: number; observed: number; count: number }[];
  /** Column, then value. A column that separates the domains of `train_on` is listed once, at the top level, in full. */
  by?: Record<string, Record<string, Evaluation>>;
}

export interface ModelResult extends TestedEvaluation {
  /** The source that it models. Absent for a combined model. */
  source?: string;
  /** Of two classes, the second is the positive one. */
  classes?: string[];
  /** Set where `train_on` leaves samples to transfer to. Every figure but `relations` then describes those alone. */
  evaluated_on?: "transfer";
  /** With `evaluated_on`: the held-out samples of the kind that trains, tested on the same permutations. */
  training_domain?: TestedEvaluation;
  /** Set where sites or confounds are removed from the model's sources. */
  adjustment?: Adjustment;
  relations?: RelationResult[];
  /** What each training fold chose: tuned values, hyperparameters, the threshold. */
  folds?: { repeat: number; fold: number; choices: Choices }[];
  /** What the model that was trained on everyone chose. */
  final?: Choices;
  /** What the fits did: how the penalty was chosen, and which optional steps ran. */
  procedure?: Procedure;
  /** Set under `combine.protocol: published`, whose stacking leaks. */
  optimistic?: boolean;
  combination?: Combination;
}

/** Two models on the samples that both predicted. */
export interface PairedDifference {
  /** In `balanced_accuracy` or `rmse`, signed so that it is positive where `score` is better than `reference_score`. */
  difference: number;
  interval: Interval;
  samples?: number;
  score?: number;
  reference_score?: number;
}

export interface Adjustment {
  /** The `harmonise.by` and `confounds` columns. */
  columns: string[];
  /** The adjusted R² of the target on those columns in the whole sample, from 0 to 1. Not cross-validated. */
  variance_explained?: number;
  /** The same model without `harmonise` and `confounds`, on the same folds. It has no permutation test. */
  unadjusted: Evaluation;
  /** The unadjusted model against the adjusted one: positive where adjustment lowers the performance. */
  drop?: PairedDifference;
}

/** The combined model against the single source that each training fold found best. */
export interface Gain extends PairedDifference {
  best_source_share: Record<string, number>;
  /** The held-out performance of that fold-wise choice. */
  baseline?: Evaluation;
  /** The combined model against each single source. */
  by_source?: Record<string, PairedDifference>;
  /** `helped` only if `interval` and every interval of `by_source` lie above 0. */
  conclusion?: "helped" | "harmed" | "inconclusive";
  published_p_value?: number;
}

export interface Roc {
  false_positive_rate: number[];
  true_positive_rate: number[];
}

export interface Combination {
  /** Each input's share, summing to 1: Gini importance, absolute coefficient or kernel weight. */
  contributions: Record<string, number>;
  gain: Gain;
  /** The tree grown on everyone, in depth-first order. */
  tree?: TreeNodeResult[];
}

export interface TreeNodeResult {
  samples: number;
  /** Samples in each class. */
  counts: number[];
  predicted: string;
  /** Absent in a leaf. Values at or below the threshold go left. */
  split?: { input: string; is_source: boolean; threshold: number; left: number; right: number; map?: string };
}

export interface RelationResult {
  column: string;
  /** The rows that were used, in words. */
  where?: string;
  by?: { column: string; value: string };
  /** What was compared, such as "probability of the true class". */
  measure: string;
  people: number;
  alternative: "two-sided" | "greater" | "less";
  test: "difference" | "correlation";
  groups?: { name: string; people: number; mean: number; sd: number }[];
  /** The target, sites and confounds that vary among these people. All statistics but `groups` are adjusted for them. */
  adjusted_for?: string[];
  /** The robust t of the second group minus the first, Wald's F with more groups, or the partial correlation. */
  statistic: number;
  /** For a correlation: the robust t of the slope, which is what the p-value tests. */
  t?: number;
  /** The second group minus the first, or the slope on the column, in the measure's units. */
  effect?: number;
  /** The 95% interval of `effect`. */
  interval?: Interval;
  /** Null where the test has to rerun the analysis, and there were no permutations. */
  p_value: number | null;
  auc?: number;
  auc_p_value?: number | null;
  roc?: Roc;
  /** Whether each permutation reran the whole analysis, because the column decides who trains. */
  reran_analysis: boolean;
}

export interface Quality {
  /** By image source. */
  sources: Record<string, SourceQuality>;
  demographics: DemographicRow[];
}

export interface SourceQuality {
  /** Scans with over 10% of their voxels outside their group's Tukey fences. */
  outliers: { subject: string; row: number; share: number }[];
  /** FWHM in mm. */
  smoothness?: { groups: { name: string; mean: number; sd: number }[]; p_value?: number };
  /** Voxels that only this person's image lacks, for those who cost many. */
  voxels_lost: { subject: string; voxels: number }[];
}

export interface DemographicRow {
  column: string;
  /** For each group, mean (SD) or the count of each level, as text. */
  groups: Record<string, string>;
  test: string;
  p_value: number | null;
}

/** A row of `predictions.tsv`. */
export interface PredictionRow {
  model: string;
  subject: string;
  /** The row of the samples table, from 1. */
  row: number;
  repeat: number;
  fold: number;
  observed: string | number | null;
  predicted: string | number;
  score: number;
  probability: number | null;
  /** Further columns: `distance`, `adjusted_probability`, `probability_<class>`, `transfer`. */
  extra?: Record<string, number>;
}

/** A sample that a saved model does not predict. */
export interface WithheldPrediction extends Pick<PredictionRow, "model" | "subject" | "row"> {
  reason: string;
}

/** A row of `clusters.tsv`. */
export interface ClusterRow {
  voxels: number;
  volume_mm3: number;
  peak: number;
  peak_mm: [number, number, number];
  hemisphere: "left" | "right" | "midline";
  region?: string;
  /** Family-wise p-values, in `univariate`. */
  p_peak?: number;
  p_size?: number;
  p_mass?: number;
}

export type MapKind =
  "weight" | "pattern" | "gmap" | "sensitivity" | "selection" | "searchlight" | "node" | "t" | "overlap";

export interface BrainMap {
  /** Its file is `maps/<name>.nii.gz`, with any character that is unsafe in a path replaced. */
  name: string;
  model: string;
  kind: MapKind;
  volume: Volume;
  /** The absolute value from which the map is shown and its clusters are formed. */
  threshold: number;
  clusters: ClusterRow[];
  /** With an atlas: each region's mean absolute value, as a share of the sum over regions. */
  regions?: { region: string; voxels: number; share: number }[];
}

/** A row of `features.tsv`: the map of a table source. */
export interface FeatureRow {
  model: string;
  feature: string;
  values: Partial<Record<MapKind, number>>;
}

/** Everything that the report of `run` or `predict` shows. */
export interface RunFindings {
  results: Results;
  predictions: PredictionRow[];
  maps: BrainMap[];
  features: FeatureRow[];
  /** The template that the study names, or else its mean image. */
  background?: Volume;
}

/** The top-level `results.json` of a study with `each`. */
export interface GroupResults extends Provenance {
  kind: "each";
  task: Task;
  target: string;
  each: string;
  /** As in `DesignSummary`. */
  domains?: DesignSummary["domains"];
  models: Record<string, GroupModelResult>;
}

export interface GroupEvaluation {
  /** Means over the values of `each`. */
  metrics: Metrics;
  intervals: Intervals;
  /** Of the mean leading metric, against the means of the members' own permutations. */
  p_value: number | null;
  /** Corrected by the minimum p across sources, where there are several. */
  p_value_familywise?: number;
  null_distribution: number[];
  members: { value: string; folder: string; metrics: Metrics; intervals: Intervals; p_value: number | null }[];
  /** The values of `each` that are not in the means, as their samples in this domain are absent or share one target value. */
  omitted?: string[];
}

export interface GroupModelResult
  extends GroupEvaluation,
    Pick<ModelResult, "source" | "classes" | "evaluated_on" | "optimistic"> {
  training_domain?: GroupEvaluation;
}

export interface GroupFindings {
  results: GroupResults;
  maps: BrainMap[];
  background?: Volume;
}
