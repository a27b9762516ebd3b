import { expect, test } from "vitest";
import { expectClose } from "../../../test/support/reference.ts";
import { measureRates, noiseTypes } from "../../../validation/simulated/first-level.ts";
import { cholesky, solve, solveMany } from "../../numeric/cholesky.ts";
import { matrixFrom, times, transpose, transposeTimes } from "../../numeric/matrix.ts";
import { crossProduct, multiply } from "../../numeric/product.ts";
import { stream } from "../../numeric/random.ts";
import { indices } from "../../numeric/vector.ts";
import { basisOf, residuals } from "../basis.ts";
import { designMatrix, eventRegressor, nuisanceRegressors } from "../design.ts";
import { computeTStatistics } from "../effects.ts";
import { runFitter } from "../fit-run.ts";
import { createBiasMatrix } from "./bias.ts";
import { estimateNoise } from "./noise-estimate.ts";
import { selectOrder } from "./order.ts";
import { computeAutocorrelations, createWhiteningFilter } from "./process.ts";
import { toPartials } from "./process-fit.ts";
import { estimateEffectiveVoxelCount } from "./sampling.ts";

const timing = { scans: 90, tr: 2, sliceTimeRef: 0 };
const noise = { order: 3 };
const events = [4, 20, 31, 50, 77, 100, 130, 160].map((onset, i) => ({
  condition: i === 4 ? 2 : i % 2,
  onset,
  duration: 4,
}));
const nuisance = nuisanceRegressors([], timing, 128);
const createRegressor = (selected) => eventRegressor("", selected, timing);
const createConditionRegressors = (selected) =>
  [...Map.groupBy(selected, ({ condition }) => condition).values()].map(createRegressor);
const basis = basisOf(designMatrix([...createConditionRegressors(events), ...nuisance]));
const orthonormal = multiply(basis.design, basis.change);
const weights = matrixFrom([[1, -1, 0, 0, 0, 0]]);
const contrasts = { kind: "contrasts", basis, noise, weights, withVariances: true };

const createToeplitz = (values) =>
  matrixFrom(Array.from(values, (_, i) => values.map((_, j) => values[Math.abs(i - j)])));

function simulateAr1(voxelCount, getCoefficient) {
  const random = stream(1, "series");
  let state = new Float64Array(voxelCount);
  return Array.from({ length: 30 + timing.scans }, () => {
    state = state.map((value, v) => getCoefficient(v) * value + random.normal());
    return Float32Array.from(state, (value) => 500 + value);
  }).slice(30);
}

function fitSeries(estimations, series) {
  const fitter = runFitter(estimations, series[0].length);
  for (const volume of series) fitter.add(volume);
  return fitter.finish("raw").estimates;
}

test("the order covers 8 s, within what the degrees of freedom support", () => {
  const inputs = [
    [0.7, 500],
    [2, 500],
    [3, 500],
    [0.7, 60],
    [2, 10],
    [2, 1],
    [0.1, 5000],
  ];
  expect(inputs.map((pair) => selectOrder(...pair))).toEqual([12, 4, 3, 5, 2, 1, 20]);
});

test("the bias matrix gives the diagonal sums of the residuals' covariance", () => {
  const autocovariances = new Float64Array(timing.scans).map((_, lag) => 0.9 ** lag);
  const { data } = residuals(basis, transpose(residuals(basis, createToeplitz(autocovariances))));
  const expected = [0, 1, 2, 3].map((lag) =>
    indices(timing.scans - lag).reduce((total, t) => total + data[t * timing.scans + t + lag], 0),
  );
  expectClose(times(createBiasMatrix(orthonormal, 3), autocovariances), expected, 1e-10);
});

test("the pooled process of a short run is unbiased", () => {
  const { groups } = estimateNoise(
    simulateAr1(3000, () => 0.5),
    indices(3000),
    orthonormal,
    3,
  );
  const largest = groups.toSorted((a, b) => b.members.length - a.members.length)[0];
  const errors = toPartials(largest.process.parameters).map((value, i) => Math.abs(value - (i === 0 ? 0.5 : 0)));
  expect(Math.max(...errors)).toBeLessThan(0.015);
});

test("copies of 4 series count as 4 independent voxels", () => {
  const series = simulateAr1(4, () => 0).map((volume) => new Float32Array(100).map((_, v) => volume[v % 4]));
  const filter = createWhiteningFilter(new Float64Array(1));
  expect(estimateEffectiveVoxelCount(series, indices(100), orthonormal, filter)).toBeCloseTo(4, 0);
});

test("contrasts and separate trials equal dense GLS under each voxel's estimated process", () => {
  const series = simulateAr1(200, (v) => (v % 2 ? 0.7 : 0));
  const trials = designMatrix(events.map((event) => createRegressor([event])));
  const columns = events.map(({ condition }) => condition);
  const [[contrast], trialEstimates] = fitSeries(
    [contrasts, { kind: "separate-trials", basis, noise, trials, columns }],
    series,
  );
  const { groups } = estimateNoise(series, indices(200), orthonormal, noise.order);
  for (const voxel of [0, 61, 199]) {
    const { parameters } = groups.find(({ members }) => members.includes(voxel)).process;
    const factor = cholesky(createToeplitz(computeAutocorrelations(toPartials(parameters), timing.scans)));
    const values = Float64Array.from(series, (volume) => volume[voxel]);
    const fitDense = (design) =>
      solve(cholesky(crossProduct(design, solveMany(factor, design))), transposeTimes(design, solve(factor, values)));
    expectClose(contrast.effect[voxel], times(weights, fitDense(basis.design))[0], 1e-6);
    for (const [index, event] of events.entries()) {
      const others = createConditionRegressors(events.filter((other) => other !== event));
      const [expected] = fitDense(designMatrix([createRegressor([event]), ...others, ...nuisance]));
      expectClose(trialEstimates[index].effect[voxel], expected, 1e-6);
    }
  }
});

test("constant and non-finite voxels have no estimate, and change no other voxel", () => {
  const series = simulateAr1(50, () => 0.3);
  const padded = series.map((volume, scan) => Float32Array.of(7, scan === 40 ? Number.NaN : scan, ...volume));
  const [expected, actual] = [series, padded].map((input) => computeTStatistics(fitSeries([contrasts], input)[0][0]));
  expect([...actual]).toEqual([Number.NaN, Number.NaN, ...expected]);
});

test("a series without noise gives its exact effect", () => {
  const series = Array.from(createConditionRegressors(events)[0].values, (value) => Float32Array.of(3 * value, value));
  expectClose(fitSeries([contrasts], series)[0][0].effect, [3, 1], 1e-5);
});

test.each([
  ["AR(1) + white", { repetitionTime: 0.7, scanCount: 300 }],
  ["1/f", { repetitionTime: 2, scanCount: 150, confoundCount: 24, spikeCount: 10 }],
  ["varying", { repetitionTime: 3, scanCount: 200, runCount: 2 }],
])("with %s noise, the null rate is below 0.002 and power is above 90% of that of exact GLS", (name, settings) => {
  const { rates } = measureRates({ noise: noiseTypes[name], side: 10, ...settings }, stream(1, name));
  expect(Math.max(...rates.map(({ nullRate }) => nullRate))).toBeLessThan(0.002);
  expect(Math.min(...rates.map(({ relativePower }) => relativePower))).toBeGreaterThan(0.9);
});
