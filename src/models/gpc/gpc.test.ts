import { expect, test } from "vitest";
import { noise, range } from "../../../test/support/plan.ts";
import { expectClose, reference } from "../../../test/support/reference.ts";
import { scoresIn, viewOf } from "../../../test/support/view.ts";
import { transposeTimes } from "../../numeric/matrix.ts";
import { withScratch } from "../../numeric/scratch.ts";
import { indices } from "../../numeric/vector.ts";
import { normalCdf } from "../../stats/normal.ts";
import { Propagation } from "./ep.ts";
import { gpc, posteriorOf } from "./gpc.ts";
import { featureSystem } from "./system.ts";

const { cases, tolerance } = reference("gpc-ep");
const labelsOf = (y) => Float64Array.from(y, (value) => Number(value > 0));

function settled(view, labels, scale, bias, use) {
  return withScratch(() => {
    const ep = new Propagation(view.gram(), labels);
    ep.state.set([Math.log(scale), Math.log(bias)], 2 * ep.size);
    ep.settle(1e-11);
    return use(ep);
  });
}

function predict(view, posterior, first, last) {
  const means = scoresIn(view, posterior.decisions[0], first, last);
  const spread = gpc.spread(posterior, view.cross(indices(last - first).map((i) => first + i)));
  return {
    means,
    variances: spread.map((value) => value ** 2 - 1),
    probabilities: means.map((mean, i) => normalCdf(mean / spread[i])),
  };
}

test.each(cases)(
  "$name agrees with GPML",
  ({ parameters: { lengthScale, bias }, inputs: { X, y, Xtest }, expected }) => {
    const [n, scale] = [X.length, 1 / lengthScale ** 2];
    const view = viewOf([...X, ...Xtest], n);
    const actual = settled(view, labelsOf(y), scale, bias, (ep) => {
      const posterior = posteriorOf(ep);
      const [training, held] = [predict(view, posterior, 0, n), predict(view, posterior, n, n + Xtest.length)];
      const cavityVariance = range(n, (i) => ep.image[n + i] * ep.varianceUnit(i, scale, bias));
      return {
        logMarginalLikelihood: ep.logEvidence(),
        // GPML differentiates by log l and log √b.
        gradient: [-2 * ep.gradient[0], 2 * ep.gradient[1]],
        siteTau: ep.siteVariance.map((variance) => 1 / variance),
        siteNu: ep.siteMean.map((mean, i) => mean / ep.siteVariance[i]),
        alpha: ep.alpha(),
        latentMean: training.means,
        latentVariance: training.variances,
        cavityMean: range(n, (i) => y[i] * ep.image[i] * Math.sqrt(1 + cavityVariance[i])),
        cavityVariance,
        cavityLooProbability: range(n, (i) => normalCdf(y[i] * ep.image[i])),
        testLatentMean: held.means,
        testLatentVariance: held.variances,
        testProbability: held.probabilities,
        wMap: transposeTimes(view.features(), posterior.decisions[0].coefficients),
        gMap: transposeTimes(view.features(), Float64Array.from(training.means)),
      };
    });
    actual.refitLooProbability = expected.refitLooProbability?.map((_, out) => {
      const rest = viewOf([...X.toSpliced(out, 1), X[out]], n - 1);
      return predict(rest, settled(rest, labelsOf(y.toSpliced(out, 1)), scale, bias, posteriorOf), n - 1, n)
        .probabilities[0];
    });
    for (const [name, values] of Object.entries(expected)) expectClose(actual[name], values, tolerance.value, name);
  },
);

test.each(cases)("$name agrees with GPML by the system of the features too", ({ parameters, inputs, expected }) => {
  const view = viewOf(inputs.X);
  const [gram, features] = [view.gram(), view.features()];
  const actual = withScratch(() => {
    const ep = new Propagation(gram, labelsOf(inputs.y), featureSystem(features));
    ep.state.set([-2 * Math.log(parameters.lengthScale), Math.log(parameters.bias)], 2 * ep.size);
    ep.settle(1e-11);
    return [ep.alpha(), ep.logEvidence(), [-2 * ep.gradient[0], 2 * ep.gradient[1]]];
  });
  expectClose(actual, [expected.alpha, expected.logMarginalLikelihood, expected.gradient], tolerance.value);
});

