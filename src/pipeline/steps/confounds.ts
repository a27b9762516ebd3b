import { columnOf, type Matrix, submatrix, transpose } from "../../numeric/matrix.ts";
import { crossProduct, multiply } from "../../numeric/product.ts";
import { rowSums } from "../../numeric/row-sums.ts";
import { indices } from "../../numeric/vector.ts";
import { afterStep, type Space } from "../space.ts";
import { type Encoding, encode } from "./encoding.ts";

/**
 * With C the encoded confounds of every row, orthonormal over the training rows t, the residuals are X − C CₜᵀXₜ.
 * Their Gram matrix is K − C A − AᵀCᵀ + C (A Cₜ) Cᵀ, where A = Cₜᵀ K[t, ·], written here as K − C B − (C B)ᵀ.
 */
function residualGram(gram: Matrix, all: Matrix, training: Matrix, rows: Int32Array): Matrix {
  const n = gram.rows;
  const a = crossProduct(training, submatrix(gram, rows, indices(n)));
  const inner = multiply(multiply(submatrix(a, indices(a.rows), rows), training), transpose(all));
  const result = multiply(all, { ...a, data: a.data.map((value, i) => value - inner.data[i] / 2) });
  const { data } = result;
  for (let i = 0; i < n; i++) {
    for (let j = 0; j <= i; j++) {
      data[i * n + j] = data[j * n + i] = gram.data[i * n + j] - data[i * n + j] - data[j * n + i];
    }
  }
  return result;
}

/** Removes from every row what a regression on the encoded confounds predicts, as fitted on the training rows. */
export function withoutConfounds(space: Space, encoding: Encoding, rows: Int32Array): Space {
  if (!encoding.combinations.length) return space;
  const all = encode(encoding, space.covariates, space.rows);
  const training = submatrix(all, rows, indices(all.columns));
  const sums = encoding.combinations.map((_, k) => ({ weights: columnOf(training, k) }));
  return afterStep(space, () => ({ kind: "regress", encoding, coefficients: rowSums(space.features(), rows, sums) }), {
    gram: () => residualGram(space.gram(), all, training, rows),
  });
}
