import { describe, expect, test } from "vitest";
import { noise, range } from "../../../test/support/plan.ts";
import { expectClose, reference } from "../../../test/support/reference.ts";
import { scoresIn, viewOf } from "../../../test/support/view.ts";
import { rowOf, times, transposeTimes } from "../../numeric/matrix.ts";
import { dot, indices, mean, sum } from "../../numeric/vector.ts";
import { gpr, ridge } from "./ridge.ts";
import { penaltyByEvidence, ridgePath } from "./system.ts";

const train = (learner, view, y, parameters) =>
  learner.fit({ view, labels: Float64Array.from(y), classes: 0, parameters });
const leavingOut = (X, y, predict) => X.map((_, out) => predict([...X.toSpliced(out, 1), X[out]], y.toSpliced(out, 1)));

/** The solver on a kernel exactly as it is given, with no intercept: the form that GPML and KernelRidge use. */
function onKernel(x, y, { gamma, scale = 1, bias = 0 }) {
  const n = y.length;
  const plain = viewOf(x, n, { gamma });
  const transformed = (matrix) => ({ ...matrix, data: matrix.data.map((value) => scale * value + bias) });
  const view = { ...plain, width: n, gram: () => transformed(plain.gram()) };
  const { products, own } = plain.cross(indices(x.length - n).map((i) => n + i));
  return {
    view,
    path: ridgePath(view, [Float64Array.from(y)]),
    cross: transformed(products),
    own: own.map((value) => scale * value + bias),
  };
}

describe("ridge", () => {
  const { cases, tolerance } = reference("ridge");

  test.each(cases.filter(({ parameters }) => parameters.type === "ridge"))(
    "$name agrees with scikit-learn",
    ({ parameters, inputs, expected }) => {
      const { X, y, Xtest } = inputs;
      for (const route of ["features", "gram"]) {
        const predict = (x, labels) => {
          const view = viewOf(x, labels.length, { centre: true, route });
          const [decision] = train(ridge, view, labels, { alpha: parameters.lambda }).decisions;
          const w =
            decision.basis === "features"
              ? decision.coefficients
              : transposeTimes(view.features(), decision.coefficients);
          return { w, bias: decision.bias, scores: scoresIn(view, decision, labels.length, x.length) };
        };
        const { w, bias, scores } = predict([...X, ...Xtest], y);
        expectClose(w, expected.w, tolerance.value, "w");
        expectClose(bias - mean(X.map((row) => dot(row, w))), expected.intercept, tolerance.value, "intercept");
        expectClose(scores, expected.testPrediction, tolerance.value, "predictions");
        expectClose(
          leavingOut(X, y, (x, labels) => predict(x, labels).scores),
          expected.looPrediction,
          tolerance.value,
          "refits",
        );
      }
    },
  );

  test.each(cases.filter(({ parameters }) => parameters.type !== "ridge"))(
    "$name agrees with scikit-learn",
    ({ parameters, inputs, expected }) => {
      const { X, y, Xtest } = inputs;
      const predict = (x, labels) => {
        const { path, cross } = onKernel(x, labels, parameters);
        const [coefficients] = path.coefficients(parameters.lambda);
        return { coefficients, scores: times(cross, coefficients) };
      };
      const { coefficients, scores } = predict([...X, ...Xtest], y);
      expectClose(coefficients, expected.dualCoef, tolerance.value, "coefficients");
      expectClose(scores, expected.testPrediction, tolerance.value, "predictions");
      expectClose(
        leavingOut(X, y, (x, labels) => predict(x, labels).scores),
        expected.looPrediction,
        tolerance.value,
        "refits",
      );
    },
  );

  const x = noise(1, 26, 60);
  const y = range(20, (i) => 5 + x[i][0]);

  test("the smoother times the labels is the prediction", () => {
    const view = viewOf(x, 20, { centre: true });
    const smoother = ridge.smoother(
      view,
      { alpha: 3 },
      indices(6).map((i) => 20 + i),
    );
    expectClose(
      times(smoother, Float64Array.from(y)),
      scoresIn(view, train(ridge, view, y, { alpha: 3 }).decisions[0], 20, 26),
      1e-12,
    );
  });

  test("with a Gaussian kernel the intercept is free: the residuals sum to zero and are alpha times the coefficients", () => {
    const view = viewOf(x, 20, { gamma: 0.01 });
    const [decision] = train(ridge, view, y, { alpha: 0.5 }).decisions;
    const residuals = scoresIn(view, decision, 0, 20).map((score, i) => y[i] - score);
    expectClose(
      residuals,
      decision.coefficients.map((value) => 0.5 * value),
      1e-12,
    );
    expectClose(sum(residuals), 0, 1e-12);
  });
});

