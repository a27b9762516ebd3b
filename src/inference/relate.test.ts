import { expect, test } from "vitest";
import { categorical, heldOutOf } from "../../test/support/held-out.ts";
import { casesOf, expectClose } from "../../test/support/reference.ts";
import { stream } from "../numeric/random.ts";
import { relate, relationProblems, relationStatistics } from "./relate.ts";

const numeric = (name, values) => ({ name, values: Float64Array.from(values) });
const relation = { column: "other", alternative: "two-sided" };

function planOf(labels, other, { persons = labels.map((_, i) => i), columns, ...rest } = {}) {
  return {
    task: "classification",
    target: categorical("diagnosis", labels),
    subject: categorical("person", persons),
    columns: { other, ...columns },
    sources: [],
    validation: { folds: 5, repeats: 1 },
    relate: [relation],
    seed: 1,
    ...rest,
  };
}

/** The relation among people of one class. */
function relateAlike(score, other, settings = {}) {
  const observed = score.map(() => 1);
  return relate(planOf(observed, other), { ...relation, ...settings }, heldOutOf({ observed, score }))[0];
}

test("a 0/1 outcome gives SciPy's Welch t and, within the shuffles' error, its p; people without it are left out", () => {
  const {
    inputs: { a, b },
    expected,
  } = casesOf("stats", "t-test")[0];
  const [score, other] = [[...a, ...b, 99], numeric("other", [...a.map(() => 1), ...b.map(() => 0), Number.NaN])];
  const result = relateAlike(score, other);
  expect(result).toMatchObject({ test: "difference", people: 24, groups: [{ name: "0" }, { name: "1" }] });
  expectClose(result.statistic, expected.tWelch, 1e-9);
  expectClose(result.p_value, expected.pWelch, 0.01);
  expectClose(relateAlike(score, other, { alternative: "less" }).p_value, 1 - expected.pWelch / 2, 0.005);
  expect(relateAlike(score, other)).toEqual(result);
});

test.each(casesOf("stats", "roc"))("the AUC is scikit-learn's: $name", ({ inputs, expected }) => {
  const { auc, roc } = relateAlike(inputs.probability, numeric("other", inputs.y));
  expectClose([auc, roc.true_positive_rate], [expected.auc, expected.tpr], 1e-9);
});

test("a correlation is SciPy's", () => {
  const { inputs, expected } = casesOf("stats", "correlation")[0];
  const { statistic, p_value } = relateAlike(inputs.x, numeric("other", inputs.y));
  expectClose(statistic, expected.pearson, 1e-9);
  expectClose(p_value, expected.pPearson, 0.012);
});

test.each(["diagnosis", "site"])(
  "a column that shares only the %s with the predictions is significant no more often than chance",
  (shared) => {
    const pValues = Array.from({ length: 150 }, (_, seed) => {
      const random = stream(seed, shared);
      const [observed, site] = [2, 3].map((levels) => Array.from({ length: 24 }, (_, i) => i % levels));
      const noisy = () => (shared === "site" ? site : observed).map((value) => 3 * value + random.normal());
      const plan = planOf(observed, numeric("other", noisy()), {
        columns: { site: categorical("site", site) },
        validation: { leave_out: "site" },
      });
      return relate(plan, relation, heldOutOf({ observed, score: noisy() }))[0].p_value;
    });
    // Chance gives more than 14 of 150 in 0.9% of seeds; a free shuffle gives nearly all.
    expect(pValues.filter((p) => p <= 0.05).length).toBeLessThanOrEqual(14);
  },
  60_000,
);

test("matched pairs do not pin people in place", () => {
  const score = Array.from({ length: 20 }, (_, i) => i);
  const observed = score.map((i) => i % 2);
  const columns = {
    pair: categorical(
      "pair",
      score.map((i) => i >> 1),
    ),
  };
  const plan = planOf(observed, numeric("other", score), { columns, validation: { leave_out: "pair" } });
  expect(relate(plan, relation, heldOutOf({ observed, score }))[0].p_value).toBe(1 / 5000);
});

const twoEach = Array.from({ length: 12 }, (_, i) => i % 2);
const within = planOf(
  twoEach,
  categorical(
    "other",
    twoEach.map((_, i) => (i < 6 ? "control" : "patient")),
  ),
  {
    persons: twoEach.map((_, i) => i >> 1),
  },
);
const probability = [0.1, 0.7, 0.2, 0.8, 0.3, 0.9, 0.4, 0.7, 0.5, 0.8, 0.6, 0.9];
const conditions = heldOutOf({ observed: twoEach, score: probability, probability });

