import { removeAdjustment } from "../../inference/adjustment.ts";
import type { Plan } from "../../inference/plan.ts";
import type { FeatureStore } from "../../io/feature-store.ts";
import { gramBands } from "../../numeric/gram.ts";
import { startsFromGram } from "../../pipeline/source.ts";
import type { Environment } from "../environment.ts";
import { gramJob } from "./jobs.ts";

/** Bands of about this many multiplications give the progress bar something to show. */
const BAND_WORK = 1e11;

/** Reduces the large sources to their Gram matrices, once and on every thread. The unadjusted analysis shares them. */
export async function withGrams(
  plan: Plan<FeatureStore>,
  { runner, progress }: Environment,
): Promise<Plan<FeatureStore>> {
  const sources = plan.sources.map((source) =>
    startsFromGram(removeAdjustment(source))
      ? { ...source, gram: new Float64Array(new SharedArrayBuffer(8 * source.features.rows ** 2)) }
      : source,
  );
  const shared = sources.flatMap(({ features, gram }) => (gram ? [{ features, gram }] : []));
  const bands = shared.flatMap(({ features: { rows, columns } }, source) => {
    const rounds = Math.ceil((rows * rows * columns) / 2 / BAND_WORK / runner.threads);
    const count = shared.length > 2 * runner.threads ? rounds : rounds * runner.threads;
    return gramBands(rows, count).map(([first, last]) => ({ source, first, last }));
  });
  let done = 0;
  for await (const _ of runner.map(gramJob, shared, bands))
    progress({ stage: "Comparing samples", done: ++done, total: bands.length });
  return { ...plan, sources };
}
