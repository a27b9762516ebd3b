import type { Column } from "../numeric/column.ts";
import type { PairedDifference } from "../results/types.ts";
import type { HeldOut } from "../stats/held-out.ts";
import { selectHeldOut } from "../stats/metrics.ts";
import { directionFor, leadingScore } from "./cross-validate.ts";
import { pairedGain } from "./evaluate.ts";

/** `model` against `reference` on the samples that both predicted. Undefined where they share none. */
export function computePairedDifference(
  model: HeldOut,
  reference: HeldOut,
  samplingUnit: Column,
): PairedDifference | undefined {
  const getKey = ({ sample, repeat }: HeldOut, entry: number): string => `${sample[entry]} ${repeat[entry]}`;
  const referenceKeys = new Set(Array.from(reference.sample, (_, entry) => getKey(reference, entry)));
  const shared = selectHeldOut(model, (entry) => referenceKeys.has(getKey(model, entry)));
  if (!shared.sample.length) return undefined;
  const { difference, interval } = pairedGain(shared, reference, samplingUnit);
  const score = leadingScore(shared);
  return {
    difference,
    interval,
    samples: new Set(shared.sample).size,
    score,
    reference_score: score - directionFor(model.classes) * difference,
  };
}
