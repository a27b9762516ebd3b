/** The null rate and power of first-level t maps, against generalised least squares (GLS) with the true covariance. */
import { selectOrder } from "../../src/fmri/arp/order.ts";
import { type Basis, basisOf, degreesOfFreedom } from "../../src/fmri/basis.ts";
import { designMatrix, eventRegressor, nuisanceRegressors, type Regressor } from "../../src/fmri/design.ts";
import { addEstimates, computeTStatistics } from "../../src/fmri/effects.ts";
import { type Estimate, runFitter } from "../../src/fmri/fit-run.ts";
import { createSmoother } from "../../src/image/smooth.ts";
import { cholesky, solveMany } from "../../src/numeric/cholesky.ts";
import { columnOf, type Matrix, matrixFrom, transpose, zeros } from "../../src/numeric/matrix.ts";
import { crossProduct, multiply } from "../../src/numeric/product.ts";
import { type Stream, stream } from "../../src/numeric/random.ts";
import { dot, sum } from "../../src/numeric/vector.ts";
import { tQuantile } from "../../src/stats/distributions.ts";
import { normalQuantile } from "../../src/stats/normal.ts";
import { checksOf, percent, type Row, type Section } from "../section.ts";
import { gridOf, times } from "./data.ts";

/** An AR(2) process with its variance and its two coefficients. A voxel's noise is a sum of independent ones. */
type Component = [variance: number, first: number, second: number];

/** The components of each noise type in a run. Voxel v has type v modulo the number of types. */
type NoiseTypes = (repetitionTime: number) => Component[][];

interface Scenario {
  noise: NoiseTypes;
  repetitionTime: number;
  scanCount: number;
  confoundCount?: number;
  spikeCount?: number;
  runCount?: number;
  /** The mask is a cube with this many voxels of 4 mm on each side. */
  side?: number;
  /** FWHM in mm. */
  smoothing?: number;
  /** Independent data sets. */
  sets?: number;
  model?: "arp" | "ar1";
}

const LEVEL = 0.001;
const REFERENCE_POWER = 0.8;
/** Draws of the GLS error for each voxel: see `measureRates`. */
const DRAWS = 100;
const BURN_IN_SECONDS = 200;

/** An AR(1) component whose autocorrelation falls by a factor of e in `timeConstant` seconds. */
function createDecay(variance: number, timeConstant: number, repetitionTime: number): Component {
  return [variance, Math.exp(-repetitionTime / timeConstant), 0];
}

export const noiseTypes = {
  white: () => [[[1, 0, 0]]],
  "AR(1)": (tr) => [[createDecay(1, 2.2, tr)]],
  "AR(1) + white": (tr) => [[createDecay(0.5, 4.4, tr), [0.5, 0, 0]]],
  "AR(2)": () => [[[1, 0.5, 0.25]]],
  // Equal variances at geometrically spaced time constants give a spectrum close to 1/f.
  "1/f": (tr) => [[0.3, 1.5, 7.5, 37.5].map((timeConstant) => createDecay(0.25, timeConstant, tr))],
  varying: (tr) => times(8, (i) => [createDecay(0.1 + 0.11 * i, 1 + 0.6 * i, tr), [0.9 - 0.11 * i, 0, 0]]),
} satisfies Record<string, NoiseTypes>;

/** The Yule–Walker equations give the autocovariances. */
function createCovariance(components: Component[], scanCount: number): Matrix {
  const covariance = zeros(scanCount, scanCount);
  const autocovariances = new Float64Array(scanCount);
  for (const [variance, first, second] of components) {
    const values = [variance, (variance * first) / (1 - second)];
    for (let lag = 0; lag < scanCount; lag++) {
      values[lag] ??= first * values[lag - 1] + second * values[lag - 2];
      autocovariances[lag] += Math.abs(values[lag]) > 1e-20 ? values[lag] : 0;
    }
  }
  for (let i = 0; i < scanCount; i++) {
    for (let j = 0; j < scanCount; j++) covariance.data[i * scanCount + j] = autocovariances[Math.abs(i - j)];
  }
  return covariance;
}

/** Smoothing applies to the innovations, which are then rescaled, so that each voxel keeps the covariance of its type. */
function simulateNoise(scenario: Required<Scenario>, types: Component[][], random: Stream): Float32Array[] {
  const { side, smoothing, scanCount, repetitionTime } = scenario;
  const voxelCount = side ** 3;
  const smooth = smoothing > 0 ? createSmoother(gridOf([side, side, side]), smoothing) : undefined;
  const gains = new Float64Array(voxelCount).fill(smooth ? 0 : 1);
  for (let voxel = 0; smooth && voxel < voxelCount; voxel++) {
    const impulse = new Float64Array(voxelCount).with(voxel, 1);
    smooth(impulse);
    gains[voxel] = dot(impulse, impulse);
  }
  const series = times(scanCount, () => new Float32Array(voxelCount));
  const innovations = new Float64Array(voxelCount);
  for (const index of types[0].keys()) {
    const scales = gains.map((gain, voxel) => {
      const [variance, first, second] = types[voxel % types.length][index];
      return Math.sqrt((variance * (1 - second ** 2 - (first ** 2 * (1 + second)) / (1 - second))) / gain);
    });
    const [previous, earlier] = times(2, () => new Float64Array(voxelCount));
    for (let scan = -Math.ceil(BURN_IN_SECONDS / repetitionTime); scan < scanCount; scan++) {
      for (let voxel = 0; voxel < voxelCount; voxel++) innovations[voxel] = random.normal();
      smooth?.(innovations);
      for (let voxel = 0; voxel < voxelCount; voxel++) {
        const component = types[voxel % types.length][index];
        const value =
          component[1] * previous[voxel] + component[2] * earlier[voxel] + scales[voxel] * innovations[voxel];
        earlier[voxel] = previous[voxel];
        previous[voxel] = value;
        if (scan >= 0) series[scan][voxel] += value;
      }
    }
  }
  return series;
}

