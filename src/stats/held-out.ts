/** One model's held-out predictions, as columns with one entry for each sample and repeat that was predicted. */
export interface HeldOut {
  /** The number of classes, or 0 for regression. Of two classes, 1 is the positive one. */
  classes: number;
  sample: Int32Array;
  repeat: Int32Array;
  /** Counted within the repeat. */
  fold: Int32Array;
  /** A class index, or the target's value. */
  observed: Float64Array;
  predicted: Float64Array;
  /** One value an entry, rising with the positive class; with more than two classes, one for each class in turn. */
  score: Float64Array;
  /** Laid out as `score`, where the model has probabilities. */
  probability?: Float64Array;
  /** The class proportions to which the Brier score is weighted. Absent: those of the entries. */
  priors?: number[];
  /**
   * Who each entry comes from, in a regression with several rows for some people. Its metrics then count every person
   * equally. Where the number of visits goes with the target, the rows' variance would change under permutation.
   */
  subject?: Float64Array;
}

/** Who each entry comes from, and whether the models that predicted them were trained on each other's rows. */
export interface Sampling {
  person: Float64Array;
  sharedTraining: boolean;
}

export type ClassificationMetric = "accuracy" | "balanced_accuracy" | "sensitivity" | "specificity" | "auc" | "brier";

export type RegressionMetric = "r2" | "r" | "rmse" | "mae";

export type MetricName = ClassificationMetric | RegressionMetric;

/** A metric that the model or the rows do not define is absent. */
export type Metrics = Partial<Record<MetricName, number>>;

export type Interval = [lower: number, upper: number];

export type Intervals = Partial<Record<MetricName, Interval>>;