test("where the target varies within people, each condition compares the probability of the true class", () => {
  const [first, second] = relate(within, { ...relation, by: "diagnosis" }, conditions);
  expect(first).toMatchObject({ measure: "probability of the true class", by: { value: "0" }, people: 6, auc: 0 });
  expectClose(
    [first, second].map(({ groups }) => groups.map(({ mean }) => mean)),
    [0.8, 0.5, 0.8, 0.8],
    1e-12,
  );
  // 2 of the 20 ways to split six people in half are as extreme.
  expectClose([first.p_value, second.p_value], [0.1, 1], 0.012);
});

test("where the column decides who trains, only reruns give the p-value", () => {
  const plan = { ...within, trainOn: { conditions: [{ column: "other", values: [0] }] } };
  const byCondition = { ...relation, by: "diagnosis" };
  // t is −3.67. Two of the four statistics are at least that low.
  const rerun = [relationStatistics(plan, byCondition, conditions), [0, 0, 0, 0], [1, 1, 0, 0]];
  expect(relate(plan, { ...byCondition, alternative: "less" }, conditions, rerun)[0]).toMatchObject({
    p_value: 0.5,
    auc_p_value: 0.5,
    reran_analysis: true,
  });
  expect(relate(plan, byCondition, conditions)[0]).toMatchObject({ p_value: null, reran_analysis: false });
});

test("relations that could never be tested are found beforehand", () => {
  const messageFor = (other, column = "other") =>
    relationProblems(planOf(twoEach, numeric("other", other), { relate: [{ ...relation, column }] }))[0]?.message;
  expect(messageFor(probability)).toBeUndefined();
  expect(messageFor(probability, "diagnosis")).toMatch("is the target");
  expect(messageFor(twoEach.map(() => 3))).toMatch("not all with the same value");
  expect(messageFor(twoEach)).toMatch("cannot be told from theirs");
});

test("a column that closely follows a continuous target, as the predictions do, is significant no more often than chance", () => {
  const pValues = Array.from({ length: 40 }, (_, seed) => {
    const random = stream(seed, "severity");
    const observed = Array.from({ length: 24 }, () => random.normal());
    const noisy = () => observed.map((value) => 3 * value + random.normal());
    const plan = planOf(observed, numeric("other", noisy()), { target: numeric("severity", observed) });
    return relate(plan, relation, heldOutOf({ classes: 0, observed, score: noisy() }))[0].p_value;
  });
  expect(pValues.filter((p) => p <= 0.05).length).toBeLessThanOrEqual(5);
}, 60_000);

test("a column that shares the predictions' errors is found beside a continuous target", () => {
  const random = stream(1, "errors");
  const [observed, errors] = [0, 1].map(() => Array.from({ length: 60 }, () => random.normal()));
  const score = observed.map((value, i) => value + errors[i]);
  const other = numeric(
    "other",
    score.map((value) => value + random.normal()),
  );
  const plan = planOf(observed, other, { target: numeric("severity", observed) });
  expect(relate(plan, relation, heldOutOf({ classes: 0, observed, score }))[0].p_value).toBeLessThan(0.01);
});

test.each([4, -4])(
  "a brain-age gap of %i years is found beside a group difference in age, with its interval",
  (gap) => {
    const random = stream(1, "gap");
    const isPatient = Array.from({ length: 160 }, (_, i) => i % 2);
    const observed = isPatient.map((patient) => 50 - 8 * patient + 10 * random.normal());
    const score = observed.map((age, i) => 0.7 * age + gap * isPatient[i] + 4 * random.normal());
    const plan = planOf(observed, numeric("other", isPatient), { target: numeric("age", observed) });
    const [result] = relate(plan, relation, heldOutOf({ classes: 0, observed, score }));
    expect(result).toMatchObject({ adjusted_for: ["age"], p_value: 1 / 5000, auc_p_value: 1 / 5000 });
    expect(Math.sign(result.statistic)).toBe(Math.sign(gap));
    expect(Math.sign(result.auc - 0.5)).toBe(Math.sign(gap));
    const [lower, upper] = result.interval;
    expect([lower < gap, gap < upper, upper - lower < 3.2]).toEqual([true, true, true]);
  },
);
