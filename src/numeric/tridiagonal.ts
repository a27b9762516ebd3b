import type { Matrix } from "./matrix.ts";
import { pad } from "./padded.ts";
import { copyIn, copyOut, heap, reserve, withScratch } from "./scratch.ts";
import { reduce, reflect } from "./tridiagonal.wasm.ts";

/** A = Q T Qᵀ. After this one reduction, A + λI is solved for any λ in O(n²), and its determinant found in O(n). */
export interface Tridiagonal {
  diagonal: Float64Array;
  /** Entry i joins rows i − 1 and i; the first is 0. */
  beside: Float64Array;
  /** Q's reflections I − v vᵀ. The one for row i has i values, and begins at i (i − 1) / 2. */
  reflectors: Float64Array;
}

export function tridiagonalise(matrix: Matrix): Tridiagonal {
  const n = matrix.rows;
  return withScratch(() => {
    const { address, stride } = pad(matrix);
    const count = (n * (n - 1)) / 2;
    const [vectors, diagonal, beside, reflectors] = [4 * stride, 8 * n, 8 * n, 8 * count].map(reserve);
    heap.u8.fill(0, vectors, reflectors + 8 * count);
    reduce(address, stride, n, vectors, diagonal, beside, reflectors);
    return { diagonal: copyOut(diagonal, n), beside: copyOut(beside, n), reflectors: copyOut(reflectors, count) };
  });
}

/** Q or Qᵀ times each of some vectors. */
function reflected({ reflectors }: Tridiagonal, vectors: Float64Array[], transposed: boolean): Float64Array[] {
  return withScratch(() => {
    const address = copyIn(reflectors);
    return vectors.map((vector) => {
      const [x, last] = [copyIn(vector), vector.length - 1];
      reflect(x, address, transposed ? last : 1, transposed ? -1 : 1, last);
      return copyOut(x, vector.length);
    });
  });
}

/** Qᵀ b for each b. */
export const rotate = (reduced: Tridiagonal, sides: Float64Array[]): Float64Array[] => reflected(reduced, sides, true);

/** bᵀ (A + λI)⁻¹ b and log |I + A / λ|, from Qᵀ b, by the LDLᵀ recurrence. */
export function shiftedForm(
  { diagonal, beside }: Tridiagonal,
  shift: number,
  rotated: Float64Array,
): { quadratic: number; logDeterminant: number } {
  const inverseShift = 1 / shift;
  let inversePivot = 0;
  let carried = 0;
  let quadratic = 0;
  let product = 1;
  let logDeterminant = 0;
  for (let i = 0; i < diagonal.length; i++) {
    const multiplier = beside[i] * inversePivot;
    const pivot = diagonal[i] + shift - multiplier * beside[i];
    inversePivot = 1 / pivot;
    carried = rotated[i] - multiplier * carried;
    quadratic += carried * carried * inversePivot;
    // One logarithm for many factors.
    product *= pivot * inverseShift;
    if (product > 1e200) {
      logDeterminant += Math.log(product);
      product = 1;
    }
  }
  return { quadratic, logDeterminant: logDeterminant + Math.log(product) };
}

/** (A + λI)⁻¹ b, from Qᵀ b, for each b. */
export function solveShifted(reduced: Tridiagonal, shift: number, rotated: Float64Array[]): Float64Array[] {
  const { diagonal, beside } = reduced;
  const n = diagonal.length;
  const pivots = new Float64Array(n);
  for (let i = 0; i < n; i++) pivots[i] = diagonal[i] + shift - (i ? beside[i] ** 2 / pivots[i - 1] : 0);
  const solved = rotated.map((b) => {
    const x = b.slice();
    for (let i = 1; i < n; i++) x[i] -= (beside[i] / pivots[i - 1]) * x[i - 1];
    for (let i = n - 1; i >= 0; i--) x[i] = (x[i] - (i + 1 < n ? beside[i + 1] * x[i + 1] : 0)) / pivots[i];
    return x;
  });
  return reflected(reduced, solved, false);
}
