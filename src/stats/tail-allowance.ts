/**
 * An allowance for large errors that a sample has missed. A standard error cannot supply it: the sample that lacks the
 * tail has both a low mean loss and a low variance. As in the gamma interval of Fay & Feuer (1997), one limit is
 * computed as if unobserved large values had been observed.
 */
import { mean } from "../numeric/vector.ts";
import type { HeldOut } from "./held-out.ts";
import type { Moments } from "./regression-moments.ts";

/** The rule of three: an event that none of n subjects shows has a rate below 3 / n, with 95% confidence. */
const UNOBSERVED_COUNT = 3;
const MAX_UNOBSERVED_FRACTION = 0.1;
/** The range of the unobserved errors, in RMSEs. */
const MIN_ERROR_SIZE = 3;
const MAX_ERROR_SIZE = 10;
/** The increase in the squared error size for each unit of squared skewness and of excess kurtosis. Set by simulation. */
const SKEWNESS_COEFFICIENT = 80;
const KURTOSIS_COEFFICIENT = 40;

function computeShapeTerm(values: Float64Array, subjectCount: number): number {
  const centre = mean(values);
  const [second, third, fourth] = [2, 3, 4].map((order) => mean(values.map((value) => (value - centre) ** order)));
  // 6 / n is the expected squared skewness of a normal sample.
  const squaredSkewness = Math.max(0, third ** 2 / second ** 3 - 6 / subjectCount);
  const excessKurtosis = Math.max(0, fourth / second ** 2 - 3);
  return SKEWNESS_COEFFICIENT * squaredSkewness + KURTOSIS_COEFFICIENT * excessKurtosis || 0;
}

/**
 * `moments` after a fraction of the errors is replaced by large ones, uncorrelated with the predictions. Their size
 * grows as the target or the errors depart from normality. `subjectCount` is the effective one.
 */
export function addUnobservedErrors(moments: Moments, { observed, predicted }: HeldOut, subjectCount: number): Moments {
  const errors = observed.map((value, i) => value - predicted[i]);
  const shapeTerm = Math.max(computeShapeTerm(observed, subjectCount), computeShapeTerm(errors, subjectCount));
  const squaredError = Math.min(MAX_ERROR_SIZE ** 2, MIN_ERROR_SIZE ** 2 + shapeTerm) * moments.squaredError;
  const fraction = Math.min(MAX_UNOBSERVED_FRACTION, UNOBSERVED_COUNT / subjectCount);
  const increase = fraction * (squaredError - moments.squaredError);
  return {
    ...moments,
    observedSquared: moments.observedSquared + increase,
    squaredError: moments.squaredError + increase,
    absoluteError: moments.absoluteError + fraction * (Math.sqrt(squaredError) - moments.absoluteError),
  };
}
