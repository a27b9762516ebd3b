import { expect, test } from "vitest";
import { schizophrenia, symptoms } from "../../validation/real/studies.ts";
import { library } from "../support/cli.ts";

/** The better of scikit-learn's tuned linear SVM and ridge, on the same folds. */
const SCIKIT_LEARN = { cognition: 0.807, traits: 0.761, rest_motion: 0.726 };

test("cognition and traits tell schizophrenia from controls, and so does head motion alone", async () => {
  const { models, design } = await (await library()).run({ ...schizophrenia(), permutations: 99 });
  expect(design.classes).toEqual({ CONTROL: 130, SCHZ: 50 });
  for (const name of Object.keys(SCIKIT_LEARN)) expect(models[name].p_value_familywise, name).toBeLessThan(0.05);
});

test.each(Object.keys(SCIKIT_LEARN))("%s comes within 0.02 of scikit-learn, or beats it", async (name) => {
  const { models } = await (await library()).run({ ...schizophrenia(), permutations: 0 });
  expect(models[name].metrics.balanced_accuracy).toBeGreaterThan(SCIKIT_LEARN[name] - 0.02);
});

test("symptom severity is predicted within 5% of scikit-learn's RMSE", async () => {
  const { models } = await (await library()).run({ ...symptoms(), permutations: 0 });
  expect(models.joined.metrics.rmse).toBeLessThan(0.351 * 1.05);
});
