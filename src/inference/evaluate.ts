import type { Column } from "../numeric/column.ts";
import { groupIndices, mean, pick } from "../numeric/vector.ts";
import type { Evaluation, ModelResult, Roc } from "../results/types.ts";
import { aucIsPooled, rocCurve } from "../stats/auc.ts";
import { chiSquareTest } from "../stats/contingency.ts";
import { ranks } from "../stats/descriptive.ts";
import type { HeldOut, Interval, Intervals, MetricName, Sampling } from "../stats/held-out.ts";
import { computeGainInterval, intervalOf } from "../stats/intervals.ts";
import { higherIsBetter, leadingMetric, metric, metrics, pickHeldOut, selectHeldOut } from "../stats/metrics.ts";
import { computeClassWeights } from "../stats/priors.ts";

interface EvaluateOptions {
  /** A saved model applied to new people, none of whom trained it. */
  external?: boolean;
}

function samplingOf({ sample }: HeldOut, samplingUnit: Column, { external }: EvaluateOptions = {}): Sampling {
  return { person: pick(samplingUnit.values, sample), sharedTraining: !external };
}

/** The Brier score is weighted to `heldOut.priors`, which `applyPriors` sets. */
export function evaluate(heldOut: HeldOut, samplingUnit: Column, options?: EvaluateOptions): Evaluation {
  const values = metrics(heldOut);
  const sampling = samplingOf(heldOut, samplingUnit, options);
  const intervals: Intervals = {};
  for (const [name, value] of Object.entries(values) as [MetricName, number][]) {
    const interval = intervalOf(name, value, heldOut, sampling);
    if (interval) intervals[name] = interval;
  }
  const pooled = values.auc !== undefined && aucIsPooled(heldOut);
  const hasPrevalence = values.brier !== undefined && heldOut.classes === 2;
  return {
    samples: new Set(heldOut.sample).size,
    metrics: values,
    intervals,
    ...(pooled && { auc_pooled: true }),
    ...(hasPrevalence && { brier_prevalence: computeClassWeights(heldOut)[1] }),
  };
}

/** For each level of a categorical column that was predicted. */
export function evaluateBy(
  heldOut: HeldOut,
  samplingUnit: Column,
  { values, levels = [] }: Column,
): Record<string, Evaluation> {
  const groups = groupIndices(heldOut.sample.length, (i) => values[heldOut.sample[i]]);
  return Object.fromEntries(
    levels.flatMap((level, index) => {
      const entries = groups.get(index);
      return entries ? [[level, evaluate(pickHeldOut(heldOut, entries), samplingUnit)]] : [];
    }),
  );
}

/** The difference in the leading metric, on the entries that both have. Positive where `a` is better. */
export function pairedGain(a: HeldOut, b: HeldOut, samplingUnit: Column): { difference: number; interval: Interval } {
  const keyOf = ({ sample, repeat }: HeldOut, entry: number): number =>
    repeat[entry] * samplingUnit.values.length + sample[entry];
  const entryOfB = new Map(Array.from(b.sample, (_, entry) => [keyOf(b, entry), entry]));
  const first = selectHeldOut(a, (entry) => entryOfB.has(keyOf(a, entry)));
  const second = pickHeldOut(
    b,
    first.sample.map((_, entry) => entryOfB.get(keyOf(first, entry)) as number),
  );
  const name = leadingMetric(a.classes);
  const [ours, theirs] = [metric(name, first), metric(name, second)];
  const difference = higherIsBetter(name) ? ours - theirs : theirs - ours;
  return {
    difference,
    interval: computeGainInterval(name, difference, first, second, samplingOf(first, samplingUnit)),
  };
}

/** Without the points that lie inside a level or upright stretch. */
function corners({ false_positive_rate: x, true_positive_rate: y }: Roc): Roc {
  const isCorner = (_: number, i: number): boolean => x[i - 1] !== x[i + 1] && y[i - 1] !== y[i + 1];
  return { false_positive_rate: x.filter(isCorner), true_positive_rate: y.filter(isCorner) };
}

/** Bins of about equal count, with at least a dozen people in each where there are enough. Ties share a bin. */
function calibrationOf(
  probability: Float64Array,
  observed: Float64Array,
  people: number,
  repeats: number,
): ModelResult["calibration"] {
  const bins = Math.max(3, Math.min(10, Math.floor(people / 12)));
  const binOf = ranks(probability).map((rank) => Math.floor(((rank - 0.5) / probability.length) * bins));
  return [...groupIndices(binOf.length, (i) => binOf[i]).values()]
    .map((entries) => ({
      predicted: mean(pick(probability, entries)),
      observed: mean(pick(observed, entries)),
      count: entries.length / repeats,
    }))
    .sort((a, b) => a.predicted - b.predicted);
}

/** Counts are means over repeats, and the curves pool all folds. Empty for regression. */
export function describePredictions(
  heldOut: HeldOut,
  samplingUnit: Column,
): Pick<ModelResult, "confusion" | "chi_square" | "roc" | "calibration"> {
  const { classes, observed, predicted, score, probability } = heldOut;
  if (classes === 0) return {};
  const repeats = new Set(heldOut.repeat).size;
  const counts = Array.from({ length: classes }, () => new Array<number>(classes).fill(0));
  for (const [entry, label] of observed.entries()) counts[label][predicted[entry]]++;
  const confusion = counts.map((row) => row.map((count) => count / repeats));
  const { statistic, p } = chiSquareTest(confusion);
  const tables = { confusion, chi_square: { statistic, p_value: p } };
  if (classes > 2 || new Set(observed).size < 2) return tables;
  const people = new Set(samplingOf(heldOut, samplingUnit).person).size;
  return {
    ...tables,
    roc: corners(rocCurve(score, Uint8Array.from(observed))),
    ...(probability && { calibration: calibrationOf(probability, observed, people, repeats) }),
  };
}
