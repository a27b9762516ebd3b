/**
 * A test of some regressors beside nuisance terms that is valid under unequal variances and clustered errors. Its
 * sandwich variance has the HC2 leverage correction (MacKinnon & White 1985), so for two groups alone it is Welch's t.
 */
import { cholesky, solve } from "../numeric/cholesky.ts";
import { addToDiagonal, columnOf, type Matrix, matrixFrom, transpose, zeros } from "../numeric/matrix.ts";
import { crossProduct } from "../numeric/product.ts";
import { addMultiple, dot, mean, pick, sum } from "../numeric/vector.ts";
import { orthonormalBasis } from "./orthonormal.ts";

export interface RegressionDesign {
  /** The regressors that are tested. */
  effects: Float64Array[];
  /** Without the intercept. */
  nuisance: Float64Array[];
  /** Every observation is in one cluster. Errors are independent between clusters. */
  clusters: number[][];
}

export interface RegressionTest {
  /** t for one effect, and Wald's F for several. */
  statistic: number;
  /** For one effect: its coefficient. */
  estimate: number;
  standardError: number;
}

export interface RobustRegression {
  /** The whitened residuals of the nuisance model, which are exchangeable under the null hypothesis. */
  residuals: Float64Array;
  /** The partial correlation of the response with the first effect. */
  partialCorrelation: number;
  observed: RegressionTest;
  /** Tests each column, which is a permutation of `residuals` (Freedman & Lane 1983). */
  test(responses: Matrix): RegressionTest[];
}

/** A sum of squares below this fraction of the total is rounding error. */
const ROUNDING = 1e-20;
const MAX_INTRACLASS_CORRELATION = 0.99;

function computeResiduals(basis: Float64Array[], values: Float64Array): Float64Array {
  const residuals = values.slice();
  for (const axis of basis) addMultiple(residuals, -dot(axis, residuals), axis);
  return residuals;
}

/** The moment estimate of the correlation between two residuals of one cluster (Liang & Zeger 1986). */
function estimateIntraclassCorrelation(residuals: Float64Array, clusters: number[][]): number {
  const pairCount = sum(clusters.map(({ length }) => length * (length - 1)));
  const squares = dot(residuals, residuals);
  const products = sum(clusters.map((members) => sum(pick(residuals, members)) ** 2)) - squares;
  const correlation = products / pairCount / (squares / residuals.length);
  return pairCount > 0 && correlation > 0 ? Math.min(MAX_INTRACLASS_CORRELATION, correlation) : 0;
}

/** Quasi-demeaning (Fuller & Battese 1973), after which least squares is as efficient as a random-intercept model. */
function whiten(values: Float64Array, clusters: number[][], correlation: number): Float64Array {
  const whitened = values.slice();
  for (const members of correlation > 0 ? clusters : []) {
    const fraction = 1 - Math.sqrt((1 - correlation) / (1 + (members.length - 1) * correlation));
    const shift = fraction * mean(pick(values, members));
    for (const member of members) whitened[member] -= shift;
  }
  return whitened;
}

/** Orthonormal bases of the nuisance terms and of what they leave of the effects. */
function orthonormalise(nuisance: Float64Array[], effects: Float64Array[]): [Float64Array[], Float64Array[]] {
  const nuisanceBasis = orthonormalBasis(nuisance);
  return [nuisanceBasis, orthonormalBasis([...nuisanceBasis, ...effects]).slice(nuisanceBasis.length)];
}

/** Whether the nuisance terms leave part of an effect, and some residual degrees of freedom. */
export function isEstimable({ effects, nuisance }: RegressionDesign): boolean {
  if (!effects.length) return false;
  const [nuisanceBasis, effectBasis] = orthonormalise([effects[0].map(() => 1), ...nuisance], effects);
  return effectBasis.length > 0 && nuisanceBasis.length + effectBasis.length < effects[0].length;
}

