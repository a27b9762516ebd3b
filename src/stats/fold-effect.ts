/**
 * The rows of one fold share a model, and under `leave_out` a site too, so their errors can move together. Kish's (1965)
 * design effect measures that, with the folds as clusters.
 */
import { groupIndices, mean, pick, sum } from "../numeric/vector.ts";
import type { HeldOut, MetricName } from "./held-out.ts";
import { influences } from "./influence.ts";

/** Each entry's deviation from the metric. The AUC has none: it compares rows within a fold, where a shared offset cancels. */
function computeDeviations(name: MetricName, heldOut: HeldOut, person: Float64Array): Float64Array | undefined {
  if (name === "auc") return undefined;
  if (heldOut.classes) return influences[name as keyof typeof influences](heldOut, person).shares;
  const losses = heldOut.observed.map((value, i) => Math.abs(value - heldOut.predicted[i]) ** (name === "mae" ? 1 : 2));
  const meanLoss = mean(losses);
  return losses.map((loss) => loss - meanLoss);
}

/** The variance between folds over that which independent people would give. About 1 where folds share no error. */
export function computeFoldDesignEffect(name: MetricName, heldOut: HeldOut, person: Float64Array): number {
  const deviations = computeDeviations(name, heldOut, person);
  if (!deviations) return 1;
  const sumSquaredTotals = (groups: Iterable<number[]>): number =>
    sum(Array.from(groups, (entries) => sum(pick(deviations, entries)) ** 2));
  let [betweenFolds, betweenPeople] = [0, 0];
  for (const entries of groupIndices(deviations.length, (i) => heldOut.repeat[i]).values()) {
    const folds = [...Map.groupBy(entries, (i) => heldOut.fold[i]).values()];
    if (folds.length < 2) continue;
    betweenFolds += (sumSquaredTotals(folds) * folds.length) / (folds.length - 1);
    for (const fold of folds) betweenPeople += sumSquaredTotals(Map.groupBy(fold, (i) => person[i]).values());
  }
  return betweenPeople > 0 ? betweenFolds / betweenPeople : 1;
}
