// A stationary AR(p) process, parametrised by its partial autocorrelations: any values in (−1, 1) are valid.
// All conversions use the Levinson–Durbin recursion (Durbin 1960).
import { type Matrix, zeros } from "../../numeric/matrix.ts";

/** Extends the prediction `coefficients` of order `lag − 1` to order `lag`, in place. Index 0 is unused. */
function extendPredictor(coefficients: Float64Array, lag: number, partial: number): void {
  for (let low = 1, high = lag - 1; low <= high; low++, high--) {
    const [lowValue, highValue] = [coefficients[low], coefficients[high]];
    coefficients[low] = lowValue - partial * highValue;
    coefficients[high] = highValue - partial * lowValue;
  }
  coefficients[lag] = partial;
}

function predictAtLag(coefficients: Float64Array, order: number, autocovariances: Float64Array, lag: number): number {
  let prediction = 0;
  for (let j = 1; j <= order; j++) prediction += coefficients[j] * autocovariances[lag - j];
  return prediction;
}

/** Rounding can put the partial autocorrelation of a perfectly predictable series outside (−1, 1). */
const MAX_PARTIAL = 1 - 1e-9;

/**
 * Returns a function that writes the arcsine of the partial autocorrelations at lags 1 to `order`, given the
 * autocovariances at lags 0 to `order`. The arcsine makes their sampling variance nearly independent of their value.
 */
export function createAngleTransform(order: number): (autocovariances: Float64Array, angles: Float64Array) => void {
  const coefficients = new Float64Array(order + 1);
  return (autocovariances, angles) => {
    let errorVariance = autocovariances[0];
    for (let lag = 1; lag <= order; lag++) {
      const ratio = (autocovariances[lag] - predictAtLag(coefficients, lag - 1, autocovariances, lag)) / errorVariance;
      const partial = Math.max(-MAX_PARTIAL, Math.min(MAX_PARTIAL, ratio));
      extendPredictor(coefficients, lag, partial);
      errorVariance *= 1 - partial * partial;
      angles[lag - 1] = Math.asin(partial);
    }
  };
}

/** The autocorrelations of the process at lags 0 to `lagCount − 1`. */
export function computeAutocorrelations(partials: Float64Array, lagCount: number): Float64Array {
  const order = partials.length;
  const coefficients = new Float64Array(order + 1);
  const autocorrelations = new Float64Array(lagCount);
  autocorrelations[0] = 1;
  for (let lag = 1, errorVariance = 1; lag <= order; lag++) {
    const partial = partials[lag - 1];
    autocorrelations[lag] = predictAtLag(coefficients, lag - 1, autocorrelations, lag) + partial * errorVariance;
    extendPredictor(coefficients, lag, partial);
    errorVariance *= 1 - partial * partial;
  }
  for (let lag = order + 1; lag < lagCount; lag++) {
    const value = predictAtLag(coefficients, order, autocorrelations, lag);
    // Arithmetic on subnormal numbers is slow.
    autocorrelations[lag] = Math.abs(value) < 1e-30 ? 0 : value;
  }
  return autocorrelations;
}

/**
 * The exact whitening transform of a process of variance 1. Row min(t, p) holds the weights of scans t, t − 1, … in
 * the standardised prediction error of scan t, so the first p scans are whitened too.
 */
export function createWhiteningFilter(partials: Float64Array): Matrix {
  const size = partials.length + 1;
  const filter = zeros(size, size);
  const coefficients = new Float64Array(size);
  filter.data[0] = 1;
  for (let row = 1, scale = 1; row < size; row++) {
    extendPredictor(coefficients, row, partials[row - 1]);
    scale /= Math.sqrt(1 - partials[row - 1] ** 2);
    filter.data[row * size] = scale;
    for (let lag = 1; lag <= row; lag++) filter.data[row * size + lag] = -scale * coefficients[lag];
  }
  return filter;
}

/** The log determinant of the correlation matrix of `scanCount` scans of the process that `filter` whitens. */
export function computeLogDeterminant({ rows, data }: Matrix, scanCount: number): number {
  let total = 0;
  for (let row = 0; row < rows; row++) total -= 2 * Math.log(data[row * rows]) * (row < rows - 1 ? 1 : scanCount - row);
  return total;
}
