import { matrixFrom, rowOf } from "../../src/numeric/matrix.ts";
import { dot, indices, mean } from "../../src/numeric/vector.ts";

/**
 * A float64 view of the first `size` rows of x (arrays), for tests of a learner alone. It centres the rows only
 * if asked, as the references mostly use them as given; with `gamma` it holds the Gaussian kernel.
 */
export function viewOf(x, size = x.length, { gamma, centre = false, route } = {}) {
  const means = x[0].map((_, j) => (centre ? mean(x.slice(0, size).map((row) => row[j])) : 0));
  const rows = x.map((row) => row.map((value, j) => value - means[j]));
  const k = (a, b) => (gamma ? Math.exp(-gamma * (dot(a, a) + dot(b, b) - 2 * dot(a, b))) : dot(a, b));
  const training = rows.slice(0, size);
  const cross = (at) => ({
    products: matrixFrom(Array.from(at, (i) => training.map((other) => k(rows[i], other)))),
    own: Float64Array.from(at, (i) => k(rows[i], rows[i])),
  });
  return {
    size,
    width: gamma ? Infinity : route === "gram" ? Math.max(size, x[0].length) : x[0].length,
    meanSquare: mean(training.map((row) => k(row, row))),
    gram: () => cross(indices(size)).products,
    cross,
    features: (at = indices(size)) => matrixFrom(Array.from(at, (i) => rows[i])),
    remember: (_, compute) => compute(),
  };
}

/** A decision's scores for the rows from `first` up to `last`. */
export function scoresIn(view, { basis, coefficients, bias }, first, last) {
  const rows = indices(last - first).map((i) => first + i);
  const matrix = basis === "samples" ? view.cross(rows).products : view.features(rows);
  return Array.from(rows, (_, i) => dot(rowOf(matrix, i), coefficients) + bias);
}