/** Blocks of 20 s, and two conditions of jittered 1 s events. The contrasts are the blocks and the events' difference. */
function createDesign(scenario: Required<Scenario>, random: Stream): { basis: Basis; weights: Matrix } {
  const { scanCount, repetitionTime, confoundCount, spikeCount } = scenario;
  const timing = { scans: scanCount, tr: repetitionTime, sliceTimeRef: 0 };
  const seconds = scanCount * repetitionTime;
  const createRegressor = (onsets: number[], duration: number): Regressor =>
    eventRegressor(
      "",
      onsets.map((onset) => ({ condition: "", onset, duration })),
      timing,
    );
  const blocks = createRegressor(
    times(Math.ceil(seconds / 40), (i) => 10 + 40 * i),
    20,
  );
  const onsets = random.shuffle(times(Math.floor(seconds / 6), (i) => 6 * i + 3 * random.uniform()));
  const events = times(2, (parity) =>
    createRegressor(
      onsets.filter((_, i) => i % 2 === parity),
      1,
    ),
  );
  const walks = times(confoundCount, () => {
    let position = 0;
    return new Float64Array(scanCount).map(() => (position += random.normal()));
  });
  const spikes = random
    .shuffle(times(scanCount, (scan) => scan))
    .slice(0, spikeCount)
    .map((scan) => new Float64Array(scanCount).with(scan, 1));
  const confounds = [...walks, ...spikes].map((values) => ({ name: "", values }));
  const design = designMatrix([blocks, ...events, ...nuisanceRegressors(confounds, timing, 128)]);
  const weights = matrixFrom([[1], [0, 1, -1]].map((row) => times(design.columns, (i) => row[i] ?? 0)));
  return { basis: basisOf(design), weights };
}

/** For each contrast, the GLS estimator's weights of the scans, and its variance. */
function solveReference(
  design: Matrix,
  weights: Matrix,
  components: Component[],
): { scanWeights: Float64Array; variance: number }[] {
  const precisionTimesDesign = solveMany(cholesky(createCovariance(components, design.rows)), design);
  const contrasts = transpose(weights);
  const solutions = solveMany(cholesky(crossProduct(design, precisionTimesDesign)), contrasts);
  const scanWeights = multiply(precisionTimesDesign, solutions);
  return times(weights.rows, (i) => ({
    scanWeights: columnOf(scanWeights, i),
    variance: dot(columnOf(contrasts, i), columnOf(solutions, i)),
  }));
}

interface Rates {
  /** The fraction of null voxels with two-sided p < LEVEL. */
  nullRate: number;
  /** The same in the noise type where it is highest. */
  maxTypeRate: number;
  /** At the effect size where the reference has REFERENCE_POWER, as a fraction of that. */
  relativePower: number;
}

/**
 * The rates of the block contrast and of the event contrast. An estimate is the GLS estimate plus a function of the
 * GLS residuals, and the two are independent. Replacing the GLS estimate by fresh draws from its normal distribution
 * therefore leaves the distribution of t unchanged, and measures a rate of 0.001 with few voxels.
 */
