/** Whether combining sources helped: paired differences from the fold-wise best source and from every single one. */
import { mean } from "../numeric/vector.ts";
import type { Gain, PairedDifference } from "../results/types.ts";
import type { HeldOut } from "../stats/held-out.ts";
import { collectHeldOut } from "./cross-validate.ts";
import { getDependence } from "./dependence.ts";
import { findDomains, selectPrimaryEntries } from "./domains.ts";
import { evaluate } from "./evaluate.ts";
import type { ObservedFold } from "./observe.ts";
import { computePairedDifference } from "./paired-difference.ts";
import type { Plan } from "./plan.ts";

/**
 * "helped" needs every interval above 0. That is an intersection-union test (Berger 1982), which needs no correction
 * for the number of sources. The fold-wise baseline alone is not enough: a noisy choice can score below every source.
 */
export function concludeGain(
  baseline: Pick<PairedDifference, "interval">,
  bySource: Pick<PairedDifference, "interval">[],
): Gain["conclusion"] {
  if ([baseline, ...bySource].every(({ interval }) => interval[0] > 0)) return "helped";
  const isWorse = ({ interval }: Pick<PairedDifference, "interval">): boolean => interval[1] < 0;
  return isWorse(baseline) && bySource.some(isWorse) ? "harmed" : "inconclusive";
}

/** `models` holds the predictions of each source, then those of the combined model. */
export function summariseGain(plan: Plan<unknown>, models: HeldOut[], folds: ObservedFold[]): Gain {
  const [{ samplingUnit }, domains] = [getDependence(plan), findDomains(plan)];
  const bestPredictions = folds.map((fold) => ({
    ...fold,
    predictions: [{ score: fold.predictions[fold.bestSource as number].score }],
  }));
  const best = selectPrimaryEntries(collectHeldOut(bestPredictions, 0, plan), domains);
  const primary = models.map((heldOut) => selectPrimaryEntries(heldOut, domains));
  const combined = primary[plan.sources.length];
  const bySource = plan.sources.flatMap(({ name }, k) => {
    const difference = computePairedDifference(combined, primary[k], samplingUnit);
    return difference ? [[name, difference] as const] : [];
  });
  const baseline = computePairedDifference(combined, best, samplingUnit);
  const shares = plan.sources.map(
    ({ name }, k) => [name, mean(folds.map(({ bestSource }) => Number(bestSource === k)))] as const,
  );
  return {
    ...(baseline ?? { difference: Number.NaN, interval: [Number.NaN, Number.NaN] }),
    best_source_share: Object.fromEntries(shares.filter(([, share]) => share > 0)),
    baseline: evaluate(best, samplingUnit),
    by_source: Object.fromEntries(bySource),
    // Among samples of one class, a model gains by predicting that class more often.
    conclusion:
      baseline && new Set(combined.observed).size > 1
        ? concludeGain(
            baseline,
            bySource.map(([, difference]) => difference),
          )
        : "inconclusive",
  };
}
