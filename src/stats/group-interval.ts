/** The 95% interval of a metric's mean over independent analyses. */
import { mean } from "../numeric/vector.ts";
import { standardDeviation, variance } from "./descriptive.ts";
import { tQuantile } from "./distributions.ts";
import type { Interval, Intervals, MetricName, Metrics } from "./held-out.ts";

const RANGES: Partial<Record<MetricName, Interval>> = {
  r2: [-Infinity, 1],
  r: [-1, 1],
  rmse: [0, Infinity],
  mae: [0, Infinity],
  brier: [0, 2],
};

/**
 * The standard error of the logarithm of a log-normal mean (Cox's method, with Student's t as in Olsson 2005). Errors are positive and can
 * differ severalfold between members, where a symmetric interval falls short at the upper end.
 */
function computeLogNormalError(values: number[]): number {
  // The squared coefficient of variation of n positive values is at most n. The bound limits the effect of one near 0.
  const logVariance = Math.min(variance(values.map(Math.log)), Math.log1p(values.length));
  return Math.sqrt(logVariance / values.length + logVariance ** 2 / (2 * (values.length - 1)));
}

/** A t interval over the members, but no narrower than their own sampling errors allow, as when all score 100%. */
export function computeGroupInterval(
  name: MetricName,
  members: { metrics: Metrics; intervals: Intervals }[],
): Interval {
  const values = members.map(({ metrics }) => metrics[name] as number);
  const [centre, t, rootCount] = [mean(values), tQuantile(0.975, values.length - 1), Math.sqrt(values.length)];
  const between = (t * standardDeviation(values)) / rootCount;
  const [below, above] = [0, 1].map((side) => {
    const distances = members.map(({ intervals }, i) => Math.abs((intervals[name]?.[side] ?? values[i]) - values[i]));
    return Math.max(between, mean(distances) / rootCount);
  });
  const isPositiveError = (name === "rmse" || name === "mae") && values.every((value) => value > 0);
  const logNormalUpper = isPositiveError ? centre * Math.exp(t * computeLogNormalError(values)) : centre;
  const [lowest, highest] = RANGES[name] ?? [0, 1];
  return [Math.max(lowest, centre - below), Math.min(highest, Math.max(centre + above, logNormalUpper))];
}
