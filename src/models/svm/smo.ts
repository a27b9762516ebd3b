import type { Matrix } from "../../numeric/matrix.ts";
import { copyOut, float64sAt, heap, reserve, withScratch } from "../../numeric/scratch.ts";
import { InputError } from "../../problems.ts";
import type { Decision } from "../learner.ts";
import { biasOf, startFrom, takeDiagonal } from "./ends.wasm.ts";
import { listFree, solveFace } from "./face.wasm.ts";
import { optimise } from "./smo.wasm.ts";

/** libsvm's default. */
const TOLERANCE = 1e-3;

const MOST_STEPS = 2e7;

/**
 * Every SVM's dual, in signed form: maximise targetᵀβ − βᵀKβ / 2 within the bounds, keeping Σβ as it starts.
 * β starts at zero unless `start` is given.
 */
export interface Dual {
  kernel: Matrix;
  /** Fills in the target and the bounds, which come as zeros. */
  describe(target: Float64Array, lower: Float64Array, upper: Float64Array): void;
  start?: Float64Array;
  /** The solution of a similar problem, which sums to zero. It changes the time, and not the optimum. */
  guess?: Float64Array;
}

/** Alternates SMO with steps on the face of free variables, which may take twice the time that SMO has taken. */
function maximise(kernel: number, n: number, state: number, length: number, unit: number, tolerance: number): void {
  const list = reserve(4 * (n + 2));
  for (let taken = 0, spent = 0, steps = 2 * n; !optimise(kernel, n, state, length, 1e-12 * unit, tolerance, steps);) {
    taken += steps;
    if (taken > MOST_STEPS) {
      throw new InputError({
        code: "no-convergence",
        message: "the SVM did not converge, because C is very large for the scale of these features",
        remedy: "Leave C unstated or lower it, or set `scale: z-score`.",
      });
    }
    steps = Math.ceil(n / 2);
    const free = listFree(list, state, length);
    // In steps of SMO, as measured.
    const cost = free ** 3 / (15 * n) + free;
    if (free < 3 || spent + cost > 2 * taken) continue;
    spent += cost;
    withScratch(() => solveFace(reserve(16 * (free + 7) ** 2), kernel, n, state, length, list, free, unit));
  }
}

export function solveDual(dual: Dual, tolerance = TOLERANCE): Decision {
  const { kernel, start, guess } = dual;
  const n = kernel.rows;
  const length = 8 * (n + (n & 1));
  return withScratch(() => {
    const matrix = reserve(8 * (n * n + 1));
    const state = reserve(7 * length);
    const { f64 } = heap;
    f64.set(kernel.data, matrix / 8);
    f64[matrix / 8 + n * n] = 0;
    f64.fill(0, state / 8, (state + 5 * length) / 8);
    dual.describe(float64sAt(state + length, n), float64sAt(state + 2 * length, n), float64sAt(state + 3 * length, n));
    if (start ?? guess) {
      f64.set((start ?? guess) as Float64Array, state / 8);
      startFrom(matrix, n, state, length, Number(!start));
    }
    maximise(matrix, n, state, length, takeDiagonal(matrix, n, state, length) || 1, tolerance);
    return { basis: "samples", coefficients: copyOut(state, n), bias: biasOf(n, state, length) };
  });
}
