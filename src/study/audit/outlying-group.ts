/** Tells a change of units from a long tail: the first leaves a gap in the logarithms, and the second does not. */
import { quantile } from "../../stats/descriptive.ts";

/** In robust standard deviations of the larger group's logarithms. */
const MIN_GAP = 5;
const IQR_PER_SD = 1.349;
const MIN_MAJORITY_SIZE = 5;

export interface OutlyingGroup {
  indices: number[];
  /** The group's median magnitude over that of the others. */
  ratio: number;
}

/** The smaller side of the widest gap, which must span a factor of `minRatio`. Zero and NaN magnitudes are ignored. */
export function findOutlyingGroup(magnitudes: Float64Array, minRatio: number): OutlyingGroup | undefined {
  const sorted = magnitudes.filter((magnitude) => magnitude > 0).sort();
  let split = 1;
  for (let i = 2; i < sorted.length; i++) if (sorted[i] / sorted[i - 1] > sorted[split] / sorted[split - 1]) split = i;
  const gap = sorted[split] / sorted[split - 1];
  if (!(gap >= minRatio)) return undefined;
  const [lower, upper] = [sorted.subarray(0, split), sorted.subarray(split)];
  const [minority, majority] = upper.length <= lower.length ? [upper, lower] : [lower, upper];
  const logSd = Math.log(quantile(majority, 0.75) / quantile(majority, 0.25)) / IQR_PER_SD;
  // The quartiles of few values can lie close together by chance.
  const margin = 1 + 10 / majority.length;
  if (majority.length < MIN_MAJORITY_SIZE || Math.log(gap) < MIN_GAP * margin * logSd) return undefined;
  const [low, high] = [minority[0], minority[minority.length - 1]];
  return {
    indices: [...magnitudes.keys()].filter((index) => magnitudes[index] >= low && magnitudes[index] <= high),
    ratio: quantile(minority, 0.5) / quantile(majority, 0.5),
  };
}

/** Such as "about 250 times larger". */
export function describeRatio(ratio: number): string {
  const factor = Number(Math.max(ratio, 1 / ratio).toPrecision(2)).toLocaleString("en");
  return `about ${factor} times ${ratio > 1 ? "larger" : "smaller"}`;
}
