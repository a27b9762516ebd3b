import { factorInPlace } from "../../numeric/cholesky.ts";
import { solveRows, subtractProduct } from "../../numeric/dense.wasm.ts";
import type { Matrix } from "../../numeric/matrix.ts";
import { paddedZeros, wholeTiles } from "../../numeric/padded.ts";
import { PANEL_ROWS } from "../../numeric/product.ts";
import { copyIn, float64sAt, heap, int32sAt, withScratch } from "../../numeric/scratch.ts";
import { assemble, summarise } from "./posterior.wasm.ts";

/** The weights' Gaussian posterior under Σ⁻¹ = scale × ΦᵀΦ + diag(precision), for the first `count` of `active`. */
export interface Posterior {
  /** To be filled in before `update`. */
  active: Int32Array;
  precision: Float64Array;
  pull: Float64Array;
  /** What `update` finds: Σ × pull, and the diagonal of Σ. */
  mean: Float64Array;
  variance: Float64Array;
  update(count: number, scale: number): void;
}

/** Turns the identity at l into U⁻ᵀ, a panel at a time, skipping the zeros above its diagonal. */
function invertFactor(u: number, l: number, stride: number, size: number): void {
  for (let first = 0; first < size; first += PANEL_ROWS) {
    const depth = Math.min(PANEL_ROWS, size - first);
    const [corner, solved, done] = [u + first * (stride + 8), l + first * stride, first + depth];
    if (first > 0) solveRows(corner, stride, depth, solved, stride, first, 0);
    solveRows(corner, stride, depth, solved + 8 * first, stride, depth, 1);
    subtractProduct(l + done * stride, stride, corner + 8 * depth, stride, solved, stride, size - done, done, depth, 0);
  }
}

/** Holds ΦᵀΦ in scratch memory while `work`, which must reserve none itself, updates the posterior without allocating. */
export function withPosterior<Result>(product: Matrix, work: (posterior: Posterior) => Result): Result {
  return withScratch(() => {
    const n = product.rows;
    const source = copyIn(product.data);
    const [h, l, vectors] = [paddedZeros(n, n), paddedZeros(n, n), paddedZeros(5, n)];
    const [precision, pull, mean, variance, active] = [0, 1, 2, 3, 4].map((i) => vectors.address + i * vectors.stride);
    return work({
      active: int32sAt(active, n),
      precision: float64sAt(precision, n),
      pull: float64sAt(pull, n),
      mean: float64sAt(mean, n),
      variance: float64sAt(variance, n),
      update(count, scale) {
        const size = wholeTiles(count);
        // Rows move closer together as columns are pruned, an odd number of tiles apart for the cache's sake.
        const stride = Math.min(h.stride, 8 * (size | 4));
        assemble(h.address, l.address, stride, size, source, 8 * n, active, count, scale, precision);
        factorInPlace({ address: h.address, stride, rows: size, columns: size });
        invertFactor(h.address, l.address, stride, size);
        heap.u8.fill(0, mean, active);
        summarise(l.address, stride, count, pull, mean, variance);
      },
    });
  });
}

/** The least precision that outweighs the rounding of ΦᵀΦ, whose trace is given, where Φ has dependent columns. */
export const leastPrecision = (trace: number): number => 1e-14 * trace;

/** MacKay's (1992) update: well-determined parameters over a sum of squares. Always positive and finite. */
export const precisionFor = (determined: number, squares: number): number =>
  Math.max(determined, Number.EPSILON) / (squares + 1e-100);
