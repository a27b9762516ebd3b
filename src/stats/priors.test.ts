import { expect, test } from "vitest";
import { heldOutOf } from "../../test/support/held-out.ts";
import { metric, selectHeldOut } from "./metrics.ts";
import { adjustToPrevalence, applyPriors, getAssumedPriors } from "./priors.ts";

test("a likelihood ratio of 9 makes a prevalence of 10% an even chance", () => {
  expect(adjustToPrevalence(0.9, 0.5, 0.1)).toBeCloseTo(0.5, 14);
  expect([0, 1].map((p) => adjustToPrevalence(p, 0.3, 0.1))).toEqual([0, 1]);
});

test("an uninformative model has the Brier score p(1 - p) at a stated prevalence p", () => {
  const heldOut = heldOutOf({ observed: [1, 1, 1, 0], score: [0, 0, 0, 0], probability: [0.5, 0.5, 0.5, 0.5] });
  expect(metric("brier", applyPriors(heldOut, { assumedPriors: [0.5, 0.5], prevalence: 0.1 }))).toBeCloseTo(0.09, 14);
});

test("the Brier score weights three classes to the priors, renormalised in a subset that lacks one", () => {
  // The loss is 0 in class 0, and 2 in classes 1 and 2.
  const [observed, probability] = [
    [0, 0, 1, 2],
    [1, 0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0],
  ];
  const heldOut = heldOutOf({ classes: 3, observed, predicted: [0, 0, 0, 0], score: probability, probability });
  const [balanced, unbalanced] = [true, false].map((balance) =>
    applyPriors(heldOut, { assumedPriors: getAssumedPriors(heldOut.observed, 3, balance) }),
  );
  expect(metric("brier", balanced)).toBeCloseTo(4 / 3, 14);
  expect(metric("brier", unbalanced)).toBeCloseTo(1, 14);
  expect(
    metric(
      "brier",
      selectHeldOut(balanced, (entry) => entry < 3),
    ),
  ).toBeCloseTo(1, 14);
});
