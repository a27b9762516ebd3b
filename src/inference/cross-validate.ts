import type { Column } from "../numeric/column.ts";
import { pick } from "../numeric/vector.ts";
import { heldOutOf } from "../pipeline/choose.ts";
import type { CombinedFit, Evidence } from "../pipeline/combine/combiner.ts";
import { outputsFor, type Prediction } from "../pipeline/estimator.ts";
import type { ModelFit } from "../pipeline/model-estimator.ts";
import { concatenate, pickScores } from "../pipeline/scores.ts";
import { joinsKernels } from "../pipeline/settings.ts";
import type { HeldOut } from "../stats/held-out.ts";
import { higherIsBetter, leadingMetric, metric } from "../stats/metrics.ts";
import { type Analysis, COMBINED, naming } from "./analysis.ts";
import type { Fold } from "./design.ts";
import { classCount, type Plan } from "./plan.ts";

/** What each model predicted for a fold's held-out samples, in the order of the analysis's names. */
export interface FoldPredictions {
  repeat: number;
  index: number;
  held: Int32Array;
  predictions: Prediction[];
}

export interface FittedFold extends FoldPredictions {
  fits: ModelFit[];
  combinedFit?: CombinedFit;
}

const describeFold = ({ repeat, index }: Fold, permutation: number): string =>
  `fold ${index + 1} of repeat ${repeat + 1}${permutation ? `, permutation ${permutation}` : ""}`;

function fitSources({ plan, fitSource }: Analysis, fold: Fold, permutation: number, scoresOnly: boolean): FittedFold {
  const { repeat, index, held, training } = fold;
  const isStacked = plan.combine !== undefined && !joinsKernels(plan.combine.method);
  const [fits, predictions]: [ModelFit[], Prediction[]] = [[], []];
  for (const [k, { name }] of plan.sources.entries()) {
    naming(
      name,
      () => describeFold(fold, permutation),
      () => {
        fits.push(fitSource(k, training));
        predictions.push(scoresOnly && !isStacked ? fits[k].score(held) : fits[k].predict(held));
      },
    );
  }
  return { repeat, index, held, fits, predictions };
}

function joinPredictions(parts: Prediction[]): Prediction {
  return {
    score: concatenate(parts.map(({ score }) => score)),
    probability: parts[0].probability && concatenate(parts.map(({ probability }) => probability as Float64Array)),
  };
}

/** The leak of the published protocol: the other folds' predictions, from models that trained on this fold's samples. */
function publishedEvidence({ combined, classes }: Analysis, { training }: Fold, repeat: FoldPredictions[]): Evidence {
  const order = repeat.flatMap(({ held }) => [...held]);
  const positions = training.samples.map((sample) => order.indexOf(sample));
  const predictions = combined.map((k) => {
    const { score, probability } = joinPredictions(repeat.map(({ predictions }) => predictions[k]));
    const { values, spread } = pickScores({ values: score, spread: probability }, positions, outputsFor(classes));
    return { score: values, probability: spread };
  });
  return { samples: training.samples, labels: training.labels, predictions };
}

/** Fits and predicts the folds in turn. Under the published protocol they must be whole repeats. */
export function* fitFolds(
  analysis: Analysis,
  folds: Fold[],
  permutation: number,
  scoresOnly = false,
): Generator<FittedFold> {
  const { combine } = analysis.plan;
  const ahead =
    combine?.protocol === "published"
      ? folds.map((fold) => fitSources(analysis, fold, permutation, scoresOnly))
      : undefined;
  for (const [i, fold] of folds.entries()) {
    const fitted = ahead?.[i] ?? fitSources(analysis, fold, permutation, scoresOnly);
    if (combine) {
      const sameRepeat = ahead?.filter(({ repeat }) => repeat === fold.repeat);
      const evidence = sameRepeat && (() => publishedEvidence(analysis, fold, sameRepeat));
      naming(
        COMBINED,
        () => describeFold(fold, permutation),
        () => {
          fitted.combinedFit = analysis.fitCombined(fold.training, fitted.fits, evidence);
          const own = analysis.combined.map((k) => fitted.predictions[k]);
          fitted.predictions.push(fitted.combinedFit.predictFrom(own, fold.held, scoresOnly));
        },
      );
    }
    yield fitted;
  }
}

/** One model's predictions over all folds, beside the labels. */
export function collectHeldOut(
  folds: FoldPredictions[],
  model: number,
  plan: Plan<unknown>,
  labels = plan.target.values,
): HeldOut {
  const count = folds.reduce((total, { held }) => total + held.length, 0);
  const [sample, repeat, fold] = [0, 0, 0].map(() => new Int32Array(count));
  let at = 0;
  for (const { held, repeat: ownRepeat, index } of folds) {
    for (let i = 0; i < held.length; i++, at++) {
      sample[at] = held[i];
      repeat[at] = ownRepeat;
      fold[at] = index;
    }
  }
  const prediction = joinPredictions(folds.map(({ predictions }) => predictions[model]));
  const heldOut = heldOutOf({ sample, repeat, fold, observed: pick(labels, sample) }, prediction, classCount(plan));
  return withSubjects(heldOut, plan.subject);
}

/** Adds `HeldOut.subject` where it matters. */
export function withSubjects(heldOut: HeldOut, { values, levels = [] }: Column): HeldOut {
  const hasRepeats = heldOut.classes === 0 && levels.length < values.length;
  return hasRepeats ? { ...heldOut, subject: pick(values, heldOut.sample) } : heldOut;
}

/**
 * The whole analysis under one labelling: each model's held-out predictions. `scoresOnly` spares the probabilities,
 * unless a combiner reads them.
 */
export function crossValidate(
  analysis: Analysis,
  permutation: number,
  { folds, scoresOnly = permutation > 0 }: { folds?: Fold[]; scoresOnly?: boolean } = {},
): HeldOut[] {
  const { design, names, plan } = analysis;
  const labels = design.labels(permutation);
  const done: FoldPredictions[] = [];
  // Only the predictions are kept: a fit can hold a copy of the features.
  for (const { repeat, index, held, predictions } of fitFolds(
    analysis,
    folds ?? design.split(labels),
    permutation,
    scoresOnly,
  )) {
    done.push({ repeat, index, held, predictions });
  }
  return names.map((_, model) => collectHeldOut(done, model, plan, labels));
}

export const leadingScore = (heldOut: HeldOut): number => metric(leadingMetric(heldOut.classes), heldOut);

/** +1 where a higher leading metric is better, and −1 where a lower one is. */
export const directionFor = (classes: number): number => (higherIsBetter(leadingMetric(classes)) ? 1 : -1);