describe("Gaussian process regression", () => {
  const { cases, tolerance } = reference("gpr");

  function posterior(x, y, { lengthScale, bias, noiseSd }) {
    const { view, path, cross, own } = onKernel(x, y, { scale: 1 / lengthScale ** 2, bias });
    const [noiseVariance, n] = [noiseSd ** 2, y.length];
    const [alpha] = path.coefficients(noiseVariance);
    const { residual, logDeterminant } = path.misfit(noiseVariance);
    const explained = (k) => ridgePath(view, [k]).misfit(noiseVariance).residual / noiseVariance;
    const latent = own.map((value, i) => value - explained(rowOf(cross, i)));
    return {
      logMarginalLikelihood:
        -(residual / noiseVariance + logDeterminant + n * Math.log(2 * Math.PI * noiseVariance)) / 2,
      alpha,
      wMap: transposeTimes(view.features(), alpha).map((value) => value / lengthScale ** 2),
      testMean: times(cross, alpha),
      testLatentVariance: latent,
      testPredictiveVariance: latent.map((value) => value + noiseVariance),
    };
  }

  test.each(cases)("$name agrees with GPML", ({ parameters, inputs: { X, y, Xtest }, expected }) => {
    const actual = posterior([...X, ...Xtest], y, parameters);
    const refits = leavingOut(X, y, (x, labels) => posterior(x, labels, parameters));
    actual.looMean = refits.map(({ testMean }) => testMean);
    actual.looPredictiveVariance = refits.map(({ testPredictiveVariance }) => testPredictiveVariance);
    // The search needs no gradient, so this is the slope of our evidence, by a sixth-order central difference.
    actual.gradient = [
      ["lengthScale", 1],
      ["bias", 2],
      ["noiseSd", 1],
    ].map(([name, power]) => {
      const at = (step) =>
        posterior(X, y, { ...parameters, [name]: parameters[name] * Math.exp(power * step) }).logMarginalLikelihood;
      const h = 0.005;
      return (45 * (at(h) - at(-h)) - 9 * (at(2 * h) - at(-2 * h)) + at(3 * h) - at(-3 * h)) / (60 * h);
    });
    for (const [name, values] of Object.entries(expected)) expectClose(actual[name], values, tolerance.value, name);
  });

  test("on GPML's best kernel, the search finds GPML's noise, and leaves the kernel's scale as it is", () => {
    const { inputs, parameters, optimum } = cases.find((own) => own.optimum);
    const { path } = onKernel(inputs.X, inputs.y, { scale: 1 / parameters.lengthScale ** 2, bias: parameters.bias });
    const penalty = penaltyByEvidence(path, inputs.y.length, 1, false);
    const noiseVariance = path.misfit(penalty).residual / inputs.y.length;
    for (const variance of [penalty, noiseVariance]) {
      expect(Math.abs(Math.log(variance) / 2 - optimum.logNoiseSd)).toBeLessThan(optimum.tolerance.logHyperparameters);
    }
  });

  test("the feature and Gram routes choose the same penalty and predict the same", () => {
    const x = noise(2, 45, 6);
    const y = range(40, (i) => x[i][0] + x[i][1] + 0.5 * Math.sin(7 * i));
    const [narrow, wide] = ["features", "gram"].map((route) => {
      const view = viewOf(x, 40, { centre: true, route });
      const { decisions, choices } = train(gpr, view, y, {});
      return [choices.alpha, ...scoresIn(view, decisions[0], 40, 45)];
    });
    expectClose(narrow, wide, 1e-7);
  });
});
