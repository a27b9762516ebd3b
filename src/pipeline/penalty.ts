/** Selects the penalty by grouped inner folds, which make no assumption about how a cluster's rows depend on each other. */
import { computeWeightedMean, normalEquations, ridgePath } from "../models/ridge/system.ts";
import { type Matrix, times } from "../numeric/matrix.ts";
import { argmax, pick, sum } from "../numeric/vector.ts";
import { computeSubjectWeights } from "../stats/subject-weights.ts";
import { getRowGroups, type RowDependence } from "./dependent-rows.ts";
import type { InnerFold, Training } from "./estimator.ts";
import { centreTarget, computeClusterRelevance, encodeTargets, maximiseEvidence } from "./evidence-penalty.ts";
import type { Input } from "./input.ts";
import { type Candidate, kernelView } from "./learn.ts";
import { interleave } from "./scores.ts";
import type { LinearView } from "./view.ts";

/** Multiples of the kernel's mean diagonal, where there is no estimate from cluster means. Ties go to the first. */
const COARSE_FACTORS = [10, 1, 0.1, 0.01, 0.001];

/** Multiples of the estimate from cluster means, in half decades from 10 to 0.01. */
const FINE_FACTORS = Array.from({ length: 7 }, (_, k) => 10 ** (1 - k / 2));

/** The prior SD of the log penalty about the estimate from cluster means, where every cluster has one label. */
const LOG_PENALTY_SD = 0.5;

/** Up to this fraction of clusters with several rows, inner folds would add sampling noise and no information. */
const MAX_NEGLIGIBLE_FRACTION = 0.1;

export interface PenaltySearch {
  input: Input;
  candidate: Candidate;
  dependence: RowDependence;
  classCount: number;
  /** The rows of the enclosing training set, after feature selection. */
  view: LinearView;
  /** The same for an inner training set, whose features are selected without its held-out samples. */
  getInnerView(training: Training): LinearView;
}

/** Weighted sums over held-out samples, of predictions p and targets y that are centred on the training mean. */
interface HeldOutSums {
  pp: number;
  py: number;
  yy: number;
}

/** Adds one inner fold to `sums`, which has an entry for each of `penalties`. */
function accumulateFold(search: PenaltySearch, fold: InnerFold, penalties: number[], sums: HeldOutSums[]): void {
  const { input, candidate, dependence, classCount } = search;
  const linear = search.getInnerView(fold.training);
  const view = kernelView(linear, candidate);
  const { rowWeights } = getRowGroups(linear, dependence);
  const { basis, bias, unweight } = normalEquations(view, rowWeights);
  const targets = encodeTargets(input.labels(fold.training), classCount);
  const centred = targets.map((target) => centreTarget(target, rowWeights));
  const path = ridgePath(view, centred, rowWeights);
  const solutions = penalties.map((penalty) => path.coefficients(penalty * (view.meanSquare || 1)).map(unweight));
  const observed = interleave(
    encodeTargets(fold.heldLabels, classCount).map((target, k) => {
      const centre = computeWeightedMean(targets[k], rowWeights);
      return target.map((value) => value - centre);
    }),
  );
  const subjects = pick(dependence.samples.subject, fold.held);
  const sampleWeights = computeSubjectWeights(subjects);
  // Each fold counts by its number of subjects, whatever their numbers of samples.
  const foldWeight = new Set(subjects).size / (sampleWeights ? sum(sampleWeights) : subjects.length);
  let design: Matrix | undefined;
  for (const [k, outputs] of solutions.entries()) {
    const { values } = input.score(fold.held, (rows) => {
      design ??= basis === "samples" ? view.cross(rows).products : view.features(rows);
      const predictOutput = (coefficients: Float64Array): Float64Array => {
        const intercept = bias(coefficients);
        return times(design as Matrix, coefficients).map((value) => value + intercept);
      };
      return { values: interleave(outputs.map(predictOutput)) };
    });
    for (let i = 0; i < values.length; i++) {
      // NaN marks a sample that lacks the source.
      if (Number.isNaN(values[i])) continue;
      const weight = foldWeight * (sampleWeights?.[Math.floor(i / targets.length)] ?? 1);
      sums[k].pp += weight * values[i] * values[i];
      sums[k].py += weight * values[i] * observed[i];
      sums[k].yy += weight * observed[i] * observed[i];
    }
  }
}

/**
 * The held-out squared error as a fraction of the target's. No predicted class depends on the scale of the scores, so
 * for a classifier it is that of the best multiple of them, 1 − cosine², continued monotonically to negative cosines.
 */
function computeRelativeError({ pp, py, yy }: HeldOutSums, classCount: number): number {
  const error = classCount ? 1 - ((py * Math.abs(py)) / (pp * yy) || 0) : (yy - 2 * py + pp) / yy || 0;
  return Math.max(error, Number.EPSILON);
}

/**
 * The penalty, in units of the kernel's mean diagonal, at which ridge regression best predicts the inner folds. With
 * few clusters that choice is noisy, so their Gaussian log likelihood is combined with a prior about the estimate from
 * cluster means. Undefined where that estimate suffices.
 */
export function selectPenalty(search: PenaltySearch, training: Training): number | undefined {
  const { input, candidate, dependence, classCount, view } = search;
  const groups = getRowGroups(view, dependence);
  const targets = encodeTargets(input.labels(training), classCount);
  const relevance = computeClusterRelevance(targets, groups);
  if (relevance > 0 && dependence.repeatedFraction <= MAX_NEGLIGIBLE_FRACTION) return undefined;
  const reference = relevance > 0 ? maximiseEvidence(kernelView(view, candidate), targets, groups).penalty : 1;
  const factors = relevance > 0 ? FINE_FACTORS : COARSE_FACTORS;
  const penalties = factors.map((factor) => factor * reference);
  const sums = penalties.map(() => ({ pp: 0, py: 0, yy: 0 }));
  for (const fold of training.inner()) accumulateFold(search, fold, penalties, sums);
  const logPosteriors = factors.map(
    (factor, k) =>
      -groups.clusters.length * Math.log(computeRelativeError(sums[k], classCount)) -
      relevance * (Math.log(factor) / LOG_PENALTY_SD) ** 2,
  );
  return penalties[argmax(logPosteriors)];
}
