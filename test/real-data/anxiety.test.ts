import { expect, test } from "vitest";
import { ANXIETY_SOURCES, anxiety, anxietyCombined, COMBINERS } from "../../validation/real/studies.ts";
import { library } from "../support/cli.ts";

/** The better of scikit-learn's tuned linear SVM and ridge, on the same folds. */
const SCIKIT_LEARN = { alff: 0.619, reho: 0.659, vbm: 0.589, joined: 0.694 };

test("each source, and all three joined, come within 0.02 of scikit-learn or beat it", async () => {
  const { models, design } = await (await library()).run({ ...anxiety(), permutations: 0 });
  expect(design.classes).toEqual({ control: 108, patient: 179 });
  for (const [name, theirs] of Object.entries(SCIKIT_LEARN))
    expect(models[name].metrics.balanced_accuracy, name).toBeGreaterThan(theirs - 0.02);
});

test.each(COMBINERS)("combining by %s beats chance and the weakest source", async (method) => {
  const { models } = await (await library()).run({ ...anxietyCombined(method), permutations: 0 });
  const weakest = Math.min(...ANXIETY_SOURCES.map((name) => models[name].metrics.balanced_accuracy));
  expect(models.combined.intervals.balanced_accuracy[0]).toBeGreaterThan(0.5);
  expect(models.combined.metrics.balanced_accuracy).toBeGreaterThan(weakest);
});

test("the gain of multiple kernel learning over each source is the difference of their scores", async () => {
  const { models } = await (await library()).run({ ...anxietyCombined("mkl"), permutations: 0 });
  const { metrics, combination } = models.combined;
  for (const name of ANXIETY_SOURCES) {
    const expected = metrics.balanced_accuracy - models[name].metrics.balanced_accuracy;
    expect(combination.gain.by_source[name].difference, name).toBeCloseTo(expected, 12);
  }
});
