import { expect, test } from "vitest";
import { categorical, heldOutOf, simulateValidation } from "../../test/support/held-out.ts";
import { indices, mean } from "../numeric/vector.ts";
import { describePredictions, evaluate, evaluateBy, pairedGain } from "./evaluate.ts";

const people = (count) => categorical("person", [...indices(count)]);
const width = ([lower, upper]) => upper - lower;
const coverage = (estimates, intervals) => {
  const truth = mean(estimates);
  return mean(intervals.map(([lower, upper]) => Number(lower <= truth && truth <= upper)));
};

test.each([
  { effect: 0, repeats: 3 },
  { effect: 1, positives: 0.2 },
  { effect: 3.5, people: 30 },
  { effect: 0, people: 20, rowsEach: 4 },
  { effect: 1, people: 16, rowsEach: 2, paired: true, folds: 16 },
  { classes: 0, effect: 0, repeats: 2 },
  { classes: 0, effect: 1, people: 30, rowsEach: 3 },
])(
  "every interval covers the expected value in at least 92 of 100 simulated studies: %j",
  (settings) => {
    const studies = Array.from({ length: 300 }, (_, seed) => {
      const { heldOut, subject } = simulateValidation(seed, settings);
      return evaluate(heldOut, subject);
    });
    for (const name of Object.keys(studies[0].metrics)) {
      expect(
        coverage(
          studies.map(({ metrics }) => metrics[name]),
          studies.map(({ intervals }) => intervals[name]),
        ),
        name,
      ).toBeGreaterThanOrEqual(0.92);
    }
  },
  60_000,
);

test.each([2, 0])(
  "the interval of a gain covers its expected value, with %i classes",
  (classes) => {
    const gains = Array.from({ length: 300 }, (_, seed) => {
      const [a, b] = [10, 1].map((used) => simulateValidation(seed, { classes, effect: 0.5 }, used));
      return pairedGain(a.heldOut, b.heldOut, a.subject);
    });
    expect(
      coverage(
        gains.map(({ difference }) => difference),
        gains.map(({ interval }) => interval),
      ),
    ).toBeGreaterThanOrEqual(0.92);
  },
  60_000,
);

const observed = Array.from({ length: 40 }, (_, i) => i % 2);
const scoresWrongAt = (isWrong) => observed.map((label, i) => (isWrong(i) ? 0.5 - label : label - 0.5));
const fair = heldOutOf({ observed, score: scoresWrongAt((i) => i < 10) });

test("the interval of an external accuracy is Wilson's, with Student's t", () => {
  // statsmodels gives 0.598 to 0.858 for 30 of 40, with z.
  const [lower, upper] = evaluate(fair, people(40), { external: true }).intervals.accuracy;
  expect(Math.abs(lower - 0.598) + Math.abs(upper - 0.858)).toBeLessThan(0.02);
  expect(width(evaluate(fair, people(40)).intervals.accuracy)).toBeGreaterThan(1.3 * (upper - lower));
});

test("copies of the same predictions, as repeats or as rows, narrow nothing", () => {
  const twice = { observed: [...observed, ...observed], score: [...fair.score, ...fair.score] };
  const persons = twice.observed.map((_, i) => i % 40);
  const repeats = heldOutOf({ ...twice, sample: persons, repeat: persons.map((_, i) => Number(i >= 40)) });
  const expected = width(evaluate(fair, people(40)).intervals.balanced_accuracy);
  expect(width(evaluate(repeats, people(40)).intervals.balanced_accuracy)).toBeCloseTo(expected, 12);
  expect(width(evaluate(heldOutOf(twice), categorical("person", persons)).intervals.balanced_accuracy)).toBeCloseTo(
    expected,
    12,
  );
  expect(describePredictions(repeats, people(40)).confusion).toEqual([
    [15, 5],
    [5, 15],
  ]);
});

test("a perfect result still has room for doubt, within the metric's range", () => {
  const { intervals } = evaluate(
    heldOutOf({ observed, score: scoresWrongAt(() => false), probability: observed }),
    people(40),
  );
  expect(Object.keys(intervals)).toHaveLength(6);
  for (const [name, [lower, upper]] of Object.entries(intervals)) {
    expect(name === "brier" ? lower : 1 - upper, name).toBe(0);
    expect(upper - lower, name).toBeGreaterThan(0.1);
  }
});

test("a cross-validated score far below chance does not rule out chance, but an external one does", () => {
  const score = scoresWrongAt((i) => i < 34);
  const poor = heldOutOf({ observed, score, probability: score.map((value) => 0.5 + value / 2) });
  const [inside, outside] = [false, true].map((external) => evaluate(poor, people(40), { external }).intervals);
  for (const name of ["accuracy", "balanced_accuracy", "auc"]) {
    expect(inside[name][1], name).toBeGreaterThan(0.5);
    expect(outside[name][1], name).toBeLessThan(0.5);
  }
  expect(inside.brier[0]).toBeLessThan(0.25);
  expect(outside.brier[0]).toBeGreaterThan(0.25);
});

test("a subset of one person has no intervals", () => {
  const by = evaluateBy(
    fair,
    people(40),
    categorical(
      "site",
      observed.map((_, i) => (i ? "rest" : "__proto__")),
    ),
  );
  expect(
    Object.entries(by).map(([level, { samples, intervals }]) => [level, samples, "accuracy" in intervals]),
  ).toEqual([
    ["__proto__", 1, false],
    ["rest", 39, true],
  ]);
});

test("a gain is positive for the better model, and uses the samples that both predicted", () => {
  const later = [...indices(40)].slice(8).reverse();
  const perfect = heldOutOf({
    sample: later,
    observed: later.map((i) => i % 2),
    score: later.map((i) => (i % 2) - 0.5),
  });
  expect(pairedGain(perfect, fair, people(40)).difference).toBe(2 / 32);
  const [near, far] = [1, 3].map((error) => heldOutOf({ classes: 0, observed, score: observed.map((y) => y + error) }));
  expect(pairedGain(near, far, people(40)).difference).toBe(2);
  expect(width(pairedGain(fair, fair, people(40)).interval)).toBeGreaterThan(0.1);
});

test("the curves keep only corners, and tied probabilities share a bin", () => {
  const { roc, calibration } = describePredictions(
    { ...fair, probability: fair.score.map((score) => 0.5 + score / 2) },
    people(40),
  );
  expect(roc).toEqual({ false_positive_rate: [0, 0.25, 1], true_positive_rate: [0, 0.75, 1] });
  expect(calibration).toEqual([0.25, 0.75].map((p) => ({ predicted: p, observed: p, count: 20 })));
});
