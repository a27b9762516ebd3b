/** The parametric tests that power is compared with. They share no code with the product's tests. */
import { cholesky, solve } from "../../src/numeric/cholesky.ts";
import { addToDiagonal, diagonal, matrixFrom, times, transposeTimes } from "../../src/numeric/matrix.ts";
import { crossProduct } from "../../src/numeric/product.ts";
import { dot, groupIndices, sum } from "../../src/numeric/vector.ts";
import { welchTest } from "../../src/stats/classical.ts";
import { tTail } from "../../src/stats/distributions.ts";

export interface TextbookRow {
  response: number;
  /** The tested regressor, followed by the covariates. The intercept is added. */
  regressors: number[];
  cluster: number;
}

export interface TextbookResult {
  name: string;
  estimate: number;
  standardError: number;
  p: number;
}

interface LeastSquares {
  estimate: number;
  standardError: number;
  /** The HC3 standard error (Long & Ervin 2000). */
  getRobustError(): number;
  /** Twice the restricted log likelihood, up to a constant. */
  likelihood: number;
}

/** Generalised least squares with a random intercept whose intraclass correlation is `correlation`. */
function fitLeastSquares(rows: TextbookRow[], clusters: number[][], correlation: number): LeastSquares {
  const table = rows.map(({ response, regressors }) => Float64Array.of(...regressors, 1, response));
  let logDeterminant = 0;
  for (const members of correlation ? clusters : []) {
    const varianceRatio = 1 + (members.length * correlation) / (1 - correlation);
    logDeterminant += Math.log(varianceRatio);
    for (let j = 0; j < table[0].length; j++) {
      const shift = ((1 - varianceRatio ** -0.5) * sum(members.map((i) => table[i][j]))) / members.length;
      for (const i of members) table[i][j] -= shift;
    }
  }
  const design = table.map((values) => values.subarray(0, -1));
  const [x, y] = [matrixFrom(design), Float64Array.from(table, (values) => values[values.length - 1])];
  // The small ridge allows for a covariate that is constant in this data set.
  const factor = cholesky(addToDiagonal(crossProduct(x), 1e-9));
  const coefficients = solve(factor, transposeTimes(x, y));
  const residuals = times(x, coefficients).map((fitted, i) => y[i] - fitted);
  const degrees = x.rows - x.columns;
  const inverseRow = solve(
    factor,
    coefficients.map((_, j) => Number(j === 0)),
  );
  const computeInfluence = (values: Float64Array, i: number): number =>
    (dot(inverseRow, values) * residuals[i]) / Math.max(1e-6, 1 - dot(values, solve(factor, values)));
  return {
    estimate: coefficients[0],
    standardError: Math.sqrt((inverseRow[0] * dot(residuals, residuals)) / degrees),
    getRobustError: () => Math.hypot(...design.map(computeInfluence)),
    likelihood:
      -degrees * Math.log(dot(residuals, residuals)) - logDeterminant - 2 * sum(diagonal(factor.upper).map(Math.log)),
  };
}

/** A random-intercept model by REML on a grid, with between–within degrees of freedom. */
function testMixedModel(rows: TextbookRow[], clusters: number[][]): TextbookResult {
  const fits = Array.from({ length: 10 }, (_, step) => fitLeastSquares(rows, clusters, step / 10));
  const { estimate, standardError } = fits.reduce((best, fit) => (fit.likelihood > best.likelihood ? fit : best));
  const varyingCount = clusters.filter((members) => new Set(members.map((i) => rows[i].regressors[0])).size > 1).length;
  const degrees =
    2 * varyingCount > clusters.length
      ? rows.length - clusters.length - 1
      : Math.max(5, clusters.length - rows[0].regressors.length - 1);
  return { name: "mixed model", estimate, standardError, p: tTail(estimate / standardError, degrees) };
}

/**
 * The test that a textbook gives for the rows: a mixed model for clustered ones, and otherwise ANCOVA. Under unequal
 * variances it is Welch's test or, with covariates, ANCOVA with HC3 errors, on each cluster's first row.
 */
export function runTextbookTest(allRows: TextbookRow[], hasEqualVariances: boolean): TextbookResult {
  const clusters = [...groupIndices(allRows.length, (i) => allRows[i].cluster).values()];
  if (hasEqualVariances && clusters.length < allRows.length) return testMixedModel(allRows, clusters);
  const rows = clusters.map(([first]) => allRows[first]);
  const { estimate, standardError, getRobustError } = fitLeastSquares(rows, [], 0);
  const degrees = rows.length - rows[0].regressors.length - 1;
  if (hasEqualVariances)
    return { name: "ANCOVA", estimate, standardError, p: tTail(estimate / standardError, degrees) };
  const robustError = getRobustError();
  const groups = [...Map.groupBy(rows, ({ regressors }) => regressors[0]).values()].map((members) =>
    members.map(({ response }) => response),
  );
  const isTwoSample = groups.length === 2 && rows[0].regressors.length === 1;
  const p = isTwoSample ? welchTest(groups[0], groups[1]).p : tTail(estimate / robustError, degrees);
  const name = `${isTwoSample ? "Welch" : "HC3 ANCOVA"}${rows.length < allRows.length ? ", first rows" : ""}`;
  return { name, estimate, standardError: robustError, p };
}
