/** The gain of a combined model in words, for the report and the terminal. */
import type { Task } from "../models/settings.ts";
import type { Gain, PairedDifference } from "../results/types.ts";
import { fixed, quote, significant } from "./format.ts";

export const FOLDWISE_BEST = "fold-wise best source";

const CONCLUSIONS: Record<NonNullable<Gain["conclusion"]>, string> = {
  helped: "Combining helped.",
  harmed: "Combining did harm.",
  inconclusive: "There is no clear evidence that combining helped.",
};

export function describeGainConclusion({ conclusion = "inconclusive" }: Gain, optimistic = false): string {
  return optimistic && conclusion === "helped"
    ? "The combined model beat every source, but the published protocol cannot show that combining helped."
    : CONCLUSIONS[conclusion];
}

/** In percentage points or the target's units. A value near 0 keeps a digit, since the conclusion rests on its sign. */
export function formatDifference(value: number, task: Task): string {
  if (task === "regression") return significant(value);
  const points = Math.abs(100 * value);
  return fixed(100 * value, points < 0.05 && points > 1e-9 ? Math.ceil(-Math.log10(points)) : 1);
}

export function formatDifferenceInterval({ interval }: PairedDifference, task: Task): string {
  return interval.map((limit) => formatDifference(limit, task)).join(" to ");
}

/** The gain over the single source that comes closest to the combined model, and over the fold-wise best source. */
export function describeGains(gain: Gain, task: Task): string {
  const [closest] = Object.entries(gain.by_source ?? {}).toSorted(([, a], [, b]) => a.difference - b.difference);
  if (!closest) return "";
  const describe = (difference: PairedDifference): string =>
    `${formatDifference(difference.difference, task)}${task === "regression" ? "" : " percentage points"} (95% CI ${formatDifferenceInterval(difference, task)})`;
  return `The ${task === "regression" ? "reduction in RMSE" : "gain"} was ${describe(closest[1])} over the strongest single source, ${quote(closest[0])}, and ${describe(gain)} over the ${FOLDWISE_BEST}, each on the samples that both models predicted.`;
}
