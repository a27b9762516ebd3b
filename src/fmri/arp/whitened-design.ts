// Generalised least squares for one AR(p) process. Every effect is a weighted sum of the whitened series.
import { type Cholesky, cholesky, solveMany } from "../../numeric/cholesky.ts";
import { diagonal, type Matrix } from "../../numeric/matrix.ts";
import { crossProduct, multiply } from "../../numeric/product.ts";
import { addMultiple, sum } from "../../numeric/vector.ts";
import { computeCorrectionWeight } from "../separate-trials.ts";
import { computeLogDeterminant, createWhiteningFilter } from "./process.ts";
import { toPartials } from "./process-fit.ts";
import { whitenColumns } from "./series.ts";

export interface WhitenedDesign {
  filter: Matrix;
  /** Scans × rank: the design's orthonormal basis, after whitening. */
  regressors: Matrix;
  /** Of the cross product of `regressors`. */
  factor: Cholesky;
}

export function whitenDesign(orthonormal: Matrix, parameters: Float64Array): WhitenedDesign {
  const filter = createWhiteningFilter(toPartials(parameters));
  const regressors = whitenColumns(orthonormal, filter);
  return { filter, regressors, factor: cholesky(crossProduct(regressors)) };
}

/** The dot product of each column of `a` with the same column of `b`. */
export function dotColumns(a: Matrix, b: Matrix): Float64Array {
  const totals = new Float64Array(a.columns);
  for (let row = 0, index = 0; row < a.rows; row++) {
    for (let column = 0; column < a.columns; column++, index++) totals[column] += a.data[index] * b.data[index];
  }
  return totals;
}

/** Scans × contrasts: the weights of the whitened series. `contrasts` is rank × contrasts. */
export function computeContrastWeights({ regressors, factor }: WhitenedDesign, contrasts: Matrix): Matrix {
  return multiply(regressors, solveMany(factor, contrasts));
}

/** The same for least squares separate. Each column of `conditions` selects the condition of that column of `trials`. */
export function computeTrialWeights(design: WhitenedDesign, conditions: Matrix, trials: Matrix): Matrix {
  const whitened = whitenColumns(trials, design.filter);
  const coefficients = solveMany(design.factor, crossProduct(design.regressors, whitened));
  const totalSquares = dotColumns(whitened, whitened);
  addMultiple(whitened.data, -1, multiply(design.regressors, coefficients).data);
  const conditionCoefficients = dotColumns(conditions, coefficients);
  const corrections = dotColumns(whitened, whitened).map((residualSquares, trial) =>
    computeCorrectionWeight(totalSquares[trial], residualSquares, conditionCoefficients[trial]),
  );
  const weights = computeContrastWeights(design, conditions);
  for (let i = 0; i < weights.data.length; i++) weights.data[i] += corrections[i % trials.columns] * whitened.data[i];
  return weights;
}

/** The variance of each contrast under noise of variance 1. */
export function computeUnitVariances({ factor }: WhitenedDesign, contrasts: Matrix): Float64Array {
  return dotColumns(contrasts, solveMany(factor, contrasts));
}

/**
 * The log variance of each contrast when the noise is scaled so that the determinant term of the restricted
 * likelihood is 0. To first order, the expected whitened residual sum of squares is then the same for every process,
 * so differences of this value are those of the contrast's log variance, given that sum.
 */
export function computeScaledLogVariances(design: WhitenedDesign, contrasts: Matrix): Float64Array {
  const { rows, columns } = design.regressors;
  const logDeterminant =
    computeLogDeterminant(design.filter, rows) + 2 * sum(diagonal(design.factor.upper).map(Math.log));
  return computeUnitVariances(design, contrasts).map((value) => Math.log(value) - logDeterminant / (rows - columns));
}
