import type { UnivariateStatistic } from "../../results/univariate.ts";

/** A weighted sum of feature rows: one person's mean, say, or their difference between two conditions. */
export interface Observation {
  rows: number[];
  weights: number[];
}

/** An observation after whitening: the mean of a cluster, or a contrast within it. */
export interface WhitenedObservation extends Observation {
  cluster: number;
  isClusterMean: boolean;
  /** Identifies the observation across the models of one design that differ in their missing samples. */
  id: number;
  /** Observations of one kind, from clusters with the same classes, share this index. */
  varianceGroup: number;
  /** The cluster's mean of a continuous target, and otherwise 0. */
  targetValue: number;
}

/** The same regression at every column, as plain data. */
export interface LinearModel {
  observations: WhitenedObservation[];
  /** An orthonormal basis of the intercept and the covariates, over the observations. */
  nuisance: Float64Array[];
  /** The effect of interest: of unit length, and orthogonal to `nuisance`. */
  regressor: Float64Array;
  /** Whether adding one image to every feature row would change nothing: true of all but a one-sample test. */
  shiftInvariant: boolean;
  statistic: UnivariateStatistic;
  /** Whether the variance of the effect is taken to be at least the pooled one. */
  hasPooledBound: boolean;
  /** That of the noise model, or false. */
  isBootstrapped: boolean;
  /** That of the noise model, or 1. */
  clusterInflation: number;
  /** The observations' relative standard deviations, where the columns agree that these differ. */
  relativeSds?: Float64Array;
}

export const getResidualDf = ({ observations, nuisance }: LinearModel): number =>
  observations.length - nuisance.length - 1;
