import { expect, test } from "vitest";
import { expectClose, reference } from "../../test/support/reference.ts";
import { cholesky, solve } from "../numeric/cholesky.ts";
import { identity, matrixFrom, rowOf, transposeTimes } from "../numeric/matrix.ts";
import { crossProduct } from "../numeric/product.ts";
import { stream } from "../numeric/random.ts";
import { mean } from "../numeric/vector.ts";
import { fitVoxels, noiseModels, withNeighbours } from "./ar1.ts";
import { basisOf, degreesOfFreedom, isEstimable } from "./basis.ts";
import { getDefaultBlockDelay, scansOfBlock } from "./block-means.ts";
import { designMatrix, eventRegressor, nuisanceRegressors } from "./design.ts";
import { contrastEstimator } from "./estimator.ts";
import { runFitter } from "./fit-run.ts";
import { accumulateMoments } from "./moments.ts";

const { cases, tolerance } = reference("glm");

function momentsOf(design, scans) {
  const { add, tiles } = accumulateMoments(withNeighbours(design), scans[0].length);
  for (const scan of scans) add(Float64Array.from(scan));
  return tiles[0];
}

function fitted(estimation, scans) {
  const fitter = runFitter([estimation], scans[0].length);
  for (const scan of scans) fitter.add(scan);
  return fitter.finish("raw").estimates[0];
}

test.each(cases)(
  "OLS and exact AR(1) fits of $name are those of nilearn and statsmodels",
  ({ parameters, inputs, expected }) => {
    const basis = basisOf(matrixFrom(inputs.X));
    const moments = momentsOf(basis.design, inputs.Y);
    expect(degreesOfFreedom(basis)).toBe(expected.df);
    expectClose(fitVoxels(basis, moments, noiseModels.ar1, []).rho, expected.rho, tolerance.value);
    for (const [noise, betas, t] of [
      ["ols", expected.olsBeta, expected.olsT],
      ["ar1", expected.glsBeta, expected.glsT],
    ]) {
      const estimate = (weights) => contrastEstimator({ basis, noise, weights, withVariances: true }).estimate(moments);
      const all = estimate(identity(6)).effects;
      for (const [v, baseline] of inputs.Y[0].entries()) rowOf(all, 5)[v] += baseline;
      expectClose(all.data, betas, tolerance.value);
      const { effects, variances } = estimate(matrixFrom([parameters.contrast]));
      expectClose(
        effects.data.map((effect, v) => effect / Math.sqrt(variances.data[v])),
        t,
        tolerance.value,
      );
    }
  },
);

const timing = { scans: 90, tr: 2, sliceTimeRef: 0 };
const events = [-3, 20, 31, 50, 77, 100, 130, 171].map((onset, i) => ({
  condition: i === 4 ? 2 : i % 2,
  onset,
  duration: 4,
}));
const nuisance = nuisanceRegressors([], timing, 128);
const regressor = (some) => eventRegressor("", some, timing);
const ofConditions = (some) =>
  [...new Set(some.map((e) => e.condition))].sort().map((c) => regressor(some.filter((e) => e.condition === c)));
const random = stream(1, "series");
const series = [];
for (let t = 0; t < timing.scans; t++)
  series.push(new Float32Array(300).map((_, v) => 500 + 0.5 * (series[t - 1]?.[v] ?? 1000) + random.normal()));

test("separate trial estimates equal a whitened fit of each trial's own model", () => {
  const basis = basisOf(designMatrix([...ofConditions(events), ...nuisance]));
  const trials = designMatrix(events.map((event) => regressor([event])));
  const estimates = fitted(
    { kind: "separate-trials", basis, noise: "ar1", trials, columns: events.map((e) => e.condition) },
    series,
  );
  for (const v of [0, 130, 299]) {
    const y = series.map((scan) => scan[v]);
    const rho =
      Math.round(
        100 *
          fitVoxels(
            basis,
            momentsOf(
              basis.design,
              y.map((value) => [value]),
            ),
            noiseModels.ar1,
            [],
          ).rho[0],
      ) / 100;
    const whiten = (x) =>
      Float64Array.from(x, (value, t) => (t ? value - rho * x[t - 1] : value * Math.sqrt(1 - rho * rho)));
    for (const [i, event] of events.entries()) {
      const own = [regressor([event]), ...ofConditions(events.filter((other) => other !== event)), ...nuisance];
      const design = designMatrix(own.map(({ values }) => ({ values: whiten(values) })));
      expectClose(
        estimates[i].effect[v],
        solve(cholesky(crossProduct(design)), transposeTimes(design, whiten(y)))[0],
        1e-6,
      );
    }
  }
});

test("a block mean is the mean of its volumes, one TR later, less the voxel's mean", () => {
  const blocks = [scansOfBlock({ onset: 10, duration: 6 }, timing, 2)];
  const basis = basisOf(designMatrix(nuisanceRegressors([], timing, Number.POSITIVE_INFINITY)));
  const y = series.map((scan) => scan[299]);
  expectClose(
    fitted({ kind: "block-means", basis, blocks }, series)[0].effect[299],
    mean(y.slice(6, 9)) - mean(y),
    1e-6,
  );
});

test.each([
  [0.8, 10, 4.8],
  [2, 10, 6],
  [2.5, 10, 5],
  [12, 10, 12],
  // The last of 90 scans is at 178 s.
  [2, 174, 4],
  [2, 175, 2],
])("at a TR of %d s, the default delay of a block at %d s is %d s", (tr, onset, expected) => {
  expect(getDefaultBlockDelay({ ...timing, tr }, onset)).toBeCloseTo(expected, 9);
});

test("of two conditions that always coincide, only the sum is estimable", () => {
  const basis = basisOf(designMatrix([regressor(events), regressor(events), ...nuisance]));
  const estimable = (a, b) => isEstimable(basis, Float64Array.of(a, b, 0, 0, 0));
  expect([estimable(1, 1), estimable(1, 0), estimable(1, -1)]).toEqual([true, false, false]);
});
