/** Weighted sums from which the regression metrics follow, so that deleting one subject costs constant time. */
import { dot, groupIndices, sum } from "../numeric/vector.ts";
import type { HeldOut, RegressionMetric, Sampling } from "./held-out.ts";
import { computeSubjectWeights } from "./subject-weights.ts";

/** Weighted sums over entries, divided by the total weight. Observed and predicted values are centred first. */
export interface Moments {
  weight: number;
  observed: number;
  predicted: number;
  observedSquared: number;
  predictedSquared: number;
  product: number;
  absoluteError: number;
  squaredError: number;
}

/** The moments of all entries, and of all but each subject's in turn. */
export interface JackknifeMoments {
  total: Moments;
  replicates: Moments[];
}

export function computeJackknifeMoments(heldOut: HeldOut, { person, sharedTraining }: Sampling): JackknifeMoments {
  const { observed, predicted } = heldOut;
  const errors = observed.map((value, i) => value - predicted[i]);
  const weights = (heldOut.subject && computeSubjectWeights(heldOut.subject)) ?? errors.map(() => 1);
  const totalWeight = sum(weights);
  const computeMean = (values: Float64Array): number => dot(weights, values) / totalWeight;
  const [observedMean, predictedMean, errorMean] = [observed, predicted, errors].map(computeMean);
  // In cross-validation a subject's error also moves the intercept that predicts the others. The derivative of the MAE
  // with respect to the intercept is 0 only for symmetric errors; that of the squared error is 0 at any least-squares fit.
  const interceptSlope = sharedTraining ? -computeMean(errors.map(Math.sign)) : 0;
  const sumMoments = (entries: number[]): Moments => {
    const sumTerms = (getTerm: (y: number, p: number, error: number) => number): number =>
      entries.reduce(
        (total, i) => total + weights[i] * getTerm(observed[i] - observedMean, predicted[i] - predictedMean, errors[i]),
        0,
      ) / totalWeight;
    return {
      weight: sumTerms(() => 1),
      observed: sumTerms((y) => y),
      predicted: sumTerms((_, p) => p),
      observedSquared: sumTerms((y) => y * y),
      predictedSquared: sumTerms((_, p) => p * p),
      product: sumTerms((y, p) => y * p),
      absoluteError: sumTerms((_y, _p, error) => Math.abs(error) + interceptSlope * (error - errorMean)),
      squaredError: sumTerms((_y, _p, error) => error * error),
    };
  };
  const total = sumMoments([...errors.keys()]);
  const keys = Object.keys(total) as (keyof Moments)[];
  const replicates = [...groupIndices(person.length, (i) => person[i]).values()].map((entries) => {
    const [subject, replicate] = [sumMoments(entries), { ...total }];
    for (const key of keys) replicate[key] -= subject[key];
    return replicate;
  });
  return { total, replicates };
}

/** The MSE for `rmse`, the MAE, 1 − R² and −r: for each, higher is worse. */
export function computeLoss(name: RegressionMetric, moments: Moments): number {
  const { weight, observed, predicted, observedSquared, predictedSquared, product } = moments;
  // Subtracting a subject can leave a sum of squares just below 0.
  const squaredError = Math.max(0, moments.squaredError);
  if (name === "rmse") return squaredError / weight;
  if (name === "mae") return Math.max(0, moments.absoluteError) / weight;
  const observedScatter = Math.max(0, observedSquared - observed ** 2 / weight);
  if (name === "r2") return squaredError / observedScatter;
  const norm = Math.sqrt(observedScatter * (predictedSquared - predicted ** 2 / weight));
  return norm > 0 ? Math.max(-1, Math.min(1, ((observed * predicted) / weight - product) / norm)) : 0;
}
