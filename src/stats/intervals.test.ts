import { expect, test } from "vitest";
import { heldOutOf, simulateValidation } from "../../test/support/held-out.ts";
import { casesOf, expectClose } from "../../test/support/reference.ts";
import { stream } from "../numeric/random.ts";
import { mean } from "../numeric/vector.ts";
import { wilson } from "./classification-intervals.ts";
import { computeGroupInterval } from "./group-interval.ts";
import { influences } from "./influence.ts";
import { intervalOf } from "./intervals.ts";
import { metric, selectHeldOut } from "./metrics.ts";
import { normalQuantile } from "./normal.ts";
import { computeJackknifeMoments, computeLoss } from "./regression-moments.ts";

test.each(casesOf("stats", "binomial"))(
  "Wilson's interval agrees with statsmodels: $name",
  ({ parameters, inputs: { successes, trials }, expected }) => {
    const z = normalQuantile((1 + parameters.level) / 2);
    expectClose(
      trials.map((n, i) => wilson(successes[i] / n, z ** 2 / n)),
      expected.wilson,
      1e-9,
    );
  },
);

test.each([
  ...["accuracy", "balanced_accuracy", "sensitivity", "specificity", "auc", "brier"].map((name) => [name, 2]),
])("an entry's influence on %s is what leaving it out changes", (name, classes) => {
  const simulated = simulateValidation(1, { classes, people: 600, positives: 0.4, effect: 1 }).heldOut;
  const heldOut = heldOutOf({ ...simulated, fold: undefined });
  const { shares } = influences[name](heldOut, Float64Array.from(heldOut.sample));
  const some = [0, 30, 77, 300, 599];
  const changes = some.map(
    (left) =>
      metric(name, heldOut) -
      metric(
        name,
        selectHeldOut(heldOut, (entry) => entry !== left),
      ),
  );
  expectClose(
    some.map((entry) => 600 * shares[entry]),
    changes.map((change) => 600 * change),
    0.01,
  );
});

const computeCoverage = (intervals, truth) =>
  mean(intervals.map(([lower, upper]) => Number(lower <= truth && truth <= upper)));

function computeInterval(name, entries, sharedTraining = false) {
  const heldOut = heldOutOf({ classes: 0, ...entries });
  return intervalOf(name, metric(name, heldOut), heldOut, {
    person: Float64Array.from(heldOut.sample),
    sharedTraining,
  });
}

test.each([
  ["rmse", (loss) => Math.sqrt(loss)],
  ["mae", (loss) => loss],
  ["r2", (loss) => 1 - loss],
  ["r", (loss) => -loss],
])("the jackknife replicates of %s equal the metric without each subject", (name, toMetric) => {
  const { heldOut } = simulateValidation(1, { classes: 0, people: 12, effect: 1 });
  const person = Float64Array.from(heldOut.sample, (_, entry) => Math.floor(Math.sqrt(entry)));
  const { replicates } = computeJackknifeMoments(heldOut, { person, sharedTraining: false });
  expectClose(
    replicates.map((moments) => toMetric(computeLoss(name, moments))),
    [0, 1, 2, 3].map((subject) =>
      metric(
        name,
        selectHeldOut(heldOut, (entry) => person[entry] !== subject),
      ),
    ),
    1e-12,
  );
});

test("the RMSE interval covers the closed-form value for a log-normal target", () => {
  const random = stream(1, "log-normal");
  const score = new Array(50).fill(Math.exp(0.5));
  const intervals = Array.from({ length: 400 }, () =>
    computeInterval("rmse", { observed: score.map(() => Math.exp(random.normal())), score }),
  );
  expect(computeCoverage(intervals, Math.sqrt(Math.E * (Math.E - 1)))).toBeGreaterThanOrEqual(0.94);
});

test("on normal errors the median RMSE interval is under 1.5 times as wide as the exact one", () => {
  const random = stream(1, "normal");
  const score = new Array(100).fill(0);
  const widths = Array.from({ length: 201 }, () => {
    const [lower, upper] = computeInterval("rmse", { observed: score.map(() => random.normal()), score });
    return upper - lower;
  });
  // The 2.5% and 97.5% quantiles of chi-square with 100 degrees of freedom.
  const exactWidth = Math.sqrt(100 / 74.222) - Math.sqrt(100 / 129.561);
  expect(widths.sort((a, b) => a - b)[100]).toBeLessThan(1.5 * exactWidth);
});

test.each([
  ["one non-zero target", [0, 0, 0, 0, 0, 9], [1, 2, 1, 0, 1, 2]],
  ["one distinct prediction", [1, 2, 3, 4, 5, 6], [3, 3, 3, 3, 3, 4]],
  ["one error", [1, 2, 3, 4, 5, 6], [1, 2, 3, 4, 5, 600]],
  ["no error", [1, 2, 3, 4, 5, 6], [1, 2, 3, 4, 5, 6]],
  ["a constant error", [1, 2, 3, 4, 5, 6], [2, 3, 4, 5, 6, 7]],
  ["two subjects", [1, 2], [3, 1]],
])("regression intervals are finite and contain the estimate with %s", (_, observed, score) => {
  for (const name of ["rmse", "mae", "r2", "r"]) {
    for (const sharedTraining of [false, true]) {
      const [lower, upper] = computeInterval(name, { observed, score, fold: observed.keys() }, sharedTraining);
      const value = metric(name, heldOutOf({ classes: 0, observed, score }));
      expect([Number.isFinite(upper - lower), lower <= value, value <= upper], name).toEqual([true, true, true]);
    }
  }
});

test("the interval of a group's mean RMSE covers the mean of log-normal members", () => {
  const random = stream(1, "members");
  const drawMember = () => ({ metrics: { rmse: Math.exp(0.7 * random.normal()) }, intervals: {} });
  const intervals = Array.from({ length: 1000 }, () =>
    computeGroupInterval("rmse", Array.from({ length: 10 }, drawMember)),
  );
  expect(computeCoverage(intervals, Math.exp(0.7 ** 2 / 2))).toBeGreaterThanOrEqual(0.92);
});