const train = (view, labels, parameters = {}, rest = {}) => gpc.fit({ view, labels, classes: 2, parameters, ...rest });

test("without the prior, tuning finds GPML's maximum of the evidence", () => {
  const { inputs, optimum } = cases.find((own) => own.optimum);
  const { choices } = train(viewOf(inputs.X), labelsOf(inputs.y), { prior: false });
  expect(Math.abs(Math.log(choices.length_scale) - optimum.logLengthScale)).toBeLessThan(
    optimum.tolerance.logHyperparameters,
  );
  expect(Math.abs(Math.log(choices.bias) / 2 - optimum.logSigmaBias)).toBeLessThan(
    optimum.tolerance.logHyperparameters,
  );
});

test.each([
  [40, 500, 0],
  [40, 500, 0.4],
  [60, 2, 1],
  [30, 3, 8],
  [7, 20, 1],
])(
  "with the prior, tuning ends where evidence × prior is flat (%i rows, %i features, effect %f)",
  (n, width, effect) => {
    const labels = Float64Array.from(range(n, (i) => Number(i % 3 === 0)));
    const view = viewOf(
      noise(n, n + 5, width, (i) => effect * Number(i % 3 === 0)),
      n,
      { centre: true },
    );
    const posterior = train(view, labels);
    const { scale, bias } = posterior;
    const logPosterior = (a, b) =>
      settled(view, labels, a, b, (ep) => ep.logEvidence()) -
      (Math.log(a * view.meanSquare) ** 2 + Math.log(b) ** 2) / (2 * 1.5 ** 2);
    const [up, down] = [Math.exp(0.02), Math.exp(-0.02)];
    const nearby = [
      [scale * up, bias],
      [scale * down, bias],
      [scale, bias * up],
      [scale, bias * down],
    ];
    for (const [a, b] of nearby) expect(logPosterior(a, b)).toBeLessThan(logPosterior(scale, bias));
    const exact = settled(view, labels, scale, bias, posteriorOf);
    expectClose(predict(view, posterior, n, n + 5).probabilities, predict(view, exact, n, n + 5).probabilities, 5e-4);
  },
);

test("an inner fit that starts from the enclosing one ends where a cold start does", () => {
  const x = noise(3, 50, 100, (i, j) => Number(i % 2 === 0 && j < 20));
  const labels = Float64Array.from(range(50, (i) => i % 2));
  const fitted = train(viewOf(x, 50, { centre: true }), labels);
  const view = viewOf(x, 40, { centre: true });
  const warm = train(view, labels.slice(0, 40), {}, { enclosing: { fitted, positions: indices(40) } });
  const cold = settled(view, labels.slice(0, 40), fitted.scale, fitted.bias, posteriorOf);
  expectClose(predict(view, warm, 40, 50).probabilities, predict(view, cold, 40, 50).probabilities, 1e-3);
});

test("a fit that starts from one on other features ends where a cold start does", () => {
  const x = noise(4, 50, 100, (i, j) => Number(i % 2 === 0 && j < 20));
  const labels = Float64Array.from(range(40, (i) => i % 2));
  const previous = train(viewOf(x, 40, { centre: true }), labels);
  const view = viewOf(
    x.map((row) => row.slice(10, 40).map((value) => 1000 * value)),
    40,
    { centre: true },
  );
  const [warm, cold] = [{ previous }, {}].map((rest) => predict(view, train(view, labels, {}, rest), 40, 50));
  expectClose(warm.probabilities, cold.probabilities, 5e-4);
});

test.each([
  [0, true],
  [1, true],
  [30, true],
  [30, false],
])("a fit for scores alone, on few features, ends where any other does (effect %f, prior %s)", (effect, prior) => {
  const x = noise(5, 90, 3, (i) => effect * (i % 2)).map((row) => [...row, row[0], 7]);
  const [view, labels] = [viewOf(x, 80, { centre: true }), Float64Array.from(range(80, (i) => i % 2))];
  const [narrow, usual] = [true, false].map((scoresOnly) => train(view, labels, { prior }, { scoresOnly }));
  expectClose(scoresIn(view, narrow.decisions[0], 80, 90), scoresIn(view, usual.decisions[0], 80, 90), 1e-4);
});
