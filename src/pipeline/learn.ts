import type { Decision, Fitted, Learner, Lesson } from "../models/learner.ts";
import type { Parameters } from "../models/settings.ts";
import type { View } from "../models/view.ts";
import { IndefiniteError } from "../numeric/cholesky.ts";
import { times } from "../numeric/matrix.ts";
import { InputError } from "../problems.ts";
import { countClasses } from "../stats/priors.ts";
import { getRowGroups, type RowDependence } from "./dependent-rows.ts";
import { encodeTargets, estimatePenalty } from "./evidence-penalty.ts";
import type { PenaltyMethod } from "./fit-record.ts";
import { interleave, type Scores } from "./scores.ts";
import { GaussianView, type LinearView } from "./view.ts";

/** A learner with one value for each of its parameters. */
export interface Candidate {
  learner: Learner;
  parameters: Parameters;
  /** Present if the training rows are dependent and `parameters` leave the penalty to the pipeline. */
  dependence?: RowDependence;
  /** The penalty that inner folds selected. Without it, each fit to dependent rows estimates its own. */
  penalty?: Lesson["penalty"];
}

/** Labels, with what follows from them alone. */
export interface Targets {
  labels: Float64Array;
  classes: number;
  weights: Float64Array;
}

export interface Learnt {
  learner: Learner;
  linear: LinearView;
  /** The same view, or a Gaussian kernel over it. */
  view: View;
  /** One, or one for each class against the rest. */
  fits: Fitted[];
  scoresOnly: boolean;
}

export function targetsOf(labels: Float64Array, classes: number, balance = true): Targets {
  const weights = new Float64Array(labels.length).fill(1);
  if (classes && balance) {
    const counts = countClasses(labels, classes);
    for (let i = 0; i < labels.length; i++) weights[i] = labels.length / (classes * counts[labels[i]]);
  }
  return { labels, classes, weights };
}

export const hasClassWeights = ({ weights }: Targets): boolean => weights.some((weight) => weight !== 1);

/** What chooses the penalty when `learn` fits `candidate`. */
export function getPenaltyMethod({ learner, parameters, dependence, penalty }: Candidate): PenaltyMethod | undefined {
  if (penalty) return "inner-folds";
  if (dependence) return "cluster-evidence";
  if (!learner.maximisesEvidence?.(parameters)) return undefined;
  return parameters.prior === false ? "evidence-without-prior" : "evidence";
}

/** A matrix that cannot be factored under a penalty that the user stated is the input's fault. */
export function underPenalty<Result>(parameters: Parameters, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const stated = (["alpha", "C", "shrinkage"] as const).find((name) => typeof parameters[name] === "number");
    if (!(error instanceof IndefiniteError) || !stated) throw error;
    throw new InputError({
      code: "penalty-too-weak",
      message: `at ${stated} = ${parameters[stated]} the penalty is lost in rounding, and the features do not determine the model`,
      remedy: `Leave ${stated} unstated, or penalise more.`,
    });
  }
}

const fitBy = (learner: Learner, lesson: Lesson): Fitted => underPenalty(lesson.parameters, () => learner.fit(lesson));

interface LearnOptions extends Pick<Lesson, "tolerance" | "scoresOnly"> {
  enclosing?: { learnt: Learnt; positions: Int32Array };
  previous?: Learnt;
  /** The fits of this candidate to these same rows and features, where they have been made before. */
  known?: Fitted[];
}

export function kernelView(linear: LinearView, { learner, parameters }: Candidate): View {
  if ((parameters.kernel ?? learner.kernels[0]) !== "rbf") return linear;
  const gamma = parameters.gamma ?? 1 / (linear.meanSquare || 1);
  return linear.remember(`gaussian ${gamma}`, () => new GaussianView(linear, gamma));
}

export function learn(
  linear: LinearView,
  { labels, classes, weights }: Targets,
  candidate: Candidate,
  { enclosing, previous, known, tolerance, scoresOnly = false }: LearnOptions = {},
): Learnt {
  const { learner, parameters, dependence } = candidate;
  const view = kernelView(linear, candidate);
  if (known) return { learner, linear, view, scoresOnly, fits: known };
  const groups = dependence && getRowGroups(linear, dependence);
  const penalty = candidate.penalty ?? (groups && estimatePenalty(view, encodeTargets(labels, classes), groups));
  const lesson = (targets: Targets, k: number): Lesson => ({
    view,
    labels: targets.labels,
    classes: targets.classes,
    weights: targets.weights,
    parameters,
    penalty,
    rowWeights: groups?.rowWeights,
    scoresOnly,
    tolerance,
    previous: previous?.fits[k],
    enclosing: enclosing && { fitted: enclosing.learnt.fits[k], positions: enclosing.positions },
  });
  if (classes <= 2 || learner.multiclass) {
    return { learner, linear, view, scoresOnly, fits: [fitBy(learner, lesson({ labels, classes, weights }, 0))] };
  }
  const fits = Array.from({ length: classes }, (_, k) => {
    const isMember = labels.map((label) => Number(label === k));
    return fitBy(learner, lesson(targetsOf(isMember, 2, parameters.balance), k));
  });
  return { learner, linear, view, scoresOnly, fits };
}

export const decisionsOf = ({ fits }: Learnt): Decision[] =>
  fits.length === 1 ? fits[0].decisions : fits.flatMap(({ decisions }) => decisions);

function decide(view: View, { basis, coefficients, bias }: Decision, rows: Int32Array): Float64Array {
  const values = times(basis === "samples" ? view.cross(rows).products : view.features(rows), coefficients);
  for (let i = 0; i < values.length; i++) values[i] += bias;
  return values;
}

export function scoresOf(learnt: Learnt, rows: Int32Array, withSpread = true): Scores {
  const { learner, view, fits } = learnt;
  const values = interleave(decisionsOf(learnt).map((decision) => decide(view, decision, rows)));
  for (let i = 0; i < values.length; i++) if (!Number.isFinite(values[i])) throw new Error("a score is not finite");
  const spread = withSpread && !learnt.scoresOnly ? learner.spread : undefined;
  return { values, spread: spread && interleave(fits.map((fitted) => spread(fitted, view.cross(rows)))) };
}
