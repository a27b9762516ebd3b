// The autocovariances of least-squares residuals are biased, since the design removes part of the noise. Their
// expectation is linear in the noise's autocovariances (Worsley et al. 2002). Worsley et al. truncate that relation at
// lag p; here it covers all lags of the AR(p) process, which matters when the autocorrelation decays slowly.
import { type Matrix, rowOf, transpose, zeros } from "../../numeric/matrix.ts";
import { crossProduct, multiply } from "../../numeric/product.ts";
import { addMultiple } from "../../numeric/vector.ts";
import { neighbourSums } from "../basis.ts";

/** Rows of a scans × scans product that are in memory at once. */
const BLOCK_ROWS = 256;

/** For each lag j, the sum of the entries of A Bᵀ whose row and column differ by j. */
function sumDiagonals(a: Matrix, b: Matrix): Float64Array {
  const sums = new Float64Array(a.rows);
  const transposed = transpose(b);
  for (let start = 0; start < a.rows; start += BLOCK_ROWS) {
    const rows = Math.min(BLOCK_ROWS, a.rows - start);
    const { data } = multiply({ ...a, rows, data: a.data.subarray(start * a.columns) }, transposed);
    for (let i = 0; i < rows; i++) {
      for (let j = 0; j < b.rows; j++) sums[Math.abs(start + i - j)] += data[i * b.rows + j];
    }
  }
  return sums;
}

/**
 * The matrix M with E[Σₜ rₜ rₜ₋ₖ] = Σⱼ Mₖⱼ γⱼ for k from 0 to `order`, where r = (I − QQᵀ) y and γ is the autocovariance
 * of y. Row k holds the diagonal sums of (I − QQᵀ) A (I − QQᵀ), where A averages the scans k before and after.
 */
export function createBiasMatrix(orthonormal: Matrix, order: number): Matrix {
  const bias = zeros(order + 1, orthonormal.rows);
  for (let lag = 0; lag <= order; lag++) {
    const shifted = neighbourSums(orthonormal, lag);
    const factor = multiply(orthonormal, crossProduct(orthonormal, shifted));
    addMultiple(factor.data, -2, shifted.data);
    addMultiple(rowOf(bias, lag), 1 / 2, sumDiagonals(factor, orthonormal));
    rowOf(bias, lag)[lag] += orthonormal.rows - lag;
  }
  return bias;
}
