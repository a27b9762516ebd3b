import { symmetricEigen } from "../numeric/eigen.ts";
import { diagonal, type Matrix, rowOf, submatrix, times, transpose, transposeTimes, zeros } from "../numeric/matrix.ts";
import { crossProduct, multiply } from "../numeric/product.ts";
import { dot, indices, where } from "../numeric/vector.ts";

/**
 * A design X, and the orthonormal basis Q = X B of its columns in which QᵀSQ is diagonal, where S adds each scan's two
 * neighbours. In that basis the normal equations under any AR(1) noise are diagonal but for the two end scans.
 */
export interface Basis {
  /** X: scans × regressors. */
  design: Matrix;
  /** B: regressors × rank. */
  change: Matrix;
  /** The diagonal of QᵀSQ. */
  spectrum: Float64Array;
  /** The first and last rows of Q. */
  ends: [Float64Array, Float64Array];
  /** The length of each column of X, or 1 where it is zero. */
  lengths: Float64Array;
  /** Unit rows that span the weights which leave X unchanged, once its columns have unit length. */
  nullSpace: Matrix;
}

/** A direction with a smaller share of the design's sum of squares is the rounding of a redundant column. */
export const REDUNDANT = 1e-10;

/** S X: each row is the sum of the rows `lag` before and after it. */
export function neighbourSums({ rows, columns, data }: Matrix, lag = 1): Matrix {
  const result = zeros(rows, columns);
  const distance = lag * columns;
  for (let at = distance; at < data.length; at++) {
    result.data[at] += data[at - distance];
    result.data[at - distance] += data[at];
  }
  return result;
}

export function basisOf(design: Matrix): Basis {
  const p = design.columns;
  const gram = crossProduct(design);
  const lengths = diagonal(gram).map((square) => Math.sqrt(square) || 1);
  const cosines = gram.data.map((value, at) => value / (lengths[Math.floor(at / p)] * lengths[at % p]));
  const { values, vectors } = symmetricEigen({ ...gram, data: cosines });
  const kept = where(p, (i) => values[i] > REDUNDANT);
  const dropped = where(p, (i) => values[i] <= REDUNDANT);

  const whitening = transpose(submatrix(vectors, kept, indices(p)));
  for (let i = 0, at = 0; i < p; i++) for (const k of kept) whitening.data[at++] /= lengths[i] * Math.sqrt(values[k]);
  const orthonormal = multiply(design, whitening);
  const lag = symmetricEigen(crossProduct(orthonormal, neighbourSums(orthonormal)));
  const change = multiply(whitening, transpose(lag.vectors));
  return {
    design,
    change,
    spectrum: lag.values,
    ends: [transposeTimes(change, rowOf(design, 0)), transposeTimes(change, rowOf(design, design.rows - 1))],
    lengths,
    nullSpace: submatrix(vectors, dropped, indices(p)),
  };
}

export const degreesOfFreedom = ({ design, change }: Basis): number => design.rows - change.columns;

/** Whether the data determine this weighted sum of the regressors' coefficients. */
export function isEstimable({ lengths, nullSpace }: Basis, weights: Float64Array): boolean {
  const scaled = weights.map((weight, i) => weight / lengths[i]);
  const outside = times(nullSpace, scaled);
  return dot(outside, outside) <= 1e-8 * dot(scaled, scaled);
}

/** Qᵀ Y, for scans × anything. */
export function coordinates({ design, change }: Basis, series: Matrix): Matrix {
  return crossProduct(change, crossProduct(design, series));
}

/** Y − Q Qᵀ Y. */
export function residuals(basis: Basis, series: Matrix): Matrix {
  const fitted = multiply(basis.design, multiply(basis.change, coordinates(basis, series)));
  return { ...series, data: series.data.map((value, at) => value - fitted.data[at]) };
}
