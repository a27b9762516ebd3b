import { mean, sum } from "../numeric/vector.ts";
import { sumOfSquares, variance } from "./descriptive.ts";
import { fTail, tTail } from "./distributions.ts";

type Sample = ArrayLike<number>;

/** Two-sided. The statistic and p are NaN where nothing varies. */
export interface TestResult {
  statistic: number;
  df: number;
  p: number;
}

const squaredError = (sample: Sample): number => variance(sample) / sample.length;

/** The t of a minus b, with unequal variances (Welch 1947). */
function welchT(a: Sample, b: Sample): number {
  return (mean(a) - mean(b)) / Math.sqrt(squaredError(a) + squaredError(b));
}

export function welchTest(a: Sample, b: Sample): TestResult {
  const [errorA, errorB, statistic] = [squaredError(a), squaredError(b), welchT(a, b)];
  const df = (errorA + errorB) ** 2 / (errorA ** 2 / (a.length - 1) + errorB ** 2 / (b.length - 1));
  return { statistic, df, p: tTail(statistic, df) };
}

const sizeOf = (groups: readonly Sample[]): number => sum(groups.map((group) => group.length));

function oneWayF(groups: readonly Sample[]): number {
  const n = sizeOf(groups);
  const grandMean = sum(groups.map(sum)) / n;
  const between = sum(groups.map((group) => group.length * (mean(group) - grandMean) ** 2));
  return between / (groups.length - 1) / (sum(groups.map(sumOfSquares)) / (n - groups.length));
}

/** `df` is that of the error. */
export function oneWayAnova(groups: readonly Sample[]): TestResult {
  const [statistic, df] = [oneWayF(groups), sizeOf(groups) - groups.length];
  return { statistic, df, p: fTail(statistic, groups.length - 1, df) };
}
