import { expect, test } from "vitest";
import { range } from "../../test/support/plan.ts";
import { expectClose } from "../../test/support/reference.ts";
import { mean } from "../numeric/vector.ts";
import { standardDeviation } from "./descriptive.ts";
import { fitRobustRegression, isEstimable } from "./robust-regression.ts";

const response = Float64Array.of(1.2, 0.4, 2.9, 2.2, 0.1, 3.8, 1.7, 4.4, 2.5, 0.9, 3.1, 5.6);
const group = Float64Array.of(0, 0, 1, 0, 0, 1, 0, 1, 1, 0, 0, 1);
const nuisance = [Float64Array.of(0.3, -1.1, 0.8, 1.4, -0.9, 0.2, 0.5, 1.9, -0.6, -0.2, 1.1, 1.5)];
const clusters = range(12, (i) => [i]);

// The expected values are from OLS(...).fit(cov_type="HC2") in statsmodels 0.15.0.
test("t and Wald's F beside a covariate are those of statsmodels", () => {
  const { estimate, standardError, statistic } = fitRobustRegression(response, {
    effects: [group],
    nuisance,
    clusters,
  }).observed;
  expectClose([estimate, standardError, statistic], [1.8772288351755144, 0.39533723633339257, 4.748424035605958], 1e-9);
  const effects = [1, 2].map((level) => response.map((_, i) => Number(i % 3 === level)));
  expectClose(
    fitRobustRegression(response, { effects, nuisance, clusters }).observed.statistic,
    13.653024142679747,
    1e-8,
  );
});

test("with both conditions in every cluster, t is that of the paired differences", () => {
  const values = response.map((value, i) => value + 3 * (i >> 1));
  const design = {
    effects: [values.map((_, i) => i % 2)],
    nuisance: [],
    clusters: range(6, (k) => [2 * k, 2 * k + 1]),
  };
  const differences = range(6, (k) => values[2 * k + 1] - values[2 * k]);
  expectClose(
    fitRobustRegression(values, design).observed.statistic,
    (mean(differences) / standardDeviation(differences)) * Math.sqrt(6),
    1e-9,
  );
});

test("a constant response has no effect, and an effect that the covariates explain is not estimable", () => {
  expect(
    fitRobustRegression(
      response.map(() => 0.1),
      { effects: [group], nuisance, clusters },
    ).observed.statistic,
  ).toBe(0);
  expect(isEstimable({ effects: [group], nuisance: [group.map((value) => 1 - value)], clusters })).toBe(false);
});
