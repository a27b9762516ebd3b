import { expect, test } from "vitest";
import { expectClose, reference } from "../../test/support/reference.ts";
import { matrixFrom } from "../numeric/matrix.ts";
import { sum } from "../numeric/vector.ts";
import { basisOf, residuals } from "./basis.ts";
import { designMatrix, driftRegressors, eventRegressor } from "./design.ts";
import { response } from "./hrf.ts";

const filters = reference("hrf-filter");
const glm = reference("glm");
const ofType = (type) => filters.cases.filter(({ parameters }) => parameters.type === type);

test.each(ofType("hrf"))("the $name is SPM's", ({ parameters, expected }) => {
  const samples = expected.hrf.map((_, i) => response(i * parameters.dt, 0));
  expectClose(
    samples.map((value) => value / sum(samples)),
    expected.hrf,
    filters.tolerance.value,
  );
});

test.each(ofType("high-pass"))("the $name is SPM's", ({ parameters, inputs, expected }) => {
  const drifts = designMatrix(driftRegressors({ scans: inputs.Y.length, tr: parameters.tr }, parameters.cutoffSeconds));
  expectClose(drifts.data, expected.basis, filters.tolerance.value);
  expectClose(residuals(basisOf(drifts), matrixFrom(inputs.Y)).data, expected.filtered, filters.tolerance.value);
});

test.each(glm.cases)(
  "the regressors of $name are nilearn's, but for its impulses of 0.04 s",
  ({ parameters, inputs, expected }) => {
    for (const [column, name] of ["a", "b"].entries()) {
      const events = inputs.events.filter(({ condition }) => condition === name);
      const { values } = eventRegressor(name, events, { ...parameters, sliceTimeRef: 0 });
      const theirs = expected.design.map((row) => row[column] / (events[0].duration === 0 ? 0.04 : 1));
      const worst = Math.max(...values.map((value, i) => Math.abs(value - theirs[i])));
      expect(worst).toBeLessThan(glm.tolerance.designContinuousTime * Math.max(...theirs));
    }
  },
);

test("an impulse has the area of one second, an onset of 0 is kept, and overlapping events add", () => {
  const timing = { scans: 600, tr: 0.1, sliceTimeRef: 0 };
  const area = (...events) => 0.1 * sum(eventRegressor("a", events, timing).values);
  expect(area({ onset: 0, duration: 0 })).toBeCloseTo(1, 4);
  expect(area({ onset: 0, duration: 5 }, { onset: 2, duration: 5 })).toBeCloseTo(10, 6);
});

// From make_first_level_design_matrix of nilearn 0.14.1, with hrf_model="spm" and oversampling=2000.
test("modulated events have nilearn's regressor", () => {
  const events = [
    { condition: "a", onset: 1, duration: 2, amplitude: 1.5 },
    { condition: "a", onset: 7.5, duration: 4, amplitude: -2 },
    { condition: "a", onset: 14, duration: 1.5, amplitude: 0.5 },
  ];
  const expected = [
    0, 0.0011, 0.15, 0.5403, 0.5669, 0.2265, -0.5934, -1.4083, -1.3575, -0.6897, -0.1432, 0.0888, 0.1506, 0.1398,
  ];
  expectClose(eventRegressor("a", events, { scans: 14, tr: 2, sliceTimeRef: 0 }).values, expected, 2e-3);
});
