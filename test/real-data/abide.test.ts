import { expect, test } from "vitest";
import { abideAge, autismBySite } from "../../validation/real/studies.ts";
import { library } from "../support/cli.ts";

// The expected values are scikit-learn's ridge and linear SVM on all 263 measures.
test("age is predicted with r near 0.83", async () => {
  const { models, design } = await (await library()).run({ ...abideAge(), permutations: 0 });
  expect(design.people).toBe(1035);
  expect(models.joined.metrics.r).toBeGreaterThan(0.83 - 0.02);
});

test.each([
  ["without ComBat", undefined],
  ["with ComBat", "site"],
  ["with ComBat adapted to the new site", { by: "site", new_site: "adapt" }],
])("autism in an unseen site is near 0.59 %s, with metrics for each of the 20 sites", async (_, harmonise) => {
  const { models } = await (await library()).run({ ...autismBySite(), harmonise, permutations: 0 });
  expect(Math.abs(models.joined.metrics.balanced_accuracy - 0.59)).toBeLessThan(0.03);
  const sites = Object.values(models.joined.by.site);
  expect(sites.filter(({ metrics }) => metrics.balanced_accuracy > 0)).toHaveLength(20);
  expect(sites.reduce((total, { samples }) => total + samples, 0)).toBe(1035);
});

test("harmonising sites that differ in age lowers the score, and the unadjusted model recovers it", async () => {
  const results = await (await library()).run({ ...abideAge(), harmonise: "site", permutations: 0 });
  const { unadjusted, drop, variance_explained } = results.models.joined.adjustment;
  expect(unadjusted.metrics.r).toBeGreaterThan(0.83 - 0.02);
  expect(drop.interval[0]).toBeGreaterThan(0);
  // With 50 people a site, the adjusted and the cross-validated R² estimate the same quantity.
  expect(Math.abs(variance_explained - results.confounds_alone.metrics.r2)).toBeLessThan(0.03);
});
