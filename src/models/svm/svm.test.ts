import { expect, test } from "vitest";
import { noise, range } from "../../../test/support/plan.ts";
import { expectClose, reference } from "../../../test/support/reference.ts";
import { scoresIn, viewOf } from "../../../test/support/view.ts";
import { times } from "../../numeric/matrix.ts";
import { dot, sum } from "../../numeric/vector.ts";
import { oneClass } from "./one-class.ts";
import { svm } from "./svm.ts";
import { svr } from "./svr.ts";

const { cases, tolerance } = reference("svm");

test.each(cases)("$name agrees with libsvm", ({ parameters, inputs: { X, y, Xtest }, expected }) => {
  const { type, classWeight, gamma } = parameters;
  const n = X.length;
  const view = viewOf([...X, ...Xtest], n, { gamma });
  const labels = Float64Array.from(X, (_, i) => (type === "epsilon-svr" ? y[i] : Number(y?.[i] > 0)));
  const weights = labels.map((label) => classWeight?.[label ? "positive" : "negative"] ?? 1);
  const learner = { "c-svc": svm, "epsilon-svr": svr, "one-class": oneClass }[type];
  const [found] = learner.fit({ view, labels, classes: 2, weights, parameters, tolerance: 1e-8 }).decisions;
  // libsvm's one-class decision is positive inside the class, and ours outside it.
  const sign = type === "one-class" ? -1 : 1;
  const decision = { ...found, coefficients: found.coefficients.map((value) => sign * value), bias: sign * found.bias };
  const { coefficients } = decision;

  expectClose(coefficients, expected.dualCoef, tolerance.value, "coefficients");
  expectClose(decision.bias, expected.bias, tolerance.value, "bias");
  expect([...coefficients.keys()].filter((i) => coefficients[i] !== 0)).toEqual(expected.supportIndices);
  expectClose(scoresIn(view, decision, 0, n), expected.trainDecision, tolerance.value, "training scores");
  expectClose(scoresIn(view, decision, n, n + Xtest.length), expected.testDecision, tolerance.value, "test scores");
  const size = sum(coefficients.map(Math.abs));
  const linear = {
    "c-svc": -size,
    "epsilon-svr": parameters.epsilon * size - dot(labels, coefficients),
    "one-class": 0,
  };
  const objective = dot(coefficients, times(view.gram(), coefficients)) / 2 + linear[type];
  expectClose(objective, expected.dualObjective, tolerance.value, "objective");
});

test.each([0.01, 1, 1000])(
  "from any earlier fit, and on a singular kernel, C = %d meets the optimality conditions",
  (C) => {
    const [n, tolerance] = [61, 1e-6];
    const labels = Float64Array.from(range(n, (i) => Number(i % 3 === 0)));
    const weights = labels.map((label) => 1 + label);
    const train = (view, C, previous) =>
      svm.fit({ view, labels, classes: 2, weights, parameters: { C }, tolerance, previous });
    const [view, other] = [1, 2].map((seed) => viewOf(noise(seed, n, 20)));
    for (const previous of [undefined, train(other, C), train(view, C / 3), train(view, 3 * C)]) {
      const [decision] = train(view, C, previous).decisions;
      expect(Math.abs(sum(decision.coefficients))).toBeLessThan(1e-9 * C);
      for (const [i, score] of scoresIn(view, decision, 0, n).entries()) {
        const sign = 2 * labels[i] - 1;
        const share = (sign * decision.coefficients[i]) / (C * weights[i]);
        expect(share >= 0 && share <= 1).toBe(true);
        if (share < 1) expect(sign * score).toBeGreaterThan(1 - 2 * tolerance);
        if (share > 0) expect(sign * score).toBeLessThan(1 + 2 * tolerance);
      }
    }
  },
);
