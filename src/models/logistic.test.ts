import { describe, expect, test } from "vitest";
import { expectClose, reference } from "../../test/support/reference.ts";
import { viewOf } from "../../test/support/view.ts";
import { matrixFrom, rowOf, times, transposeTimes } from "../numeric/matrix.ts";
import { fitLogistic, logistic } from "./logistic.ts";

const { cases, tolerance } = reference("logistic");

function weightsBy(route, x, lesson) {
  const view = viewOf(
    Array.from({ length: x.rows }, (_, i) => [...rowOf(x, i)]),
    x.rows,
    { centre: true },
  );
  const forced = Object.create(view, { width: { value: route === "features" ? 0 : Number.POSITIVE_INFINITY } });
  const [{ basis, coefficients }] = logistic.fit({ ...lesson, view: forced }).decisions;
  expect(basis).toBe(route);
  return route === "features" ? coefficients : transposeTimes(view.features(), coefficients);
}

describe.each(cases)("$name", ({ parameters: { C, classWeight }, inputs, expected }) => {
  const x = matrixFrom(inputs.X);
  const labels = Float64Array.from(inputs.y, (y) => Number(y > 0));
  const weights = labels.map((label) => (label ? classWeight.positive : classWeight.negative));

  test("the solver agrees with scikit-learn", () => {
    const fit = fitLogistic(x, labels, weights, C);
    expectClose([fit.weights, fit.intercept], [expected.w, expected.intercept], tolerance.value);
  });

  test.each(["features", "samples"])("the learner agrees with it on the basis of %s", (route) => {
    expectClose(weightsBy(route, x, { labels, weights, parameters: { C } }), expected.w, tolerance.value);
  });

  test("the default C has no units", () => {
    const lesson = { labels, weights, parameters: {} };
    const larger = weightsBy("samples", { ...x, data: x.data.map((value) => 1000 * value) }, lesson);
    expectClose(
      larger.map((w) => 1000 * w),
      weightsBy("features", x, lesson),
      1e-8,
    );
  });

  test("both routes reach one optimum under a very weak penalty", () => {
    const lesson = { labels, weights, parameters: { C: 1e6 } };
    expectClose(weightsBy("samples", x, lesson), weightsBy("features", x, lesson), 1e-5);
  });
});

test("where the classes are wholly apart, the gradient still vanishes", () => {
  const [x, labels] = [matrixFrom([[-300], [-100], [200], [900]]), [0, 0, 1, 1]];
  const { weights, intercept } = fitLogistic(x, labels, [1, 1, 1, 1], 100);
  const residuals = times(x, weights).map((score, i) => labels[i] - 1 / (1 + Math.exp(-score - intercept)));
  expect((100 * transposeTimes(x, residuals)[0]) / weights[0]).toBeCloseTo(1, 6);
});

test("one class alone is an error, not a prediction", () => {
  expect(() => fitLogistic(matrixFrom([[1], [2]]), [1, 1], [1, 1], 1)).toThrow("one class only");
});
