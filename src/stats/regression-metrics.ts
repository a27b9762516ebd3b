import { sum } from "../numeric/vector.ts";
import type { HeldOut, RegressionMetric } from "./held-out.ts";
import { computeSubjectWeights } from "./subject-weights.ts";

/** Returns the function that averages a term over the entries, with every subject counting equally. */
function createAverage({ observed, subject }: HeldOut): (getTerm: (entry: number) => number) => number {
  const weights = subject && computeSubjectWeights(subject);
  const totalWeight = weights ? sum(weights) : observed.length;
  return (getTerm) => {
    let total = 0;
    for (let i = 0; i < observed.length; i++) total += (weights ? weights[i] : 1) * getTerm(i);
    return total / totalWeight;
  };
}

/** Exactly 0 for a constant, whose mean may not be exact. */
function computeCovariance(heldOut: HeldOut, first: Float64Array, second = first): number {
  if ([first, second].some((values) => values.every((value) => value === values[0]))) return 0;
  const average = createAverage(heldOut);
  const [firstMean, secondMean] = [first, second].map((values) => average((i) => values[i]));
  return average((i) => (first[i] - firstMean) * (second[i] - secondMean));
}

function computeMeanSquaredError(heldOut: HeldOut): number {
  const { observed, predicted } = heldOut;
  return createAverage(heldOut)((i) => (predicted[i] - observed[i]) ** 2);
}

function computeCorrelation(heldOut: HeldOut): number {
  const { observed, predicted } = heldOut;
  const scale = Math.sqrt(computeCovariance(heldOut, observed) * computeCovariance(heldOut, predicted));
  return scale > 0 ? Math.max(-1, Math.min(1, computeCovariance(heldOut, observed, predicted) / scale)) : Number.NaN;
}

export const regressionFormulas: Record<RegressionMetric, (heldOut: HeldOut) => number> = {
  r2: (heldOut) => 1 - computeMeanSquaredError(heldOut) / (computeCovariance(heldOut, heldOut.observed) || Number.NaN),
  r: computeCorrelation,
  rmse: (heldOut) => Math.sqrt(computeMeanSquaredError(heldOut)),
  mae: (heldOut) => createAverage(heldOut)((i) => Math.abs(heldOut.predicted[i] - heldOut.observed[i])),
};
