import { argmax, where } from "../numeric/vector.ts";
import { heldOutOf, innerEntries } from "../pipeline/choose.ts";
import type { Choices } from "../pipeline/estimator.ts";
import type { FitRecord } from "../pipeline/fit-record.ts";
import { weightNorm } from "../pipeline/importance.ts";
import { decisionsOf } from "../pipeline/learn.ts";
import type { ModelFit } from "../pipeline/model-estimator.ts";
import type { Analysis } from "./analysis.ts";
import { directionFor, type FoldPredictions, fitFolds, leadingScore } from "./cross-validate.ts";
import type { Fold } from "./design.ts";

/** A fold under the real labels, with what the results tell about it beyond its predictions. */
export interface ObservedFold extends FoldPredictions {
  /** For each model. */
  choices: Choices[];
  records: FitRecord[];
  /** For each source that selects: the columns that it kept. */
  selected: (Int32Array | undefined)[];
  /** For each source with two classes: |w|, which turns a score into a distance from the hyperplane. */
  norms: (number | undefined)[];
  /** Of the combined sources, the one that did best within the training samples. */
  bestSource?: number;
}

function selectedColumns(fit: ModelFit): Int32Array {
  const { space } = fit.learnt().linear;
  const [kept] = space.toSources(new Float32Array(space.width).fill(1)).values();
  return where(kept.length, (j) => kept[j] !== 0);
}

function bestSourceIn({ combined, classes }: Analysis, { training }: Fold, fits: ModelFit[]): number {
  const entries = innerEntries(training.inner());
  const merit = (k: number): number =>
    directionFor(classes) * leadingScore(heldOutOf(entries, fits[k].innerPrediction(), classes));
  return combined[argmax(combined.map(merit))];
}

export function observeFolds(analysis: Analysis, folds: Fold[]): ObservedFold[] {
  const { plan, classes } = analysis;
  const observed: ObservedFold[] = [];
  for (const { fits, combinedFit, ...predictions } of fitFolds(analysis, folds, 0)) {
    const modelFits = [...fits, ...(combinedFit ? [combinedFit] : [])];
    observed.push({
      ...predictions,
      choices: modelFits.map((fit) => fit.choices()),
      records: modelFits.map((fit) => fit.getRecord()),
      selected: fits.map((fit, k) => (plan.sources[k].settings.select.length ? selectedColumns(fit) : undefined)),
      norms: fits.map((fit) => (classes === 2 ? weightNorm(fit.learnt(), decisionsOf(fit.learnt())[0]) : undefined)),
      bestSource: combinedFit && bestSourceIn(analysis, folds[observed.length], fits),
    });
  }
  return observed;
}
