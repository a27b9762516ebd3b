import { cholesky, solve } from "../../numeric/cholesky.ts";
import { type Features, wholeRow } from "../../numeric/features.ts";
import { addToDiagonal, identity, type Matrix, rowOf, submatrix, zeros } from "../../numeric/matrix.ts";
import { crossProduct } from "../../numeric/product.ts";
import { addMultiple, indices } from "../../numeric/vector.ts";
import type { Space } from "../space.ts";
import { type Covariates, type Encoding, encode } from "./encoding.ts";
import { knownMeans } from "./moments.ts";

/** A missing value becomes `values`, plus `coefficients` times the row's encoded confounds where there are any. */
export interface ImputeStep {
  kind: "impute";
  values: Float32Array;
  regression?: { encoding: Encoding; coefficients: Float32Array[] };
}

/** The encoded confounds of the training rows after a constant column, so that all columns are orthonormal. */
function buildDesignMatrix(encoded: Matrix, rows: Int32Array): Matrix {
  const design = zeros(rows.length, encoded.columns + 1);
  for (const [index, row] of rows.entries()) {
    rowOf(design, index)
      .fill(1 / Math.sqrt(rows.length))
      .set(rowOf(encoded, row), 1);
  }
  return design;
}

/**
 * Regression imputation, fitted for each feature on the training rows that have it. With the plain mean, removing the
 * confounds would write them into every imputed cell, and missingness that depends on the class would leak the class.
 */
export function fitImputation(space: Space, rows: Int32Array, encoding: Encoding): ImputeStep {
  const features = space.features();
  const means = knownMeans(features, rows);
  if (!encoding.combinations.length) return { kind: "impute", values: new Float32Array(means) };
  const design = buildDesignMatrix(encode(encoding, space.covariates, space.rows), rows);
  const products = zeros(space.width, design.columns);
  const missingRows = Array.from(means, (): number[] => []);
  for (const [index, row] of rows.entries()) {
    const [values, terms] = [wholeRow(features, row), rowOf(design, index)];
    for (let j = 0; j < values.length; j++) {
      if (Number.isNaN(values[j])) missingRows[j].push(index);
      else
        for (let k = 0; k < terms.length; k++) products.data[j * terms.length + k] += terms[k] * (values[j] - means[j]);
    }
  }
  // A ridge penalty worth one row keeps the fit defined where a whole site lacks the feature.
  const completeScatter = addToDiagonal(identity(design.columns), 1 / rows.length);
  for (const [j, missing] of missingRows.entries()) {
    if (!missing.length) continue;
    const scatter = { ...completeScatter, data: completeScatter.data.slice() };
    addMultiple(scatter.data, -1, crossProduct(submatrix(design, missing, indices(design.columns))).data);
    rowOf(products, j).set(solve(cholesky(scatter), rowOf(products, j)));
  }
  const getCoefficient = (j: number, k: number): number => products.data[j * design.columns + k];
  const coefficients = encoding.combinations.map((_, k) =>
    Float32Array.from(means, (_, j) => getCoefficient(j, k + 1)),
  );
  const values = Float32Array.from(means, (mean, j) => mean + getCoefficient(j, 0) / Math.sqrt(rows.length));
  return { kind: "impute", values, regression: { encoding, coefficients } };
}

/** Returns the function that fills the missing values of one row in place. */
export function createImputer(
  { values, regression }: ImputeStep,
  rowCount: number,
  covariates: Covariates,
): Features["read"] {
  const { data, columns } = regression ? encode(regression.encoding, covariates, rowCount) : zeros(0, 0);
  const coefficients = regression?.coefficients ?? [];
  return (row, first, into) => {
    for (let j = 0; j < into.length; j++) {
      if (!Number.isNaN(into[j])) continue;
      let value = values[first + j];
      for (let k = 0; k < columns; k++) value += data[row * columns + k] * coefficients[k][first + j];
      into[j] = value;
    }
  };
}
