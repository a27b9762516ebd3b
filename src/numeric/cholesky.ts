import { factorRows, solveRows, subtractProduct } from "./dense.wasm.ts";
import { identity, type Matrix, transpose } from "./matrix.ts";
import { type Padded, pad, unpad } from "./padded.ts";
import { crossProduct, PANEL_ROWS } from "./product.ts";
import { heap, withScratch } from "./scratch.ts";

/** A = UᵀU. What lies below the diagonal of `upper` means nothing. */
export interface Cholesky {
  upper: Matrix;
}

export class IndefiniteError extends Error {}

function padWithIdentity(matrix: Matrix): Padded {
  const padded = pad(matrix);
  for (let i = matrix.rows; i < padded.rows; i++) heap.f64[(padded.address + i * padded.stride) / 8 + i] = 1;
  return padded;
}

/** Factors in scratch memory, a panel of rows at a time. Columns beyond the square are multiplied by U⁻ᵀ. */
export function factorInPlace({ address, stride, rows, columns }: Padded): void {
  for (let first = 0; first < rows; first += PANEL_ROWS) {
    const depth = Math.min(PANEL_ROWS, rows - first);
    const corner = address + first * (stride + 8);
    if (!factorRows(corner, stride, depth, columns - first))
      throw new IndefiniteError("a matrix is not positive definite");
    const [panel, done] = [corner + 8 * depth, first + depth];
    subtractProduct(
      panel + depth * stride,
      stride,
      panel,
      stride,
      panel,
      stride,
      rows - done,
      columns - done,
      depth,
      1,
    );
  }
}

/** Throws unless the matrix is positive definite. */
export function cholesky(matrix: Matrix): Cholesky {
  return withScratch(() => {
    const padded = padWithIdentity(matrix);
    factorInPlace(padded);
    return { upper: unpad(padded, matrix.rows, matrix.rows) };
  });
}

/** A⁻¹ b. */
export function solve({ upper: { rows: n, data } }: Cholesky, b: ArrayLike<number>): Float64Array {
  const x = new Float64Array(b);
  for (let i = 0; i < n; i++) {
    const value = x[i] / data[i * n + i];
    x[i] = value;
    for (let j = i + 1; j < n; j++) x[j] -= value * data[i * n + j];
  }
  for (let i = n - 1; i >= 0; i--) {
    let rest = x[i];
    for (let j = i + 1; j < n; j++) rest -= data[i * n + j] * x[j];
    x[i] = rest / data[i * n + i];
  }
  return x;
}

/** U⁻ᵀ B, so that `crossProduct` of the result is Bᵀ A⁻¹ B. */
function whiten({ upper }: Cholesky, b: Matrix): Matrix {
  return withScratch(() => {
    const [u, x] = [padWithIdentity(upper), pad(b)];
    for (let first = 0; first < u.rows; first += PANEL_ROWS) {
      const depth = Math.min(PANEL_ROWS, u.rows - first);
      const [corner, solved] = [u.address + first * (u.stride + 8), x.address + first * x.stride];
      const [below, remaining] = [solved + depth * x.stride, u.rows - first - depth];
      solveRows(corner, u.stride, depth, solved, x.stride, x.columns, 0);
      subtractProduct(below, x.stride, corner + 8 * depth, u.stride, solved, x.stride, remaining, x.columns, depth, 0);
    }
    return unpad(x, b.rows, b.columns);
  });
}

export function inverse(factor: Cholesky): Matrix {
  return crossProduct(whiten(factor, identity(factor.upper.rows)));
}

/** A⁻¹ B. Reversing the order of rows and columns turns the back substitution into a second forward one. */
export function solveMany(factor: Cholesky, b: Matrix): Matrix {
  const reversed = (matrix: Matrix): Matrix => ({ ...matrix, data: matrix.data.reverse() });
  return reversed(whiten({ upper: reversed(transpose(factor.upper)) }, reversed(whiten(factor, b))));
}
