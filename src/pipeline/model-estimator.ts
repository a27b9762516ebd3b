import type { ModelSettings } from "../models/settings.ts";
import { lazy } from "../numeric/lazy.ts";
import { type Matrix, times } from "../numeric/matrix.ts";
import { getAssumedPriors } from "../stats/priors.ts";
import { logOddsSlopes } from "./calibration.ts";
import { type Grid, gridOf } from "./candidates.ts";
import { innerEntries } from "./choose.ts";
import { getRowGroups } from "./dependent-rows.ts";
import { type Choices, type Fit, outputsFor, type Prediction, type Training } from "./estimator.ts";
import { createFitRecord, type FitRecord } from "./fit-record.ts";
import { refitInnerFolds } from "./inner-scores.ts";
import type { Input } from "./input.ts";
import {
  type Candidate,
  getPenaltyMethod,
  hasClassWeights,
  type Learnt,
  learn,
  scoresOf,
  underPenalty,
} from "./learn.ts";
import { type Prepared, prepareLesson } from "./lesson.ts";
import { selectPenalty } from "./penalty.ts";
import { saveLearnt } from "./save-learnt.ts";
import { type Readout, readOut, type Scores } from "./scores.ts";
import { type Chain, follow, pathCount } from "./select/chain.ts";
import type { TuneMetric } from "./settings.ts";
import type { Space } from "./space.ts";
import { areUnequal, midpointThresholds } from "./threshold.ts";
import { type Setting, tune, tunedValues } from "./tuning.ts";
import type { LinearView } from "./view.ts";

/** What all models of a study have in common. */
export interface Goal {
  /** The number of classes, or 0 for regression. */
  classes: number;
  tuneOn?: TuneMetric[];
  /** The proportion of positives at which `tune_on: brier` scores, where the study states one. */
  prevalence?: number;
  /** Never recalibrate a learner's probabilities, as the published studies did not. Such a fit cannot be saved. */
  ownProbabilities: boolean;
}

export interface ModelFit extends Fit {
  /** `predict` without the probabilities, which can cost more than the fit. */
  score(samples: Int32Array): Prediction;
  /** What this fit's setting predicts for the held-out samples of each inner fold in turn. */
  innerPrediction(): Prediction;
  learnt(): Learnt;
  /** The training rows' space before selection. */
  prepared(): Space;
}

/** For a learner whose predictions are one matrix times the labels: that matrix, kept for each fold that comes back. */
function smoothersOf(
  input: Input,
  { typical: { learner, parameters } }: Grid,
): (training: Training, rows: Int32Array) => Matrix | undefined {
  const kept = new Map<Int32Array, Map<Int32Array, Matrix | undefined>>();
  return (training, rows) => {
    if (!learner.smoother || !training.lasting) return undefined;
    return kept.getOrInsert(training.samples, new Map()).getOrInsertComputed(rows, () => {
      const view = input.view({ ...training, lasting: false });
      return underPenalty(parameters, () => learner.smoother?.(view, parameters, rows));
    });
  };
}

/**
 * The one pipeline: prepare, select, tune, fit, threshold and calibrate, all on the training samples alone. Outer
 * folds, permutations, searchlights and the final model all come through here.
 */
