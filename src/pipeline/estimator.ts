import type { FitRecord } from "./fit-record.ts";
import type { Learnt } from "./learn.ts";
import type { SavedPredictor } from "./saved.ts";

/** All that an estimator is told about the labels: those of its training samples. */
export interface Training {
  /** Ascending. */
  samples: Int32Array;
  /** One for each of `samples`. */
  labels: Float64Array;
  /** Whether this same `samples` array comes back under other labels, so that label-free work is worth keeping. */
  lasting: boolean;
  /** The same for the folds of one labelling that one thread fits in order, so that they may pool their sums. */
  family?: object;
  /** Where these same samples and labels are fitted on one set of features after another: the last such fit. */
  sweep?: { previous?: Learnt };
  /** The folds within these samples, on which anything tuned, thresholded or stacked is learnt. */
  inner(): InnerFold[];
}

export interface InnerFold {
  training: Training;
  held: Int32Array;
  heldLabels: Float64Array;
  /**
   * Under nested leave-out, outer fold i with inner fold j trains on the same samples as outer j with inner i.
   * The first of the two leaves its scores for both held-out units in `store`, under `key`. `isInOrder` says that it is
   * always the same one that comes first.
   */
  twin?: { store: Map<string, unknown>; key: string; samples: Int32Array; isInOrder: boolean };
}

/** One value for each sample, or with more than two classes one for each class in turn. NaN where it lacks the source. */
export interface Prediction {
  /** Of two classes, the positive one is predicted above zero. */
  score: Float64Array;
  probability?: Float64Array;
}

export interface Fit {
  predict(samples: Int32Array): Prediction;
  choices(): Choices;
  getRecord(): FitRecord;
  /** A form that can score new people. */
  save(): SavedPredictor;
}

/** How many scores each sample gets. */
export const outputsFor = (classes: number): number => (classes > 2 ? classes : 1);
export type Choices = Record<string, number | string>;
