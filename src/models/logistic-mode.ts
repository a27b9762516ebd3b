/** The mode of a logistic likelihood under a Gaussian prior, by Newton's method (Bishop 2006, §4.3.3). */
import { solverInPlace, timesInPlace, transposeTimesInPlace, weightedProductInPlace } from "../numeric/in-place.ts";
import type { Matrix } from "../numeric/matrix.ts";
import { pad, paddedZeros, unpad } from "../numeric/padded.ts";
import { addMultiple } from "../numeric/vector.ts";

/** Scores that are linear in some parameters, and a quadratic penalty on those. It lives within one `withScratch`. */
export interface PenalisedModel {
  scores(parameters: Float64Array): Float64Array;
  penalty(parameters: Float64Array, scores: Float64Array): number;
  /** Factors the Hessian for each row's curvature, and gives the Newton step from each row's w (y − p). */
  newton(curvature: Float64Array): (parameters: Float64Array, residuals: Float64Array) => Float64Array;
}

export interface Outcomes {
  /** 0 or 1. */
  labels: ArrayLike<number>;
  weights: ArrayLike<number>;
}

export interface Mode {
  parameters: Float64Array;
  /** Of each row's log likelihood. */
  curvature: Float64Array;
}

const MOST_STEPS = 500;
/** While no score has moved by more than this, no curvature has changed by a larger share, so the old factor serves. */
const STALE_AFTER = 0.2;

function loss({ labels, weights }: Outcomes, scores: Float64Array): number {
  let total = 0;
  for (let i = 0; i < scores.length; i++) {
    const error = labels[i] ? -scores[i] : scores[i];
    total += weights[i] * (Math.max(error, 0) + Math.log1p(Math.exp(-Math.abs(error))));
  }
  return total;
}

/** Each row's w (y − p), and its w p (1 − p), which is kept above 0 so that it can be inverted. */
function writeSlopes(
  { labels, weights }: Outcomes,
  scores: Float64Array,
  residuals: Float64Array,
  curvature: Float64Array,
): void {
  for (let i = 0; i < scores.length; i++) {
    const sign = labels[i] ? 1 : -1;
    const odds = Math.exp(Math.max(-100, Math.min(100, sign * scores[i])));
    const miss = 1 / (1 + odds);
    residuals[i] = sign * weights[i] * miss;
    curvature[i] = weights[i] * miss * miss * odds;
  }
}

/** Stops once a step changes no score by more than `tolerance`. */
export function findMode(model: PenalisedModel, outcomes: Outcomes, start: Float64Array, tolerance: number): Mode {
  const [parameters, scores] = [start.slice(), model.scores(start)];
  const [residuals, curvature] = [new Float64Array(scores.length), new Float64Array(scores.length)];
  const objective = (): number => model.penalty(parameters, scores) + loss(outcomes, scores);
  writeSlopes(outcomes, scores, residuals, curvature);
  let stepFrom = model.newton(curvature);
  for (let steps = 0, drift = 0; steps < MOST_STEPS; steps++) {
    if (drift > STALE_AFTER) [stepFrom, drift] = [model.newton(curvature), 0];
    const step = stepFrom(parameters, residuals);
    const change = model.scores(step);
    let largest = 0;
    for (let i = 0; i < change.length; i++) largest = Math.max(largest, Math.abs(change[i]));
    if (!Number.isFinite(largest)) break;
    // A step that moves no score by more than 0.4 always descends; a longer one is halved until it does.
    const before = largest > 0.4 ? objective() : 0;
    let length = 1;
    for (let move = 1; ; move = -length) {
      addMultiple(parameters, move, step);
      addMultiple(scores, move, change);
      if (length * largest <= 0.4 || objective() < before) break;
      length /= 2;
    }
    writeSlopes(outcomes, scores, residuals, curvature);
    if (largest < tolerance) return { parameters, curvature };
    drift += length * largest;
  }
  throw new Error("logistic regression did not converge");
}

interface LinearModel extends PenalisedModel {
  /** The upper triangle of Xᵀ diag(curvature) X. It ends the use of the last `newton`. */
  product(curvature: Float64Array): Matrix;
}

/** scores = X θ, with the penalty Σ precision · θ² / 2. `atStart` is the first `product`, where it is known. */
export function linearModel(x: Matrix, precision: Float64Array, atStart?: Matrix): LinearModel {
  const { rows, columns } = x;
  const [design, hessian] = [pad(x), atStart ? pad(atStart) : paddedZeros(columns, columns)];
  let isKnown = atStart !== undefined;
  return {
    scores: (parameters) => timesInPlace(design, parameters, rows),
    penalty: (parameters) => parameters.reduce((total, value, j) => total + precision[j] * value * value, 0) / 2,
    newton(curvature) {
      if (!isKnown) weightedProductInPlace(hessian, design, curvature);
      isKnown = false;
      const solve = solverInPlace(hessian, precision);
      const ofPrior = new Float64Array(columns);
      return (parameters, residuals) => {
        for (let j = 0; j < columns; j++) ofPrior[j] = -precision[j] * parameters[j];
        return solve(transposeTimesInPlace(design, residuals, ofPrior));
      };
    },
    product(curvature) {
      weightedProductInPlace(hessian, design, curvature);
      return unpad(hessian, columns, columns);
    },
  };
}

/** The columns of x, each times `scale`, and then a column of ones. */
export function withIntercept({ rows, columns, data }: Matrix, scale = 1): Matrix {
  const wider = new Float64Array(rows * (columns + 1)).fill(1);
  for (let i = 0; i < rows; i++) {
    for (let j = 0; j < columns; j++) wider[i * (columns + 1) + j] = scale * data[i * columns + j];
  }
  return { rows, columns: columns + 1, data: wider };
}
