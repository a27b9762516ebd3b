import type { Matrix } from "../numeric/matrix.ts";
import type { Parameters, Task } from "./settings.ts";
import type { Cross, View } from "./view.ts";

/** score = coefficients · basis + bias, where the basis is a row's features or its kernel with the training rows. */
export interface Decision {
  basis: "features" | "samples";
  coefficients: Float64Array;
  bias: number;
}

/** What a learner found: plain data. */
export interface Fitted {
  /** One for regression and two classes; otherwise one for each class. */
  decisions: Decision[];
  /** What the learner chose for itself, for the results. */
  choices?: Record<string, number>;
}

/** spread² = constant + slope × k(x, x) − uᵀ explained u, where u is a row's basis followed by a 1. */
export interface SavedSpread {
  constant: number;
  slope: number;
  explained: Matrix;
}

/** What a learner is given. */
export interface Lesson<Own extends Fitted = Fitted> {
  view: View;
  /** For each training row: its class index (of two, 1 is positive), or the target's value. */
  labels: Float64Array;
  /** The number of classes, or 0 for regression. */
  classes: number;
  /** For each training row, n / (classes × its class's count), or 1 for regression and under `balance: false`. */
  weights: Float64Array;
  parameters: Parameters;
  /** For a learner that `maximisesEvidence`: a ridge penalty to use instead, in units of the kernel's mean diagonal. */
  penalty?: number;
  /** Only with `penalty`: the weight, at most 1, of each row's term in the log likelihood. Default: 1. */
  rowWeights?: Float64Array;
  /** Says that `spread` will not be asked for, so that the fit need not keep what it takes. */
  scoresOnly?: boolean;
  /** A tighter stopping rule than an iterative solver's own. */
  tolerance?: number;
  /** A fit to these same rows and labels, on similar features or settings, from which a solver may start. */
  previous?: Own;
  /** In an inner fold: the enclosing training fold's fit, and where each of these rows stood in it. */
  enclosing?: { fitted: Own; positions: Int32Array };
}

export interface Learner<Own extends Fitted = Fitted> {
  task: Task;
  /** The keys of `model` that it reads, beside `type`, `balance` and `classes`. */
  parameters: readonly (keyof Parameters)[];
  /** The first is the default. With `rbf`, the view that `fit` gets already holds that kernel. */
  kernels: readonly ("linear" | "rbf")[];
  /** How a score becomes a probability, if it does. */
  link?: "logit" | "probit";
  /** Whether `fit` takes more than two classes. Otherwise each class is fitted against the rest. */
  multiclass?: boolean;
  /** Whether it learns from the negative class alone, so that its own boundary says nothing about the other. */
  oneClass?: boolean;
  /** Whether `fit` has no use for `weights`. */
  ignoresClassWeights?: boolean;
  /** Whether `parameters` leave its penalty to the marginal likelihood. If so, `fit` accepts `penalty` instead. */
  maximisesEvidence?(parameters: Parameters): boolean;
  /** Throws where it cannot fit: a failure is never a chance-level prediction. */
  fit(lesson: Lesson<Own>): Own;
  /** What each row's score is divided by before the link, where some rows are more certain than others. */
  spread?(fitted: Own, cross: Cross): Float64Array;
  /** The same for a saved model. `design` turns a row's basis into its products with the training rows. */
  saveSpread?(fitted: Own, design: Matrix): SavedSpread;
  /** Where the scores of `rows` are one fixed matrix times the labels: that matrix, which every relabelling shares. */
  smoother?(view: View, parameters: Parameters, rows: Int32Array): Matrix | undefined;
}