/** The sandwich covariance of the effects' coefficients, flattened into one column for each column of `responses`. */
function computeCovariances(
  responses: Matrix,
  fitted: Matrix,
  scoreWeights: Float64Array[],
  clusters: number[][],
): Matrix {
  const [count, width] = [scoreWeights.length, responses.columns];
  const covariances = zeros(count * count, width);
  const [values, fits, sums, scores] = [responses.data, fitted.data, covariances.data, new Float64Array(count * width)];
  for (const members of clusters) {
    scores.fill(0);
    for (let k = 0; k < count; k++) {
      for (const member of members) {
        const weight = scoreWeights[k][member];
        for (let b = 0, i = member * width; b < width; b++, i++)
          scores[k * width + b] += weight * (values[i] - fits[i]);
      }
    }
    for (let k = 0, cell = 0; k < count; k++) {
      for (let j = 0; j < count; j++)
        for (let b = 0; b < width; b++) sums[cell++] += scores[k * width + b] * scores[j * width + b];
    }
  }
  return covariances;
}

/** The design must be estimable. */
export function fitRobustRegression(
  response: Float64Array,
  { effects, nuisance, clusters }: RegressionDesign,
): RobustRegression {
  const terms = [response.map(() => 1), ...nuisance];
  const correlation =
    clusters.length < response.length
      ? estimateIntraclassCorrelation(computeResiduals(orthonormalBasis([...terms, ...effects]), response), clusters)
      : 0;
  const transform = (values: Float64Array): Float64Array => whiten(values, clusters, correlation);
  const [nuisanceBasis, effectBasis] = orthonormalise(terms.map(transform), effects.map(transform));
  const basis = [...nuisanceBasis, ...effectBasis];
  const effectLength = dot(effectBasis[0], transform(effects[0]));
  const inflations = response.map((_, i) => {
    const remainder = 1 - sum(basis.map((axis) => axis[i] ** 2));
    return remainder > 1e-9 ? 1 / Math.sqrt(remainder) : 0;
  });
  const scoreWeights = effectBasis.map((axis) => axis.map((value, i) => value * inflations[i]));
  const residuals = computeResiduals(nuisanceBasis, transform(response));
  if (dot(residuals, residuals) <= ROUNDING * dot(response, response)) residuals.fill(0);
  const total = dot(residuals, residuals);
  // Keeps the statistic finite where groups differ and do not vary.
  const minVariance = 1e-12 * total || 1;

  const basisByRow = matrixFrom(basis);
  const basisByColumn = transpose(basisByRow);

  function test(responses: Matrix): RegressionTest[] {
    const [count, width] = [effectBasis.length, responses.columns];
    const projections = crossProduct(basisByColumn, responses);
    const covariances = computeCovariances(responses, crossProduct(basisByRow, projections), scoreWeights, clusters);
    return Array.from({ length: width }, (_, column) => {
      const coefficients = effectBasis.map((_, k) => {
        const coefficient = projections.data[(nuisanceBasis.length + k) * width + column];
        return coefficient * coefficient > ROUNDING * total ? coefficient : 0;
      });
      const sd = Math.sqrt(Math.max(covariances.data[column], minVariance));
      const [estimate, standardError] = [coefficients[0] / effectLength, total && sd / effectLength];
      if (effects.length === 1) return { statistic: coefficients[0] / sd, estimate, standardError };
      const covariance = addToDiagonal(
        { rows: count, columns: count, data: columnOf(covariances, column) },
        minVariance,
      );
      return {
        statistic: dot(coefficients, solve(cholesky(covariance), coefficients)) / count,
        estimate,
        standardError,
      };
    });
  }

  return {
    residuals,
    observed: test({ rows: residuals.length, columns: 1, data: residuals })[0],
    partialCorrelation: dot(effectBasis[0], residuals) / Math.sqrt(total) || 0,
    test,
  };
}
