import { centreGram } from "../../numeric/centre.ts";
import { type Matrix, meanDiagonal, transposeTimes, zeros } from "../../numeric/matrix.ts";
import { maximiseOnInterval } from "../../numeric/maximise.ts";
import { crossProduct } from "../../numeric/product.ts";
import { rotate, shiftedForm, solveShifted, tridiagonalise } from "../../numeric/tridiagonal.ts";
import { dot, indices, mean, sum } from "../../numeric/vector.ts";
import { HYPERPARAMETER_BOUND, HYPERPRIOR_PRECISION } from "../hyperprior.ts";
import type { Decision } from "../learner.ts";
import type { TrainingRows } from "../view.ts";

/**
 * The normal equations of penalised least squares, in whichever of the two forms is smaller: XᵀX or XXᵀ. With row
 * weights W, X stands for W^½ times the features about their weighted mean.
 */
export interface NormalEquations {
  basis: Decision["basis"];
  matrix: Matrix;
  trace: number;
  /** The right-hand side for a target that is centred on its weighted mean. */
  side(target: Float64Array): Float64Array;
  /** Converts a solution to coefficients on the view's own features or kernel. */
  unweight(solution: Float64Array): Float64Array;
  /** The intercept that goes with such coefficients. */
  bias(coefficients: Float64Array): number;
}

export function computeWeightedMean(values: Float64Array, weights?: Float64Array): number {
  return weights ? dot(values, weights) / sum(weights) : mean(values);
}

const identity = (values: Float64Array): Float64Array => values;

function createUnweightedEquations(view: TrainingRows): NormalEquations {
  const shared = { trace: view.meanSquare * view.size, unweight: identity };
  if (view.width < view.size) {
    const x = view.features();
    const side = (target: Float64Array): Float64Array => transposeTimes(x, target);
    return { ...shared, basis: "features", matrix: crossProduct(x), side, bias: () => 0 };
  }
  // A non-linear kernel comes uncentred. As the coefficients sum to zero, centring it moves only the bias.
  const centred = Number.isFinite(view.width) ? undefined : centreGram(view.gram(), indices(view.size));
  return {
    ...shared,
    basis: "samples",
    matrix: centred?.gram ?? view.gram(),
    side: identity,
    bias: (coefficients) => (centred ? -dot(centred.shifts, coefficients) : 0),
  };
}

function createWeightedEquations(view: TrainingRows, rowWeights: Float64Array): NormalEquations {
  const [roots, totalWeight] = [rowWeights.map(Math.sqrt), sum(rowWeights)];
  const fractions = rowWeights.map((weight) => weight / totalWeight);
  const scaleByRoots = (values: Float64Array): Float64Array => values.map((value, i) => value * roots[i]);
  const isNarrow = view.width < view.size;
  const { rows, columns, data } = isNarrow ? view.features() : view.gram();
  // The weighted mean row or, for a kernel, each row's product with it.
  const centre = transposeTimes({ rows, columns, data }, fractions);
  const centreNorm = isNarrow ? 0 : dot(centre, fractions);
  const scaled = zeros(rows, columns);
  for (let i = 0, k = 0; i < rows; i++) {
    for (let j = 0; j < columns; j++, k++) {
      const value = roots[i] * (data[k] - centre[j]);
      scaled.data[k] = isNarrow ? value : roots[j] * (value + roots[i] * (centreNorm - centre[i]));
    }
  }
  const matrix = isNarrow ? crossProduct(scaled) : scaled;
  return {
    basis: isNarrow ? "features" : "samples",
    matrix,
    trace: meanDiagonal(matrix) * matrix.rows,
    side: isNarrow ? (target) => transposeTimes(scaled, scaleByRoots(target)) : scaleByRoots,
    unweight: isNarrow ? identity : scaleByRoots,
    bias: (coefficients) => -dot(centre, coefficients),
  };
}

/** The result is cached on `view`, so one view must always get the same `rowWeights`, or none. */
export function normalEquations(view: TrainingRows, rowWeights?: Float64Array): NormalEquations {
  return rowWeights
    ? view.remember("weighted normal equations", () => createWeightedEquations(view, rowWeights))
    : view.remember("normal equations", () => createUnweightedEquations(view));
}

/** Ridge regressions of some centred targets, for every penalty at once. */
export interface RidgePath {
  /** The solutions of the normal equations. */
  coefficients(penalty: number): Float64Array[];
  /** Σ yᵀ (I + K / λ)⁻¹ y over the targets, and log |I + K / λ|. */
  misfit(penalty: number): { residual: number; logDeterminant: number };
}

/** `sides` are the targets' right-hand sides, where the caller already has them. */
export function ridgePath(
  view: TrainingRows,
  targets: Float64Array[],
  rowWeights?: Float64Array,
  sides?: Float64Array[],
): RidgePath {
  const { basis, matrix, side } = normalEquations(view, rowWeights);
  const reduced = view.remember(rowWeights ? "weighted tridiagonal" : "tridiagonal", () => tridiagonalise(matrix));
  const rotated = rotate(reduced, sides ?? targets.map(side));
  const total = sum(targets.map((target) => dot(target, rowWeights?.map((weight, i) => weight * target[i]) ?? target)));
  return {
    coefficients: (penalty) => solveShifted(reduced, penalty, rotated),
    misfit(penalty) {
      const forms = rotated.map((b) => shiftedForm(reduced, penalty, b));
      const quadratic = sum(forms.map((form) => form.quadratic));
      const residual = basis === "features" ? total - quadratic : penalty * quadratic;
      return { residual, logDeterminant: forms[0].logDeterminant };
    },
  };
}

/** The log marginal likelihood at `penalty`, up to a constant, with the noise variance profiled out. */
export function computeLogEvidence(path: RidgePath, freedom: number, penalty: number): number {
  const { residual, logDeterminant } = path.misfit(penalty);
  return -(freedom * Math.log(Math.max(residual, Number.MIN_VALUE)) + logDeterminant) / 2;
}

/**
 * The penalty of greatest evidence (MacKay 1992), with the noise variance profiled out. `freedom` is the number of
 * rows, less one for a mean that was removed; `unit` is the kernel's mean diagonal.
 */
export function penaltyByEvidence(path: RidgePath, freedom: number, unit: number, withPrior: boolean): number {
  const evidence = (logRatio: number): number => {
    const prior = withPrior ? HYPERPRIOR_PRECISION * logRatio ** 2 : 0;
    return computeLogEvidence(path, freedom, unit * Math.exp(logRatio)) - prior / 2;
  };
  return unit * Math.exp(maximiseOnInterval(evidence, -HYPERPARAMETER_BOUND, HYPERPARAMETER_BOUND, 2));
}
