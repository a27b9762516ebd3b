/**
 * For iterative solvers, whose matrices stay in scratch memory from step to step. At the sizes of a study, copying
 * them in and out would cost more than the arithmetic. Vectors are ordinary arrays.
 */
import { factorInPlace } from "./cholesky.ts";
import { addRowMultiples, multiplyVector, subtractProduct } from "./dense.wasm.ts";
import { negateScaledRows, substitute } from "./in-place.wasm.ts";
import type { Padded } from "./padded.ts";
import { PANEL_ROWS } from "./product.ts";
import { copyOut, heap, reserve, withScratch } from "./scratch.ts";

/** The address of some values, followed by zeros up to `bytes`. */
function paddedVector(values: Float64Array, bytes: number): number {
  const address = reserve(bytes);
  heap.f64.set(values, address / 8);
  for (let at = address / 8 + values.length; at < (address + bytes) / 8; at++) heap.f64[at] = 0;
  return address;
}

/** The first `rows` values of A x. */
export const timesInPlace = (a: Padded, x: Float64Array, rows: number): Float64Array =>
  withScratch(() => {
    const out = reserve(8 * rows);
    multiplyVector(out, a.address, rows, a.stride / 8, paddedVector(x, a.stride));
    return copyOut(out, rows);
  });

/** Aᵀ x + start. */
export const transposeTimesInPlace = (a: Padded, x: Float64Array, start: Float64Array): Float64Array =>
  withScratch(() => {
    const out = paddedVector(start, a.stride);
    addRowMultiples(out, a.address, x.length, a.stride / 8, paddedVector(x, 8 * x.length));
    return copyOut(out, start.length);
  });

/** Writes the upper triangle of Aᵀ diag(weights) A to `out`. */
export function weightedProductInPlace(out: Padded, { address, stride }: Padded, weights: Float64Array): void {
  withScratch(() => {
    const [scaled, factors] = [reserve(PANEL_ROWS * stride), paddedVector(weights, 8 * weights.length)];
    heap.u8.fill(0, out.address, out.address + out.rows * out.stride);
    for (let first = 0; first < weights.length; first += PANEL_ROWS) {
      const [panel, depth] = [address + first * stride, Math.min(PANEL_ROWS, weights.length - first)];
      negateScaledRows(scaled, panel, stride, depth, factors + 8 * first);
      subtractProduct(out.address, out.stride, panel, stride, scaled, stride, out.rows, out.rows, depth, 1);
    }
  });
}

/** Overwrites A with the factor of A + diag(shifts), and gives a function that solves that system. */
export function solverInPlace(a: Padded, shifts: Float64Array): (b: Float64Array) => Float64Array {
  const { address, stride, rows } = a;
  for (let i = 0; i < rows; i++) heap.f64[(address + i * stride) / 8 + i] += i < shifts.length ? shifts[i] : 1;
  factorInPlace(a);
  return (b) =>
    withScratch(() => {
      const x = paddedVector(b, 8 * rows);
      substitute(address, stride, rows, x);
      return copyOut(x, b.length);
    });
}
