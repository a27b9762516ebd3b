import { expect, test } from "vitest";
import { woo } from "../../validation/real/studies.ts";
import { library } from "../support/cli.ts";

test("a linear SVM with C = 1, leaving out one person, gets scikit-learn's 93 of 118 maps right", async () => {
  const study = {
    ...woo(),
    model: { type: "svm", C: 1 },
    validation: { leave_out: "participant_id" },
    permutations: 0,
  };
  const { predictions, sources } = await (await library()).run(study);
  expect(sources.maps.features).toBe(217_987);
  expect(predictions).toHaveLength(118);
  expect(predictions.filter(({ observed, predicted }) => observed === predicted)).toHaveLength(93);
});

test("the default model tells heat from warmth with p < 0.01, exchanging labels within people", async () => {
  const { models, design } = await (await library()).run({ ...woo(), permutations: 199 });
  expect(models.maps.p_value).toBeLessThan(0.01);
  expect(design.permutation_scheme).toMatch(/within each participant_id/);
  // scikit-learn's tuned linear SVM gets 0.761 on these folds.
  expect(models.maps.metrics.balanced_accuracy).toBeGreaterThan(0.761 - 0.02);
});

test("a model of physical pain is scored on social rejection apart from its own task", async () => {
  const study = { ...woo(), where: undefined, target: "aversive", positive: 1, train_on: { task: "physical" } };
  const { models, design } = await (await library()).run({ ...study, permutations: 39 });
  const { samples, intervals, training_domain: trainingDomain } = models.maps;
  expect(design.domains).toEqual({ training: "task = physical", transfer: "task = social" });
  expect([samples, trainingDomain.samples, trainingDomain.p_value]).toEqual([118, 118, 1 / 40]);
  expect(intervals.balanced_accuracy[1]).toBeLessThan(trainingDomain.metrics.balanced_accuracy);
});
