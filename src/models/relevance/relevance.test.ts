import { describe, expect, test } from "vitest";
import { expectClose, reference } from "../../../test/support/reference.ts";
import { viewOf } from "../../../test/support/view.ts";
import { cholesky, inverse } from "../../numeric/cholesky.ts";
import { addToDiagonal, diagonal, matrixFrom, times, transposeTimes } from "../../numeric/matrix.ts";
import { crossProduct } from "../../numeric/product.ts";
import { stream } from "../../numeric/random.ts";
import { dot } from "../../numeric/vector.ts";
import { correlation } from "../../stats/descriptive.ts";
import { fitRelevanceClassifier, rvm } from "../rvm.ts";
import { basisOf, fitRelevanceRegression, rvr } from "../rvr.ts";

const gaussian = (gamma, a, b) => Math.exp(-gamma * (dot(a, a) + dot(b, b) - 2 * dot(a, b)));
const kernelOf = ({ gamma }, rows, columns) =>
  matrixFrom(rows.map((a) => columns.map((b) => (gamma ? gaussian(gamma, a, b) : dot(a, b)))));
const scoresOf = ({ weights, bias }, kernel) => times(kernel, weights).map((score) => score + bias);
const support = (weights) => [...weights.keys()].filter((i) => weights[i] !== 0);

test.each(reference("rvr").cases)("regression agrees with PRoNTo: $name", ({ parameters, inputs, expected }) => {
  const { value } = reference("rvr").tolerance;
  const fit = fitRelevanceRegression(basisOf(kernelOf(parameters, inputs.X, inputs.X)), Float64Array.from(inputs.y));
  expect(support(fit.weights)).toEqual(expected.relevanceIndices);
  expectClose([fit.weights, fit.bias, fit.noiseSd], [expected.weights, expected.bias, expected.noiseSd], value);
  expectClose(scoresOf(fit, kernelOf(parameters, inputs.Xtest, inputs.X)), expected.testPrediction, value);
});

test.each(reference("rvc").cases)(
  "classification agrees with SparseBayes: $name",
  ({ parameters, inputs, expected }) => {
    const { value } = reference("rvc").tolerance;
    const outcomes = { labels: inputs.y.map((y) => Number(y > 0)), weights: inputs.y.map(() => 1) };
    const fit = fitRelevanceClassifier(kernelOf(parameters, inputs.X, inputs.X), 1, outcomes);
    expect(support(fit.weights)).toEqual(expected.relevanceIndices);
    expectClose([fit.weights, fit.bias], [expected.weights, expected.bias], value);
    expectClose(scoresOf(fit, kernelOf(parameters, inputs.Xtest, inputs.X)), expected.testDecision, value);
  },
);

function simulate(n, width) {
  const random = stream(n, width);
  const rows = Array.from({ length: n }, () => Array.from({ length: width }, () => random.normal()));
  return {
    rows,
    truth: Float64Array.from(rows, (row) => row[0]),
    noise: Float64Array.from(rows, () => random.normal()),
  };
}

function trainingScores(learner, rows, labels) {
  const view = viewOf(rows, rows.length, { centre: true });
  const lesson = { view, labels, classes: learner === rvm ? 2 : 0, weights: labels.map(() => 1), parameters: {} };
  const [{ basis, coefficients, bias }] = learner.fit(lesson).decisions;
  return scoresOf({ weights: coefficients, bias }, basis === "samples" ? view.gram() : view.features());
}

describe.each([
  [30, 1],
  [30, 300],
  [140, 6],
])("with %i rows of %i features", (n, width) => {
  const { rows, truth, noise } = simulate(n, width);
  const rescaled = rows.map((row) => row.map((value) => 1000 * value + 7));
  const noisy = truth.map((value, i) => value + noise[i] / 2);

  test("regression depends on the units of neither the features nor the target", () => {
    const other = trainingScores(
      rvr,
      rescaled,
      noisy.map((value) => 50 * value + 300),
    );
    expectClose(
      other.map((value) => (value - 300) / 50),
      trainingScores(rvr, rows, noisy),
      1e-5,
    );
  });

  test("classification does not depend on the features' units", () => {
    const labels = noisy.map((value) => Number(value > 0));
    expectClose(trainingScores(rvm, rescaled, labels), trainingScores(rvm, rows, labels), 1e-5);
  });

  test("classification copes with classes that are wholly apart", () => {
    const labels = truth.map((value) => Number(value > 0));
    expect(correlation(trainingScores(rvm, rows, labels), labels)).toBeGreaterThan(0.6);
  });
});

test.each([30, 61, 90])("on %i rows of noise, classification ends where the evidence is level", (n) => {
  const { rows, noise } = simulate(n, 200);
  const labels = noise.map((value) => Number(value > 0));
  const kernel = kernelOf({}, rows, rows);
  const fit = fitRelevanceClassifier(kernel, 1, { labels, weights: labels.map(() => 1) });
  const all = [...fit.weights, fit.bias];
  const w = support(all).map((k) => all[k]);
  const phi = rows.map((_, i) => support(all).map((k) => (k < n ? kernel.data[i * n + k] : 1)));
  const p = scoresOf(fit, kernel).map((score) => 1 / (1 + Math.exp(-score)));
  // The mode's own condition gives the precisions, and at a maximum α (w² + Σₖₖ) = 1 (Tipping 2001, eq. 16).
  const residuals = labels.map((label, i) => label - p[i]);
  const alpha = transposeTimes(matrixFrom(phi), residuals).map((slope, k) => slope / w[k]);
  const hessian = crossProduct(
    matrixFrom(phi.map((row, i) => row.map((value) => value * Math.sqrt(p[i] * (1 - p[i]))))),
  );
  const variances = diagonal(inverse(cholesky(addToDiagonal(hessian, alpha))));
  expect(w.length).toBeGreaterThan(1);
  expectClose(
    alpha.map((value, k) => value * (w[k] ** 2 + variances[k])),
    w.map(() => 1),
    1e-4,
  );
});

test("constant features give the mean, or the log odds", () => {
  const [rows, labels] = [[[2], [2], [2], [2]], Float64Array.of(0, 1, 1, 1)];
  expectClose(trainingScores(rvr, rows, labels), Array(4).fill(0.75), 1e-12);
  expectClose(trainingScores(rvm, rows, labels), Array(4).fill(Math.log(3)), 1e-12);
});

test("a constant target is predicted as it is", () => {
  expectClose(trainingScores(rvr, simulate(5, 2).rows, new Float64Array(5).fill(0.1)), Array(5).fill(0.1), 1e-12);
});

test.each([1, 6])("regression recovers a target that is exactly linear in %i features", (width) => {
  const { rows, truth } = simulate(140, width);
  expectClose(trainingScores(rvr, rows, truth), truth, 1e-4);
});

test("with more features than rows, centring the target does not make every row a relevance vector", () => {
  const { rows, noise } = simulate(30, 300);
  const view = viewOf(rows, 30, { centre: true });
  const { choices } = rvr.fit({ view, labels: noise, parameters: {} });
  expect(choices.relevance_vectors).toBeLessThan(29);
  expect(choices.noise_sd).toBeGreaterThan(1e-3);
});
