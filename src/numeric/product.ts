import { subtractProduct } from "./dense.wasm.ts";
import { type Matrix, transpose } from "./matrix.ts";
import { pad, paddedZeros, unpad } from "./padded.ts";
import { withScratch } from "./scratch.ts";

/** So many rows of each factor stay in the cache while they are used. */
export const PANEL_ROWS = 64;

/** Aᵀ B. With one argument it is Aᵀ A, for half the work. */
export function crossProduct(a: Matrix, b: Matrix = a): Matrix {
  const symmetric = a === b;
  const product = withScratch(() => {
    const left = pad(a);
    const right = symmetric ? left : pad(b);
    const out = paddedZeros(a.columns, b.columns);
    for (let k = 0; k < a.rows; k += PANEL_ROWS) {
      subtractProduct(
        out.address,
        out.stride,
        left.address + k * left.stride,
        left.stride,
        right.address + k * right.stride,
        right.stride,
        out.rows,
        out.columns,
        Math.min(PANEL_ROWS, a.rows - k),
        Number(symmetric),
      );
    }
    return unpad(out, a.columns, b.columns, -1);
  });
  if (symmetric) {
    const { rows: n, data } = product;
    for (let i = 0; i < n; i++) for (let j = 0; j < i; j++) data[i * n + j] = data[j * n + i];
  }
  return product;
}

/** A B. */
export function multiply(a: Matrix, b: Matrix): Matrix {
  return crossProduct(transpose(a), b);
}
