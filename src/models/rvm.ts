/**
 * Relevance vector classification by Laplace's approximation (Tipping 2001, §3). The evidence has many local maxima.
 * The first rounds move every precision at once, as SparseBayes 1 does, which decides among them. Such rounds would
 * then take hundreds more to arrive, so exact changes to one precision at a time finish the climb.
 */
import { cholesky, inverse } from "../numeric/cholesky.ts";
import { addToDiagonal, diagonal, type Matrix, submatrix } from "../numeric/matrix.ts";
import { withScratch } from "../numeric/scratch.ts";
import { indices, pick, pickIndices, sum, where } from "../numeric/vector.ts";
import { constantFit } from "./constant.ts";
import type { Learner } from "./learner.ts";
import { logOdds } from "./logistic.ts";
import { findMode, linearModel, type Outcomes, withIntercept } from "./logistic-mode.ts";
import { leastPrecision, precisionFor, withPosterior } from "./relevance/posterior.ts";
import { improvePrecisions } from "./relevance/sequential.ts";

const JOINT_ROUNDS = 30;
const MOST_ROUNDS = 300;
/** Columns go in a joint round only if, all together, they determine less than this many parameters. */
const NEGLIGIBLE = 0.01;
/** The last Newton step, in log odds. The error that it leaves is far smaller, and the next round corrects it. */
const MODE_TOLERANCE = { meanwhile: 1e-2, final: 1e-8 };

/**
 * From the likelihood's Hessian at the mode `w`, changes `alpha` in place, to Infinity where a column is to go. It may
 * move `w` towards the new mode. False once `alpha` has settled.
 */
type Round = (product: Matrix, alpha: Float64Array, w: Float64Array, least: number) => boolean;

const jointRound: Round = (product, alpha, w, least) =>
  withPosterior(product, ({ active, precision, variance, update }) => {
    active.set(indices(alpha.length));
    precision.set(alpha);
    update(alpha.length, 1);
    for (let k = 0; k < alpha.length; k++) {
      const determined = 1 - alpha[k] * variance[k];
      const next = Math.max(least, precisionFor(determined, w[k] * w[k]));
      alpha[k] = determined * alpha.length < NEGLIGIBLE && next > alpha[k] ? Infinity : next;
    }
    return true;
  });

const sequentialRound: Round = (product, precision, mean, least) =>
  improvePrecisions({ precision, mean, covariance: inverse(cholesky(addToDiagonal(product, precision))) }, least);

/** log odds = Σ weights · scale · k + bias. The starting values suit a scaled kernel whose diagonal is near 1. */
export function fitRelevanceClassifier(
  kernel: Matrix,
  scale: number,
  outcomes: Outcomes,
): { weights: Float64Array; bias: number } {
  const n = kernel.rows;
  let phi = withIntercept(kernel, scale);
  let active = indices(n + 1);
  let alpha: Float64Array = new Float64Array(n + 1).fill(1 / n ** 2);
  let w: Float64Array = new Float64Array(n + 1);
  let known: Matrix | undefined;
  const moveToMode = (tolerance: number): Matrix =>
    withScratch(() => {
      const model = linearModel(phi, alpha, known);
      const mode = findMode(model, outcomes, w, tolerance);
      w = mode.parameters;
      return model.product(mode.curvature);
    });
  for (let round = 0, isMoving = true; isMoving && round < MOST_ROUNDS && active.length > 0; round++) {
    known = moveToMode(MODE_TOLERANCE.meanwhile);
    const least = leastPrecision(sum(diagonal(known)));
    isMoving = (round < JOINT_ROUNDS ? jointRound : sequentialRound)(known, alpha, w, least);
    if (!alpha.includes(Infinity)) continue;
    const kept = where(alpha.length, (k) => alpha[k] < Infinity);
    [phi, known] = [submatrix(phi, indices(n), kept), submatrix(known, kept, kept)];
    [active, alpha, w] = [pickIndices(active, kept), pick(alpha, kept), pick(w, kept)];
  }
  if (active.length > 0) moveToMode(MODE_TOLERANCE.final);
  const weights = new Float64Array(n + 1);
  for (const [k, column] of active.entries()) weights[column] = w[k];
  return { weights: weights.slice(0, n), bias: weights[n] };
}

export const rvm: Learner = {
  task: "classification",
  parameters: ["kernel", "gamma"],
  kernels: ["linear", "rbf"],
  link: "logit",
  fit(lesson) {
    const { view } = lesson;
    const constant = logOdds(lesson);
    if (view.meanSquare === 0) return constantFit(view, constant);
    const { weights, bias } = fitRelevanceClassifier(view.gram(), 1 / view.meanSquare, lesson);
    return {
      decisions: [{ basis: "samples", coefficients: weights.map((weight) => weight / view.meanSquare), bias }],
      choices: { relevance_vectors: weights.filter(Boolean).length },
    };
  },
};
