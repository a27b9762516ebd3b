// The bias-corrected AR(p) process: the one whose least-squares residuals are expected to have the observed angles.
// A weak prior decides what few voxels or a short run leave undetermined, such as the spectrum at the task's frequency.
import { cholesky, inverse, solve } from "../../numeric/cholesky.ts";
import { addToDiagonal, type Matrix, matrixFrom, times, transpose } from "../../numeric/matrix.ts";
import { crossProduct } from "../../numeric/product.ts";
import { addMultiple, dot } from "../../numeric/vector.ts";
import { computeAutocorrelations, createAngleTransform } from "./process.ts";

/** The posterior mode and its Laplace approximation. */
export interface ProcessFit {
  /** See `toPartials`. */
  parameters: Float64Array;
  covariance: Matrix;
  /** Parameters × measurements: the derivatives of the standardised measurements' expected values. */
  jacobian: Matrix;
}

/**
 * The prior mean and standard deviation of the parameter at lag k are these divided by k, as the partial
 * autocorrelations of 1/f noise fall roughly as 1/k (Hosking 1981). White noise is within the prior's bulk.
 */
const PRIOR_MEAN = 0.3;
const PRIOR_DEVIATION = 0.5;
const MAX_PARTIAL = 0.99;
const DIFFERENCE_STEP = 1e-6;
const MAX_ITERATIONS = 30;
const MIN_STEP_LENGTH = 1 / 64;
/** In units of χ². */
const MIN_IMPROVEMENT = 1e-4;

/** Any parameters give the partial autocorrelations of a stationary process. */
export function toPartials(parameters: Float64Array): Float64Array {
  return parameters.map((value) => MAX_PARTIAL * Math.sin(value));
}

/**
 * Gauss–Newton with step halving. `bias` is from `createBiasMatrix`. `standardiser` (measurements × angles) maps the
 * errors of the `observed` angles to independent errors of variance 1.
 */
export function fitProcess(bias: Matrix, observed: Float64Array, standardiser: Matrix): ProcessFit {
  const writeAngles = createAngleTransform(observed.length);
  const priorPrecisions = observed.map((_, i) => ((i + 1) / PRIOR_DEVIATION) ** 2);
  function evaluate(
    parameters: Float64Array,
  ): Record<"parameters" | "errors" | "priorGradient", Float64Array> & { loss: number } {
    const angles = new Float64Array(observed.length);
    writeAngles(times(bias, computeAutocorrelations(toPartials(parameters), bias.columns)), angles);
    addMultiple(angles, -1, observed);
    const errors = times(standardiser, angles);
    const offsets = parameters.map((value, i) => value - PRIOR_MEAN / (i + 1));
    const priorGradient = offsets.map((offset, i) => offset * priorPrecisions[i]);
    return { parameters, errors, priorGradient, loss: dot(errors, errors) + dot(offsets, priorGradient) };
  }

  let current = evaluate(observed);
  for (let iteration = 0; ; iteration++) {
    const { parameters, errors, priorGradient, loss } = current;
    const jacobian = matrixFrom(
      Array.from(parameters, (value, i) =>
        evaluate(parameters.with(i, value + DIFFERENCE_STEP)).errors.map(
          (error, k) => (error - errors[k]) / DIFFERENCE_STEP,
        ),
      ),
    );
    const factor = cholesky(addToDiagonal(crossProduct(transpose(jacobian)), priorPrecisions));
    const step = solve(
      factor,
      times(jacobian, errors).map((value, i) => value + priorGradient[i]),
    );
    for (let length = 1; length >= MIN_STEP_LENGTH && !(current.loss < loss); length /= 2) {
      current = evaluate(parameters.map((value, i) => value - length * step[i]));
    }
    if (current.loss < loss - MIN_IMPROVEMENT && iteration < MAX_ITERATIONS) continue;
    return { parameters, covariance: inverse(factor), jacobian };
  }
}