export function measureRates(options: Scenario, random: Stream): { order: number; rates: Rates[] } {
  const defaults = { confoundCount: 6, spikeCount: 0, runCount: 1, side: 14, smoothing: 0, sets: 1 };
  const scenario: Required<Scenario> = { ...defaults, model: "arp", ...options };
  const types = scenario.noise(scenario.repetitionTime);
  const voxelCount = scenario.side ** 3;
  const { basis, weights } = createDesign(scenario, random);
  const references = types.map((components) => solveReference(basis.design, weights, components));
  const order = scenario.model === "arp" ? selectOrder(scenario.repetitionTime, degreesOfFreedom(basis)) : 1;
  const noise = scenario.model === "arp" ? { order } : scenario.model;
  const degrees = scenario.runCount * degreesOfFreedom(basis);
  const threshold = tQuantile(1 - LEVEL / 2, degrees);
  // The normal approximation to the noncentral t distribution (Abramowitz & Stegun, 26.7.10).
  const noncentrality =
    threshold * (1 - 1 / (4 * degrees)) +
    normalQuantile(REFERENCE_POWER) * Math.sqrt(1 + threshold ** 2 / (2 * degrees));

  function fitWithoutReferenceError(): Estimate[] {
    const series = simulateNoise(scenario, types, random);
    const fitter = runFitter([{ kind: "contrasts", basis, noise, weights, withVariances: true }], voxelCount);
    for (const volume of series) fitter.add(volume);
    const [estimates] = fitter.finish("raw").estimates;
    return estimates.map((estimate, contrast) => ({
      ...estimate,
      effect: estimate.effect.map((value, voxel) => {
        const { scanWeights } = references[voxel % types.length][contrast];
        return series.reduce((rest, volume, scan) => rest - scanWeights[scan] * volume[voxel], value);
      }),
    }));
  }

  const counts = times(weights.rows, () => ({ nulls: new Float64Array(types.length), detections: 0 }));
  for (let set = 0; set < scenario.sets; set++) {
    const runs = times(scenario.runCount, fitWithoutReferenceError);
    for (const [contrast, count] of counts.entries()) {
      const total = runs.map((estimates) => estimates[contrast]).reduce(addEstimates);
      const errors = references.map((reference) => Math.sqrt(scenario.runCount * reference[contrast].variance));
      const drawStatistics = (shift: number): Float32Array => {
        const effect = total.effect.map((value, v) => value + errors[v % types.length] * (shift + random.normal()));
        return computeTStatistics({ ...total, effect }) as Float32Array;
      };
      for (let draw = 0; draw < DRAWS; draw++) {
        drawStatistics(0).forEach((t, v) => {
          if (!(Math.abs(t) <= threshold)) count.nulls[v % types.length]++;
        });
        count.detections += drawStatistics(noncentrality).filter((t) => t > threshold).length;
      }
    }
  }
  const testCount = scenario.sets * DRAWS * voxelCount;
  const rates = counts.map(({ nulls, detections }) => ({
    nullRate: sum(nulls) / testCount,
    maxTypeRate: (Math.max(...nulls) * types.length) / testCount,
    relativePower: detections / testCount / REFERENCE_POWER,
  }));
  return { order, rates };
}

const SCAN_COUNTS = new Map([
  [0.7, 600],
  [1, 400],
  [2, 200],
  [3, 150],
]);
const base = { noise: noiseTypes["AR(1) + white"], repetitionTime: 2, scanCount: 200 };
const fast = { ...base, repetitionTime: 0.7, scanCount: 600 };

const scenarios: Record<string, Scenario> = {
  ...Object.fromEntries(
    [...SCAN_COUNTS].flatMap(([repetitionTime, scanCount]) =>
      Object.entries(noiseTypes).map(([name, noise]) => [
        `${name}, TR ${repetitionTime} s`,
        { noise, repetitionTime, scanCount },
      ]),
    ),
  ),
  "No confounds, TR 0.7 s": { ...fast, scanCount: 1000, confoundCount: 0 },
  "24 confounds, TR 0.7 s": { ...fast, scanCount: 100, confoundCount: 24 },
  "24 confounds, TR 3 s": { ...base, repetitionTime: 3, scanCount: 100, confoundCount: 24 },
  "40 spike regressors, TR 2 s": { ...base, spikeCount: 40 },
  "Four runs, varying, TR 2 s": { ...base, noise: noiseTypes.varying, scanCount: 100, runCount: 4 },
  "Smoothed by 8 mm, TR 2 s": { ...base, smoothing: 8, sets: 4 },
  "27 voxels, TR 0.7 s": { ...fast, scanCount: 400, side: 3, sets: 50 },
  "27 voxels smoothed by 8 mm, TR 2 s": { ...base, side: 3, smoothing: 8, sets: 120 },
  "1 voxel, TR 2 s": { ...base, side: 1, sets: 500 },
  "Control: noise: ar1, TR 0.7 s": { ...fast, model: "ar1" },
  "Control: noise: ar1, TR 2 s": { ...base, model: "ar1" },
};

const formatRate = (rate: number): string => `${(100 * rate).toFixed(2)}%`;

/** A row holds if neither null rate exceeds twice the level. A control holds if one does. */
export const firstLevel: Section = {
  header: ["Scenario", "Volumes", "Order", "Null, blocks", "Null, events", "Power, blocks", "Power, events"],
  checks: checksOf(scenarios, async (name, scenario, { sets = scenario.sets ?? 1, seed }): Promise<Row[]> => {
    const { order, rates } = measureRates({ ...scenario, sets }, stream(seed, "first level", name));
    const isControl = scenario.model === "ar1";
    const nullRates = rates.map(
      ({ nullRate, maxTypeRate }) =>
        formatRate(nullRate) + (maxTypeRate > nullRate ? ` (${formatRate(maxTypeRate)})` : ""),
    );
    const powers = rates.map(({ relativePower }) => (isControl ? "" : percent(relativePower)));
    const isValid = rates.every(({ nullRate }) => nullRate <= 2 * LEVEL);
    return [{ cells: [name, scenario.scanCount, order, ...nullRates, ...powers], holds: isValid !== isControl }];
  }),
};
