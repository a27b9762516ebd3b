import { expect, test } from "vitest";
import { computeFoldDesignEffect } from "./fold-effect.ts";
import { intervalOf } from "./intervals.ts";

/** 40 people, alternately of each class, in four folds of ten. */
function createHeldOut(isCorrect) {
  const sample = Int32Array.from({ length: 40 }, (_, index) => index);
  const observed = Float64Array.from(sample, (index) => index % 2);
  const predicted = observed.map((label, index) => (isCorrect(index) ? label : 1 - label));
  const fold = sample.map((index) => Math.floor(index / 10));
  return { classes: 2, sample, repeat: new Int32Array(40), fold, observed, predicted, score: predicted };
}

const person = Float64Array.from({ length: 40 }, (_, index) => index);
const clustered = createHeldOut((index) => index < 20);
const spread = createHeldOut((index) => index % 10 < 5);

test("folds that are wholly right or wrong have Kish's design effect at an intraclass correlation of 1", () => {
  expect(computeFoldDesignEffect("accuracy", clustered, person)).toBeCloseTo((10 * 4) / 3, 10);
  expect(computeFoldDesignEffect("accuracy", spread, person)).toBeCloseTo(0, 10);
});

test("errors that a fold shares widen a cross-validated interval, and no external one", () => {
  const getWidth = (heldOut, sharedTraining) => {
    const [lower, upper] = intervalOf("accuracy", 0.5, heldOut, { person, sharedTraining });
    return upper - lower;
  };
  expect(getWidth(clustered, true)).toBeGreaterThan(2 * getWidth(spread, true));
  expect(getWidth(clustered, false)).toBeCloseTo(getWidth(spread, false), 12);
});
