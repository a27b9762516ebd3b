import { expect, test } from "vitest";
import { categorical, heldOutOfPlan, noise, numeric, planOf, range, sourceOf } from "../../test/support/plan.ts";
import { expectClose } from "../../test/support/reference.ts";
import { createAnalysis } from "../inference/analysis.ts";
import { crossValidate } from "../inference/cross-validate.ts";
import { argmax, mean } from "../numeric/vector.ts";
import { InputError } from "../problems.ts";
import { metrics } from "../stats/metrics.ts";
import { chooseBest } from "./choose.ts";

const groups = (count, every) =>
  categorical(
    "y",
    range(count, (i) => Number(i % every === 0)),
  );
const planted = (target, columns, size) =>
  noise(1, target.values.length, columns, (i, j) => (j < 100 ? size * target.values[i] : 0));

function finalChoices(plan) {
  const analysis = createAnalysis(plan, 0);
  return analysis.fitSource(0, analysis.design.everyone(plan.target.values)).choices();
}

test.each(["gpc", "svm"])(
  "with 3:1 groups and many features, %s needs its threshold to find the smaller class",
  (type) => {
    const target = groups(64, 4);
    const x = planted(target, 4000, 0.65);
    const scores = (balance) =>
      metrics(heldOutOfPlan(planOf(target, [sourceOf("x", x, { model: { type, balance } })]))[0]);
    expect(scores(false).balanced_accuracy).toBeLessThan(0.56);
    expect(scores(true).balanced_accuracy).toBeGreaterThan(0.7);
  },
);

test("tuning picks the count at which the effect lies", () => {
  const target = groups(60, 2);
  const x = noise(2, 60, 3000, (i, j) => (j < 5 ? 1.5 * target.values[i] : 0));
  expect(
    finalChoices(planOf(target, [sourceOf("x", x, { select: [{ method: "t-test", keep: [3000, 5] }] })])).keep,
  ).toBe(5);
});

test("where every setting does equally well, the simplest wins", () => {
  const target = groups(30, 2);
  const settings = { select: [{ method: "t-test", keep: [50, 10, 100] }], model: { type: "svm", C: [10, 1, 100] } };
  expect(finalChoices(planOf(target, [sourceOf("x", planted(target, 100, 9), settings)]))).toMatchObject({
    keep: 10,
    C: 1,
  });
});

test("a searched threshold ends on the fine grid, between the coarse points", () => {
  const target = groups(60, 2);
  const x = noise(3, 60, 2000, (i, j) => (j < 30 ? 0.8 * target.values[i] : 0));
  const plan = planOf(target, [sourceOf("x", x, { select: [{ method: "mean-difference", threshold: "search" }] })], {
    validation: { folds: 5, repeats: 1, tune_on: ["brier"] },
  });
  expect(Math.round(100 * finalChoices(plan).threshold_share) % 10).not.toBe(0);
});

test("ties go to the next metric", () => {
  const trial = (predicted) => ({
    classes: 2,
    observed: Float64Array.of(0, 0, 0, 1),
    predicted: Float64Array.from(predicted),
  });
  const trials = [trial([0, 0, 0, 0]), trial([1, 1, 0, 1]), trial([1, 0, 0, 1])];
  expect(chooseBest(trials, ["accuracy"])).toBe(0);
  expect(chooseBest(trials, ["minority_sensitivity"])).toBe(1);
  expect(chooseBest(trials, ["minority_sensitivity", "accuracy"])).toBe(2);
});

function nestedPairs(settings) {
  const target = groups(16, 2);
  const pair = categorical(
    "pair",
    range(16, (i) => i >> 1),
  );
  const validation = { leave_out: "pair", inner: { leave_out: "pair" } };
  return planOf(target, [sourceOf("x", planted(target, 300, 0.5), settings)], { columns: [pair], validation });
}

const FILTER = { select: [{ method: "t-test", keep: [5, 50, 200] }] };

test("fitting twin folds once changes no prediction, and nor does a cache", () => {
  const plan = nestedPairs(FILTER);
  const [cached, plain] = [createAnalysis(plan, 1e8), createAnalysis(plan, 0)];
  for (const k of [0, 1, 2]) {
    const apart = plain.design.split(plain.design.labels(k), { apart: true });
    expectClose(crossValidate(cached, k)[0].score, crossValidate(plain, k, { folds: apart })[0].score, 0);
  }
});

test.each([
  FILTER,
  { select: [{ method: "rfe" }] },
  { select: [{ method: "stepwise", keep: [1, 3] }], model: { type: "lda" } },
  { model: { type: "svm", kernel: "rbf", C: [1, 10] } },
])("a fold that is apart has the same inner scores, bit for bit, whichever folds ran before it: %j", (settings) => {
  const analysis = createAnalysis(nestedPairs(settings), 1e8);
  const folds = () => analysis.design.split(analysis.design.labels(0), { apart: true });
  const innerScores = ({ training }) => analysis.fitSource(0, training).innerPrediction().score;
  expect(folds().map(innerScores)).toEqual(range(8, (k) => innerScores(folds()[k])));
});

