/** A list where one value belongs is tuned by inner cross-validation. */
export type Tunable<Value> = Value | Value[];

export type Task = "classification" | "regression";

export type ModelType = "gpc" | "svm" | "lda" | "logistic" | "rvm" | "one-class" | "gpr" | "rvr" | "ridge" | "svr";

/** One value for each of a learner's parameters. An unstated one gets a default that has no units. */
export interface Parameters {
  kernel?: "linear" | "rbf";
  C?: number;
  gamma?: number;
  alpha?: number;
  epsilon?: number;
  nu?: number;
  /** For `lda`: 0 is plain LDA and 1 the nearest mean; `auto`, the default, maximises the evidence. */
  shrinkage?: number | "auto";
  /** For `gpc` and `gpr`: false maximises the plain evidence, with no prior on the hyperparameters. */
  prior?: boolean;
  /** For `gpc`, `gpr`, `lda` and `ridge`: `evidence` treats dependent training rows as independent. Default: `auto`. */
  penalty?: "auto" | "evidence";
  /** False turns off all handling of unequal groups. */
  balance?: boolean;
}

type TunedName = "C" | "gamma" | "alpha" | "epsilon" | "nu" | "shrinkage";

/** The `model` key of a study. */
export type ModelSettings = Omit<Parameters, TunedName> & {
  [Name in TunedName]?: Tunable<NonNullable<Parameters[Name]>>;
} & { type: ModelType; classes?: "joint" | "pairwise" };
