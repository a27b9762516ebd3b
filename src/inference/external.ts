import type { Column } from "../numeric/column.ts";
import { stream } from "../numeric/random.ts";
import { indices, pick } from "../numeric/vector.ts";
import { heldOutOf } from "../pipeline/choose.ts";
import type { Prediction } from "../pipeline/estimator.ts";
import type { NamedPredictor } from "../results/trained-model.ts";
import type { ModelResult } from "../results/types.ts";
import type { HeldOut } from "../stats/held-out.ts";
import { leadingMetric } from "../stats/metrics.ts";
import { computeFamilywisePValues, computePermutationPValue } from "../stats/permutation.ts";
import { applyPriors, type PriorSettings } from "../stats/priors.ts";
import { directionFor, leadingScore, withSubjects } from "./cross-validate.ts";
import { type Dependence, type DesignColumns, describeDependence } from "./dependence.ts";
import { evaluate } from "./evaluate.ts";
import { createPermutationScheme, type PermutationScheme } from "./permutation-scheme.ts";
import { describeModel } from "./summarise.ts";

/** A saved model's predictions beside the labels, in its own classes. NaN where the label is unknown or not one of them. */
export function externalHeldOut(
  { classes }: NamedPredictor,
  prediction: Prediction,
  samples: number,
  target?: Column,
): HeldOut {
  const labelOf = (value: number): number => {
    const label = classes ? classes.indexOf(target?.levels?.[value] as string) : value;
    return classes && label < 0 ? Number.NaN : label;
  };
  const observed = target?.values.map(labelOf) ?? new Float64Array(samples).fill(Number.NaN);
  const none = new Int32Array(samples);
  return heldOutOf({ sample: indices(samples), repeat: none, fold: none, observed }, prediction, classes?.length ?? 0);
}

/** The dependence among the entries, all of which have labels. `columns` cover every new sample. */
function describeExternalDependence(
  { sample, observed }: HeldOut,
  columns: Omit<DesignColumns, "fixedSamples">,
): Dependence {
  const narrow = (column: Column): Column => ({ ...column, values: pick(column.values, sample) });
  const [groupBy, leftOut, strata, confounds] = [
    columns.groupBy,
    columns.leftOut,
    columns.strata,
    columns.confounds,
  ].map((some) => some.map(narrow));
  return describeDependence(
    { name: "", values: observed },
    {
      subject: narrow(columns.subject),
      blockBy: columns.blockBy && narrow(columns.blockBy),
      groupBy,
      leftOut,
      strata,
      confounds,
      fixedSamples: [...sample.keys()].filter((entry) => confounds.some(({ values }) => Number.isNaN(values[entry]))),
    },
  );
}

/** Permutations are batched so that a batch scores about this many entries. */
const BATCH_ENTRIES = 50_000;

export interface PermutationOptions {
  permutations: number;
  seed: number;
  /** Awaited after each batch, with the number of permutations done. It may reject, to cancel the test. */
  onBatch(doneCount: number): Promise<void>;
}

/** The model never saw these labels, so a permutation has nothing to refit: it shuffles them against the predictions. */
export async function validateExternally(
  { source, classes }: NamedPredictor,
  predictions: HeldOut,
  columns: Omit<DesignColumns, "fixedSamples">,
  priorSettings: PriorSettings,
  { permutations, seed, onBatch }: PermutationOptions,
): Promise<{ result: ModelResult; scheme: PermutationScheme; dependence: Dependence }> {
  const dependence = describeExternalDependence(predictions, columns);
  const { samplingUnit } = dependence;
  // The dependence is indexed by entry.
  const heldOut = { ...withSubjects(predictions, columns.subject), sample: indices(predictions.sample.length) };
  const scheme = createPermutationScheme({ name: "", values: heldOut.observed, levels: classes }, dependence, seed);
  const scores: number[] = [];
  const batchSize = Math.ceil(BATCH_ENTRIES / heldOut.sample.length);
  for (let k = 1; k <= permutations && scheme.labellingCount > 1; k++) {
    const observed = pick(heldOut.observed, scheme.draw(stream(seed, "permutation", k)));
    scores.push(leadingScore({ ...heldOut, observed }));
    if (k % batchSize === 0 || k === permutations) await onBatch(k);
  }
  const result = {
    source,
    classes,
    ...evaluate(applyPriors(heldOut, priorSettings), samplingUnit, { external: true }),
    p_value: scores.length
      ? computePermutationPValue(leadingScore(heldOut), scores, directionFor(heldOut.classes))
      : null,
    permutations: scores.length ? { count: scores.length, stopped_early: false, null_distribution: scores } : undefined,
    ...describeModel(heldOut, samplingUnit, priorSettings.assumedPriors[1]),
  };
  return { result, scheme, dependence };
}

/** Gives each of several sources that tell the same classes apart its family-wise p. */
export function withFamilywise(models: ModelResult[]): ModelResult[] {
  const isTestedSource = ({ source, permutations }: ModelResult): boolean => source !== undefined && !!permutations;
  return models.map((model) => {
    const rivals = models.filter(
      (other) => isTestedSource(other) && JSON.stringify(other.classes) === JSON.stringify(model.classes),
    );
    if (!isTestedSource(model) || rivals.length < 2) return model;
    const classes = model.classes?.length ?? 0;
    const observed = rivals.map(({ metrics }) => metrics[leadingMetric(classes)] as number);
    const nulls = rivals.map(({ permutations }) => permutations?.null_distribution ?? []);
    const pValues = computeFamilywisePValues(observed, nulls, directionFor(classes));
    return {
      ...model,
      p_value_familywise: pValues[rivals.indexOf(model)],
    };
  });
}
