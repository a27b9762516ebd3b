/** What removing sites and confounds cost, in words, for the report and the terminal. */
import type { Adjustment, ModelResult } from "../results/types.ts";
import { list, percent, sentences } from "./format.ts";
import { metricText } from "./metrics.ts";

/** In balanced accuracy or R². */
const MIN_LARGE_DROP = 0.05;
/** Below this fraction of the target's variance, the association cannot account for a large drop. */
const MIN_VARIANCE_EXPLAINED = 0.05;

export function describeAssociation({ columns, variance_explained }: Adjustment, target: string): string | undefined {
  if (variance_explained === undefined) return undefined;
  return `${list(columns)} ${columns.length > 1 ? "explain" : "explains"} ${percent(variance_explained)} of the variance in ${target}`;
}

/** Undefined unless adjustment lowered the performance by `MIN_LARGE_DROP`, with a 95% CI that excludes 0. */
export function describeLargeDrop(
  model: ModelResult & { name: string },
  target: string,
  showsName: boolean,
): string | undefined {
  const { adjustment, metrics } = model;
  if (!adjustment?.drop) return undefined;
  const { columns, unadjusted, drop, variance_explained = 0 } = adjustment;
  const [name, label] = model.classes ? (["balanced_accuracy", "balanced accuracy"] as const) : (["r2", "R²"] as const);
  const size = (unadjusted.metrics[name] ?? Number.NaN) - (metrics[name] ?? Number.NaN);
  if (!(size >= MIN_LARGE_DROP && drop.interval[0] > 0)) return undefined;
  const association = describeAssociation(adjustment, target);
  return sentences(
    `Without adjustment for ${list(columns)}, the ${label}${showsName ? ` of “${model.name}”` : ""} is ${metricText(unadjusted, name)} instead of ${metricText(model, name)}, on the same folds.`,
    association &&
      (variance_explained >= MIN_VARIANCE_EXPLAINED
        ? `In this sample, ${association}, so the adjustment also removes any true signal that is shared with ${list(columns)}. The adjusted score may therefore be too low, and the unadjusted one may rest on ${list(columns)} rather than on ${target}. These data cannot separate the two.`
        : `In this sample, ${association}, so confounding is an unlikely cause. The drop may come from error in estimating the adjustment from the training samples.`),
  );
}