export function modelEstimator(
  input: Input,
  chain: Chain,
  model: ModelSettings,
  goal: Goal,
): (training: Training) => ModelFit {
  const { classes, tuneOn } = goal;
  const grid = gridOf(model, input.dependence);
  const { learner } = grid.typical;
  const link: Readout["link"] = learner.link && learner.multiclass && classes > 2 ? "softmax" : learner.link;
  const plain: Readout = { link, thresholds: new Array(outputsFor(classes)).fill(0) };
  const isTuned = grid.candidates.length * pathCount(chain) > 1;
  const scoresOnly = chain.length > 0 && !goal.ownProbabilities && !tuneOn?.includes("brier");
  const smootherFor = isTuned || chain.length || input.dropsCap ? undefined : smoothersOf(input, grid);

  return (training) => {
    const lesson = lazy(() => prepareLesson(input, training, grid, classes));
    const innerLabels = lazy(() => innerEntries(training.inner()).observed);
    const getRowWeights = ({ dependence }: Candidate): Float64Array | undefined =>
      dependence && getRowGroups(lesson().viewIn(lesson().space), dependence).rowWeights;
    const thresholded =
      classes > 0 &&
      model.balance !== false &&
      (learner.oneClass || areUnequal(lesson().labels, classes, getRowWeights(grid.typical)));
    const readoutFor = (inner: () => Scores): Readout =>
      thresholded ? { link, thresholds: midpointThresholds(inner().values, innerLabels(), classes) } : plain;
    const priorSettings = {
      assumedPriors: getAssumedPriors(training.labels, classes, model.balance),
      prevalence: goal.prevalence,
    };
    const tuned: Setting = isTuned
      ? tune({ input, grid, chain, outer: lesson(), scoresOnly }, training, { readoutFor, tuneOn, priorSettings })
      : { chain, path: 0, candidate: grid.typical };
    const selectFeatures = (prepared: Prepared): LinearView =>
      prepared.viewIn(follow(tuned.chain, prepared, tuned.path)[0]);
    const view = lazy(() => selectFeatures(lesson()));
    const { candidate } = tuned;
    const getInnerView = (inner: Training): LinearView =>
      selectFeatures(prepareLesson(input, inner, grid, classes, lesson()));
    const penalty =
      candidate.dependence &&
      selectPenalty(
        { input, candidate, dependence: candidate.dependence, classCount: classes, view: view(), getInnerView },
        training,
      );
    // The inner scores of tuning are those of another penalty.
    const setting: Setting = penalty ? { ...tuned, candidate: { ...candidate, penalty }, scores: undefined } : tuned;
    // A learner cannot know that its features were picked for their fit to these labels, or that its rows are
    // dependent, and would be too sure. A GP's prior expects signal even in noise. With more features than rows, its
    // predictive variance swamps the score, and could not be saved without the rows.
    const needsSlopes = (): boolean =>
      !goal.ownProbabilities &&
      (chain.length > 0 ||
        input.dependence !== undefined ||
        (learner.spread !== undefined && (model.prior !== false || input.width >= lesson().rows.length)));
    const learnt = lazy(() => {
      const { sweep = {} } = training;
      const options = { scoresOnly: needsSlopes(), previous: sweep.previous };
      sweep.previous = learn(view(), lesson().targets, setting.candidate, options);
      return sweep.previous;
    });
    const refit = (): Scores =>
      refitInnerFolds({ input, grid, chain: setting.chain, outer: lesson() }, training.inner(), setting, learnt());
    const innerScores = lazy(() => setting.scores ?? refit());
    const boundary = readoutFor(innerScores);
    const readout = lazy(() =>
      link && needsSlopes()
        ? { ...boundary, slopes: logOddsSlopes(innerScores().values, innerLabels(), classes, model.balance) }
        : boundary,
    );

    let isSmoothed = false;
    function predict(samples: Int32Array, own: Readout): Prediction {
      const scores = input.score(samples, (rows) => {
        const smoother = smootherFor?.(training, rows);
        isSmoothed = smoother !== undefined;
        return smoother
          ? { values: times(smoother, input.labels(training)) }
          : scoresOf(learnt(), rows, own.link !== undefined);
      });
      return readOut(scores, own);
    }
    function choices(): Choices {
      if (isSmoothed) return {};
      const { linear, fits } = learnt();
      return {
        ...tunedValues(setting, grid),
        ...(chain.length && input.layout ? { features: linear.width } : {}),
        ...linear.space.facts,
        ...(fits.length === 1 ? fits[0].choices : {}),
        ...(thresholded && classes === 2 ? { score_threshold: boundary.thresholds[0] } : {}),
      };
    }
    const getRecord = (): FitRecord =>
      createFitRecord({
        penalty: getPenaltyMethod(setting.candidate),
        capped: input.hasCap && !input.dropsCap?.(training),
        levels_pooled: input.poolsLevels?.(training),
        tuned: isTuned,
        subjects_weighted: getRowWeights(candidate) !== undefined,
        classes_weighted: classes > 0 && !learner.ignoresClassWeights && hasClassWeights(lesson().targets),
        threshold_moved: thresholded,
        recalibrated: readout().slopes !== undefined,
      });
    return {
      predict: (samples) => predict(samples, readout()),
      score: (samples) => predict(samples, { thresholds: boundary.thresholds }),
      innerPrediction: lazy(() => readOut(innerScores(), readout())),
      learnt,
      prepared: () => lesson().space,
      choices,
      getRecord,
      save: lazy(() => saveLearnt(learnt(), readout())),
    };
  };
}
