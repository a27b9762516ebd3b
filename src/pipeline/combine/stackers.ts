import { growTree, importances } from "../../models/cart.ts";
import { fitLogistic } from "../../models/logistic.ts";
import { lazy } from "../../numeric/lazy.ts";
import { matrixFrom, transpose } from "../../numeric/matrix.ts";
import { stream } from "../../numeric/random.ts";
import { dot, mean, sum } from "../../numeric/vector.ts";
import { logOddsSlopes } from "../calibration.ts";
import { outputsFor } from "../estimator.ts";
import { createFitRecord } from "../fit-record.ts";
import { hasClassWeights, type Targets, targetsOf } from "../learn.ts";
import type { SavedModel } from "../saved.ts";
import { termsOf } from "../steps/encoding.ts";
import type { Combiner, CombinerContext, Evidence } from "./combiner.ts";
import { applyStack, inputsOf, logOdds, orNeutral, type Rule, type Stack } from "./stack.ts";

const MIN_SPLIT = 10;
const LEAF_SHARE = 0.1;

/** Fits a rule to the inputs, and says how much each counts. The first `fromSources` inputs are probabilities. */
type Stacker = (
  lesson: { inputs: Float64Array[]; labels: Float64Array; fromSources: number },
  context: CombinerContext,
) => { rule: Rule; importance(): ArrayLike<number>; targets?: Targets };

/** A source without probabilities that does no better than chance gets next to no slope, and cannot outvote the others. */
function slopesOf({ predictions, labels }: Evidence, { classes, model }: CombinerContext): number[] {
  return predictions.flatMap(({ score, probability }) =>
    probability || !classes
      ? new Array(outputsFor(classes)).fill(0)
      : logOddsSlopes(score, labels, classes, model.balance),
  );
}

function stacking(stacker: Stacker): Combiner {
  return (context) => (training, fits, makeEvidence) => {
    const { classes, covariates, settings } = context;
    const evidence = makeEvidence();
    const terms = termsOf(settings.columns, covariates, training.samples);
    const partial = { classes, terms, slopes: slopesOf(evidence, context) };
    const inputs = inputsOf(partial, evidence.predictions, covariates, evidence.samples);
    const fromSources = inputs.length - terms.length;

    const { rule, importance, targets } = stacker({ inputs, labels: evidence.labels, fromSources }, context);
    const stack: Stack = { ...partial, rule };
    return {
      stacked: { stack, evidence },
      predictFrom: (predictions, samples) => applyStack(stack, predictions, covariates, samples),
      choices: () => ({}),
      getRecord: () =>
        createFitRecord({
          classes_weighted: targets && hasClassWeights(targets),
          sources_calibrated: classes > 0 && evidence.predictions.some(({ probability }) => !probability),
        }),
      contributions() {
        const names = [
          ...settings.sources.flatMap((name) => new Array(outputsFor(classes)).fill(name)),
          ...terms.map(({ column }) => column),
        ];
        const values = Array.from(importance());
        const shareOf = (name: string): number => sum(values.filter((_, k) => names[k] === name)) / (sum(values) || 1);
        return Object.fromEntries(names.map((name) => [name, shareOf(name)]));
      },
      save: () => ({ kind: "stack", sources: fits.map((fit) => fit.save() as SavedModel), stack }),
    };
  };
}

const averaging = stacking(({ inputs }) => ({ rule: { kind: "mean" }, importance: () => inputs.map(() => 1) }));

/**
 * A mean of probabilities is too cautious, so it is recalibrated. That changes no class, and
 * where every source has probabilities, a permutation needs no inner folds.
 */
export const meanCombiner: Combiner = (context) => {
  const { classes, covariates } = context;
  const combine = averaging(context);
  return (training, fits, makeEvidence) => {
    const evidence = lazy(makeEvidence);
    const none = new Float64Array();
    const predictions = fits.map(() => ({ score: none, probability: none }));
    const needsEvidence = classes > 0 && fits.some((fit) => !fit.learnt().learner.link);
    const plain = combine(
      training,
      fits,
      needsEvidence ? evidence : () => ({ samples: new Int32Array(), labels: none, predictions }),
    );
    if (!classes || context.ownProbabilities) return plain;
    const recalibrated = lazy((): Stack => {
      const { samples, labels, predictions } = evidence();
      const slopes = logOddsSlopes(
        plain.predictFrom(predictions, samples).score,
        labels,
        classes,
        context.model.balance,
      );
      return { ...(plain.stacked?.stack as Stack), rule: { kind: "mean", slopes } };
    });
    return {
      ...plain,
      predictFrom: (own, samples, scoresOnly) =>
        scoresOnly ? plain.predictFrom(own, samples) : applyStack(recalibrated(), own, covariates, samples),
      getRecord: () => ({ ...plain.getRecord(), recalibrated: true }),
      save: () => ({ ...plain.save(), stack: recalibrated() }),
    };
  };
};

/**
 * Gives those who lack a source the value of someone else, drawn without regard to class. At one shared value they
 * would make a leaf of their own, and the tree would learn who lacks the source.
 */
function withGapsFilled(values: Float64Array, input: number): Float64Array {
  if (!values.includes(Number.NaN)) return values;
  const [known, random] = [values.filter((value) => !Number.isNaN(value)), stream(0, "gaps", input)];
  return values.map((value) => (Number.isNaN(value) ? known[random.below(known.length)] : value));
}

/**
 * CART over the sources' probabilities (Hahn et al. 2011). Every tree has the leaf size of the one that is shown and
 * saved, so that the folds test that model; the published protocol lets the folds' leaves be of any size.
 */
export const treeCombiner = stacking(({ inputs, labels }, { classes, model, settings }) => {
  const targets = targetsOf(labels, classes, model.balance);
  const tree = growTree({
    inputs: inputs.map(withGapsFilled),
    labels,
    classes,
    weights: targets.weights,
    minSplit: MIN_SPLIT,
    minLeaf: settings.protocol === "published" ? 1 : Math.ceil(LEAF_SHARE * labels.length),
  });
  return { rule: { kind: "tree", tree }, importance: () => importances(tree), targets };
});

/**
 * Penalised logistic regression. The sources enter as log odds, unscaled, so that one without evidence stays near
 * zero; plain columns are standardised.
 */
export const logisticCombiner = stacking(({ inputs, labels, fromSources }, { classes, model }) => {
  const raw = inputs.map((values, k) => (k < fromSources ? values.map((p) => logOdds(orNeutral(p, classes))) : values));
  const centres = raw.map(mean);
  const centred = raw.map((values, k) => values.map((value) => value - centres[k]));
  const spreads = centred.map((values) => Math.sqrt(dot(values, values) / values.length));
  const units = spreads.map((spread, k) => (k < fromSources ? 1 : spread || 1));
  const x = transpose(matrixFrom(centred.map((values, k) => values.map((value) => value / units[k]))));
  const outputs = Array.from({ length: outputsFor(classes) }, (_, k) => {
    const isMember = classes === 2 ? labels : labels.map((label) => Number(label === k));
    const fitted = fitLogistic(x, isMember, targetsOf(isMember, 2, model.balance).weights, 1);
    const weights = fitted.weights.map((weight, input) => weight / units[input]);
    return { weights, intercept: fitted.intercept - dot(weights, centres) };
  });
  const importance = (): number[] =>
    spreads.map((spread, k) => spread * sum(outputs.map(({ weights }) => Math.abs(weights[k]))));
  return { rule: { kind: "logistic", outputs }, importance, targets: targetsOf(labels, classes, model.balance) };
});