test("tuning on the fits that ranked the features chooses as refitting does", () => {
  const innerScores = (C) => {
    const analysis = createAnalysis(nestedPairs({ select: [{ method: "rfe" }], model: { type: "logistic", C } }), 0);
    const fit = analysis.fitSource(0, analysis.design.everyone(analysis.design.labels(0)));
    return [fit.choices().features, ...fit.innerPrediction().score];
  };
  // A list has to be refitted for each of its values.
  expectClose(innerScores(1), innerScores([1, 1]), 1e-6);
});

test("under a cap, a few misplaced decimal points no longer ruin a classifier", () => {
  const target = groups(160, 4);
  const clean = noise(1, 160, 10, (i) => 3 + 0.8 * target.values[i]);
  const mistyped = clean.map((row, i) => row.map((value, j) => (i === 16 * j + 1 ? 10 * value : value)));
  const accuracy = (x, cap) => {
    const source = sourceOf("x", x, { cap, scale: "z-score", model: { type: "lda" } });
    return metrics(heldOutOfPlan(planOf(target, [source]))[0]).balanced_accuracy;
  };
  expect(accuracy(clean, 4)).toBeCloseTo(accuracy(clean), 2);
  expect(accuracy(mistyped, 4)).toBeGreaterThan(accuracy(mistyped) + 0.05);
});

test("with many features and a clear effect, people are as often right as their probabilities say", () => {
  const target = groups(60, 2);
  const entries = range(8).flatMap((seed) => {
    const x = noise(seed, 60, 2000, (i, j) => (j < 100 ? 0.55 * target.values[i] : 0));
    const { probability, observed, predicted } = heldOutOfPlan(planOf(target, [sourceOf("x", x)]))[0];
    return range(60, (i) => [Math.max(probability[i], 1 - probability[i]), Number(observed[i] === predicted[i])]);
  });
  const [sureness, accuracy] = [0, 1].map((k) => mean(entries.map((entry) => entry[k])));
  expect(accuracy).toBeGreaterThan(0.75);
  expect(Math.abs(sureness - accuracy)).toBeLessThan(0.05);
});

test("features selected from noise give probabilities near a half", () => {
  const sureness = range(10, (seed) => {
    const source = sourceOf("x", noise(seed, 40, 1000), { select: [{ method: "t-test", keep: 20 }] });
    return mean(heldOutOfPlan(planOf(groups(40, 2), [source]))[0].probability.map((p) => Math.abs(p - 0.5)));
  });
  expect(mean(sureness)).toBeLessThan(0.1);
});

test.each(["gpc", "lda"])(
  "with both conditions in everyone, people's own patterns do not hide the effect from %s",
  (type) => {
    const own = noise(4, 30, 300);
    const x = noise(5, 60, 300, (i, j) => 4 * own[i >> 1][j]);
    const plan = planOf(groups(60, 2), [sourceOf("x", x, { model: { type } })]);
    const within = finalChoices({
      ...plan,
      subject: categorical(
        "id",
        range(60, (i) => i >> 1),
      ),
    });
    const name = type === "gpc" ? "length_scale" : "shrinkage";
    expect(within[name]).toBeLessThan(finalChoices(plan)[name]);
  },
);

test.each([
  { model: { type: "gpc", kernel: "rbf" } },
  { model: { type: "lda" }, select: [{ method: "f-test", keep: 3 }] },
])("of three classes, the predicted one is the most probable: %j", (settings) => {
  const plan = planOf(
    categorical(
      "y",
      range(45, (i) => i % 3),
    ),
    [sourceOf("x", noise(6, 45, 8), settings)],
  );
  const { predicted, probability } = heldOutOfPlan(plan)[0];
  expect([...predicted]).toEqual(range(45, (i) => argmax(probability.subarray(3 * i, 3 * i + 3))));
});

test("a constant source is uninformative, not a failure", () => {
  const { probability } = heldOutOfPlan(
    planOf(groups(20, 2), [
      sourceOf(
        "x",
        range(20, () => [3, 3]),
      ),
    ]),
  )[0];
  expectClose(
    probability,
    range(20, () => 0.5),
    1e-6,
  );
});

test.each(["svm", "lda", "logistic"])("on constant features in uneven folds, %s scores exactly chance", (type) => {
  const plan = planOf(groups(36, 2), [
    sourceOf(
      "x",
      range(36, () => [3, 3]),
      { model: { type } },
    ),
  ]);
  expect(metrics(heldOutOfPlan(plan)[0]).balanced_accuracy).toBe(0.5);
});

test("a stated penalty that is lost in rounding is the input's fault", () => {
  const source = sourceOf("x", noise(1, 20, 50), { model: { type: "ridge", alpha: 1e-30 } });
  expect(() => heldOutOfPlan(planOf(numeric("y", range(20)), [source]))).toThrow(InputError);
});

test("a fit that fails is an error that names its source and fold", () => {
  const plan = planOf(groups(20, 2), [sourceOf("wide", noise(1, 20, 50), { model: { type: "lda", shrinkage: 0 } })]);
  expect(() => heldOutOfPlan(plan)).toThrow('Source "wide" failed in fold 1 of repeat 1');
});

test("without balancing, recalibrated probabilities average the share of positives", () => {
  const target = groups(64, 4);
  const source = sourceOf("x", planted(target, 4000, 0.65), { model: { type: "gpc", balance: false } });
  expect(mean(heldOutOfPlan(planOf(target, [source]))[0].probability)).toBeCloseTo(0.25, 1);
});
