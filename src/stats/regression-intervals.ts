/** 95% intervals of the regression metrics: a delete-one-subject jackknife, with a tail allowance on the worse side. */
import { mean, sum } from "../numeric/vector.ts";
import { sumOfSquares } from "./descriptive.ts";
import { tQuantile } from "./distributions.ts";
import type { HeldOut, Interval, RegressionMetric, Sampling } from "./held-out.ts";
import { computeJackknifeMoments, computeLoss, type JackknifeMoments, type Moments } from "./regression-moments.ts";
import { addUnobservedErrors } from "./tail-allowance.ts";

/** Satterthwaite's estimate falls to 2 when one subject dominates, which the tail allowance already provides for. */
const MIN_ESTIMATED_DF = 4;

/** Kish's (1965) effective sample size: below the subject count where subjects have unequal row counts. */
function computeEffectiveCount({ replicates }: JackknifeMoments): number {
  return 1 / sum(replicates.map(({ weight }) => (1 - weight) ** 2));
}

/** The jackknife standard error times Student's t, on the degrees of freedom of its variance (Satterthwaite 1946). */
function computeHalfWidth(estimates: number[], effectiveCount: number, varianceFactor: number): number {
  const [centre, squares] = [mean(estimates), sumOfSquares(estimates)];
  if (!squares) return 0;
  const estimatedDf = 2 / sum(estimates.map((estimate) => ((estimate - centre) ** 2 / squares) ** 2));
  const df = Math.max(1, Math.min(effectiveCount - 1, Math.max(MIN_ESTIMATED_DF, estimatedDf)));
  return tQuantile(0.975, df) * Math.sqrt(varianceFactor * squares * (1 - 1 / estimates.length));
}

/** log(`to` / `from`) to first order, but within ±1, so that one subject cannot make a limit overflow. */
function computeRelativeChange(from: number, to: number): number {
  return (to > from ? 1 - from / to : to / from - 1) || 0;
}

/** Moves a metric towards its worse end by `step`, in the logarithm of its loss or, for `r`, in Fisher's z. */
const shiftMetric: Record<RegressionMetric, (value: number, step: number) => number> = {
  rmse: (value, step) => value * Math.exp(step / 2),
  mae: (value, step) => value * Math.exp(step),
  r2: (value, step) => 1 - (1 - value) * Math.exp(step),
  r: (value, step) => Math.tanh(Math.atanh(value) - step),
};

/** Returns the interval around a value of the metric, or undefined where the entries come from one subject. */
export function createRegressionInterval(
  name: RegressionMetric,
  heldOut: HeldOut,
  sampling: Sampling,
  varianceFactor: number,
): ((value: number) => Interval) | undefined {
  const moments = computeJackknifeMoments(heldOut, sampling);
  const { total, replicates } = moments;
  if (replicates.length < 2) return undefined;
  if (name === "r" && replicates.length <= 3) return () => [-1, 1];
  const [loss, effectiveCount] = [computeLoss(name, total), computeEffectiveCount(moments)];
  if (name === "r" ? Math.abs(loss) === 1 : loss === 0) return (value) => [value, value];
  const changes = replicates
    .map((replicate) => computeLoss(name, replicate))
    .map((other) => (name === "r" ? (other - loss) / (1 - loss ** 2) : computeRelativeChange(loss, other)));
  const halfWidth = computeHalfWidth(changes, effectiveCount, varianceFactor);
  const link = name === "r" ? Math.atanh : Math.log;
  const allowance = link(computeLoss(name, addUnobservedErrors(total, heldOut, effectiveCount))) - link(loss);
  const steps = [-Math.hypot(halfWidth, Math.min(0, allowance)), Math.hypot(halfWidth, Math.max(0, allowance))];
  return (value) => steps.map((step) => shiftMetric[name](value, step)).sort((a, b) => a - b) as Interval;
}

/** The interval of `gain`, the RMSE of `b` minus that of `a`, which predict the same entries in the same order. */
export function computeRmseGainInterval(
  gain: number,
  a: HeldOut,
  b: HeldOut,
  sampling: Sampling,
  varianceFactor: number,
): Interval {
  const [first, second] = [a, b].map((heldOut) => computeJackknifeMoments(heldOut, sampling));
  const computeRmse = (moments: Moments): number => Math.sqrt(computeLoss("rmse", moments));
  const gains = first.replicates.map((replicate, i) => computeRmse(second.replicates[i]) - computeRmse(replicate));
  const halfWidth = computeHalfWidth(gains, computeEffectiveCount(first), varianceFactor);
  return [gain - halfWidth, gain + halfWidth];
}
