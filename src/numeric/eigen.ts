import { identity, type Matrix, matrixFrom, rowOf, transpose } from "./matrix.ts";
import { rotate, tridiagonalise } from "./tridiagonal.ts";
import { dot } from "./vector.ts";

export interface Eigen {
  /** In no particular order. */
  values: Float64Array;
  /** One unit vector in each row. */
  vectors: Matrix;
}

/** One implicit QR step with Wilkinson's shift on rows `first` to `last` (Golub & Van Loan, §8.3.5). */
function chase(d: Float64Array, e: Float64Array, { data, columns: n }: Matrix, first: number, last: number): void {
  const gap = (d[last - 1] - d[last]) / 2;
  const shift = d[last] - e[last - 1] ** 2 / (gap + (gap < 0 ? -1 : 1) * Math.hypot(gap, e[last - 1]));
  let [x, bulge] = [d[first] - shift, e[first]];
  for (let k = first; k < last; k++) {
    const length = Math.hypot(x, bulge);
    const [c, s] = length > 0 ? [x / length, bulge / length] : [1, 0];
    if (k > first) e[k - 1] = length;
    const [above, between, below] = [d[k], e[k], d[k + 1]];
    d[k] = c * c * above + 2 * c * s * between + s * s * below;
    d[k + 1] = above + below - d[k];
    e[k] = c * s * (below - above) + (c * c - s * s) * between;
    x = e[k];
    bulge = s * e[k + 1];
    e[k + 1] *= c;
    for (let at = k * n; at < (k + 1) * n; at++) {
      const upper = data[at];
      data[at] = c * upper + s * data[at + n];
      data[at + n] = c * data[at + n] - s * upper;
    }
  }
}

export function symmetricEigen(matrix: Matrix): Eigen {
  const n = matrix.rows;
  const reduced = tridiagonalise(matrix);
  const axes = identity(n);
  const z = transpose(
    matrixFrom(
      rotate(
        reduced,
        Array.from({ length: n }, (_, i) => rowOf(axes, i)),
      ),
    ),
  );
  const values = reduced.diagonal;
  const beside = values.map((_, i) => reduced.beside[i + 1] ?? 0);
  const negligible = Number.EPSILON * Math.sqrt(dot(values, values) + dot(beside, beside));
  const isCoupled = (i: number): boolean => Math.abs(beside[i]) > negligible;
  for (let last = n - 1; last > 0; last--) {
    while (isCoupled(last - 1)) {
      let first = last - 1;
      while (first > 0 && isCoupled(first - 1)) first--;
      chase(values, beside, z, first, last);
    }
  }
  return { values, vectors: z };
}
