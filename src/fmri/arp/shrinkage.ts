// Empirical Bayes for measurements with normal errors. The prior is the nonparametric maximum-likelihood
// estimate (Kiefer & Wolfowitz 1956), fitted on a grid by EM. A normal prior would pull a minority of voxels with
// distinct noise, such as vessels, onto the majority.

/** The grid's spacing, in standard errors. */
const BIN_WIDTH = 0.25;
/** The likelihood is negligible beyond 6 standard errors. */
const KERNEL_RADIUS = 6 / BIN_WIDTH;
const EM_ITERATIONS = 100;
/** With this many other independent voxels, the fitted prior and a flat prior have equal weight. */
const FLAT_PRIOR_COUNT = 8;

/** The normal density times the `power` of the distance, at each offset in bins from −KERNEL_RADIUS. */
function createKernel(power: number): Float64Array {
  return Float64Array.from({ length: 2 * KERNEL_RADIUS + 1 }, (_, index) => {
    const distance = (index - KERNEL_RADIUS) * BIN_WIDTH;
    return distance ** power * Math.exp(-(distance ** 2) / 2);
  });
}

/** Only the bins with a non-zero count are computed. */
function correlate(values: Float64Array, kernel: Float64Array, counts: Float64Array): Float64Array {
  const result = new Float64Array(values.length);
  for (let bin = 0; bin < values.length; bin++) {
    if (counts[bin] === 0) continue;
    const end = Math.min(values.length, bin + KERNEL_RADIUS + 1);
    let total = 0;
    for (let i = Math.max(0, bin - KERNEL_RADIUS); i < end; i++) total += values[i] * kernel[i - bin + KERNEL_RADIUS];
    result[bin] = total;
  }
  return result;
}

/** The prior's unnormalised mass in each bin. Empty bins have none. */
function fitPrior(counts: Float64Array): Float64Array {
  const kernel = createKernel(0);
  const prior = counts.slice();
  for (let iteration = 0; iteration < EM_ITERATIONS; iteration++) {
    const ratios = correlate(prior, kernel, counts);
    for (let bin = 0; bin < counts.length; bin++) if (counts[bin] > 0) ratios[bin] = counts[bin] / ratios[bin];
    const factors = correlate(ratios, kernel, counts);
    for (let bin = 0; bin < counts.length; bin++) prior[bin] *= factors[bin];
  }
  return prior;
}

export interface Posterior {
  means: Float64Array;
  variances: Float64Array;
}

/** `effectiveCount` is the number of independent measurements; with 1, nothing is shrunk. */
export function shrinkMeasurements(
  measurements: Float64Array,
  standardError: number,
  effectiveCount: number,
): Posterior {
  const count = measurements.length;
  const bins = new Int32Array(count);
  let [minBin, maxBin] = [0, 0];
  for (let i = 0; i < count; i++) {
    bins[i] = Math.round(measurements[i] / (standardError * BIN_WIDTH));
    minBin = Math.min(minBin, bins[i]);
    maxBin = Math.max(maxBin, bins[i]);
  }
  const counts = new Float64Array(maxBin - minBin + 1);
  for (let i = 0; i < count; i++) counts[bins[i] - minBin]++;
  const prior = fitPrior(counts);
  const [mass, firstMoment, secondMoment] = [0, 1, 2].map((power) => correlate(prior, createKernel(power), counts));

  const weight = (effectiveCount - 1) / (effectiveCount - 1 + FLAT_PRIOR_COUNT);
  const posterior = { means: new Float64Array(count), variances: new Float64Array(count) };
  for (let i = 0; i < count; i++) {
    const bin = bins[i] - minBin;
    const shift = firstMoment[bin] / mass[bin];
    // The prior's own location has the variance 1 / effectiveCount.
    const variance = secondMoment[bin] / mass[bin] - shift * shift + 1 / effectiveCount;
    posterior.means[i] = weight * standardError * (bins[i] * BIN_WIDTH + shift) + (1 - weight) * measurements[i];
    posterior.variances[i] = standardError * standardError * (weight * variance + (1 - weight));
  }
  return posterior;
}
