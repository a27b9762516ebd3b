import { expect, test } from "vitest";
import { heldOutOf } from "../../test/support/held-out.ts";
import { casesOf, expectClose } from "../../test/support/reference.ts";
import { mean } from "../numeric/vector.ts";
import { aucIsPooled, rocCurve } from "./auc.ts";
import { metric, metrics, selectHeldOut } from "./metrics.ts";

test.each(casesOf("stats", "roc"))(
  "AUC, Brier score and ROC agree with scikit-learn: $name",
  ({ inputs: { y, probability }, expected }) => {
    const heldOut = heldOutOf({ observed: y.map((label) => Number(label > 0)), score: probability, probability });
    expectClose([metric("auc", heldOut), metric("brier", heldOut)], [expected.auc, expected.brier], 1e-9);
    expectClose(
      Object.values(rocCurve(heldOut.score, Uint8Array.from(heldOut.observed))),
      [expected.fpr, expected.tpr],
      1e-9,
    );
  },
);

test("AUC compares within folds, weighted by pairs, and is pooled where no fold has both classes", () => {
  const entries = { observed: [0, 0, 1, 0, 1, 1], score: [1, 2, 3, 9, 8, 0] };
  const [within, alone] = [
    [0, 0, 0, 1, 1, 2],
    [0, 1, 2, 3, 4, 5],
  ].map((fold) => heldOutOf({ ...entries, fold }));
  expect([metric("auc", within), aucIsPooled(within)]).toEqual([2 / 3, false]);
  expect([metric("auc", alone), aucIsPooled(alone)]).toEqual([4 / 9, true]);
});

test.each([
  [1, true],
  [10, true],
  [11, false],
])("with %i converters among 20 subjects left out in turn, pooling is %s", (converterCount, isPooled) => {
  const fold = Array.from({ length: 40 }, (_, i) => i >> 1);
  const observed = fold.map((subject, i) => (subject < converterCount ? i % 2 : subject % 2));
  const score = observed.map((label, i) => label + 2 * Math.sin(i));
  const heldOut = heldOutOf({ observed, score, fold });
  const outcomes = score.flatMap((value, i) =>
    score.flatMap((other, j) =>
      observed[i] > observed[j] && (isPooled || fold[i] === fold[j]) ? [+(value > other)] : [],
    ),
  );
  expect(aucIsPooled(heldOut)).toBe(isPooled);
  expect(metric("auc", heldOut)).toBeCloseTo(mean(outcomes), 14);
});

test("AUC is pooled where a rare class leaves most folds without a pair", () => {
  const heldOut = heldOutOf({ observed: [1, 0, 0, 0, 0, 0], score: [2, 3, 1, 1, 1, 1], fold: [0, 0, 1, 1, 2, 2] });
  expect([metric("auc", heldOut), aucIsPooled(heldOut)]).toEqual([4 / 5, true]);
});

test("a class that shares no fold with another is pooled, and the other classes are not", () => {
  // Classes 0 and 1 are ranked correctly within folds only. Class 2 wins 2 of its 4 pooled pairs.
  const score = [2, 1, 0, 1, 2, 0, 4, 3, 2, 3, 4, 2, 0, 0, 1];
  const heldOut = heldOutOf({
    classes: 3,
    observed: [0, 1, 0, 1, 2],
    predicted: [0, 1, 0, 1, 2],
    score,
    fold: [0, 0, 1, 1, 2],
  });
  expect(aucIsPooled(heldOut)).toBe(true);
  expect(metric("auc", heldOut)).toBeCloseTo((1 + 1 + 0.5) / 3, 14);
});

test("rows of one class have no balanced accuracy and no AUC", () => {
  const all = heldOutOf({ observed: [1, 1, 1, 1, 0], score: [1, 1, 1, -1, 1] });
  expect(metrics(all)).toMatchObject({ accuracy: 0.6, balanced_accuracy: 0.375, sensitivity: 0.75, specificity: 0 });
  expect(metrics(selectHeldOut(all, (entry) => entry < 4))).toEqual({
    accuracy: 0.75,
    sensitivity: 0.75,
  });
});

test("three classes get a macro AUC and a summed Brier score", () => {
  const probability = [1, 0, 0, 0, 0, 1, 0, 1, 0, 0, 0, 1];
  const all = heldOutOf({
    classes: 3,
    observed: [0, 0, 1, 2],
    predicted: [0, 2, 1, 2],
    score: probability,
    probability,
  });
  expectClose(Object.values(metrics(all)), [3 / 4, 5 / 6, (3 / 4 + 1 + 5 / 6) / 3, 1 / 2], 1e-15);
  expect([...selectHeldOut(all, (entry) => entry === 2).probability]).toEqual([0, 1, 0]);
});

test("regression has R² from sums of squares, and no r for a constant prediction", () => {
  expect(metrics(heldOutOf({ classes: 0, observed: [1, 2, 3], score: [3, 4, 5] }))).toEqual({
    r2: -5,
    r: 1,
    rmse: 2,
    mae: 2,
  });
  expect(metrics(heldOutOf({ classes: 0, observed: [1, 3], score: [2, 2] }))).toEqual({ r2: 0, rmse: 1, mae: 1 });
});
