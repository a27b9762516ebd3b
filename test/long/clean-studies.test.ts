import { expect, test } from "vitest";
import { run } from "../../src/index.ts";
import { simulateCleanStudy } from "../support/clean-studies.ts";
import { range } from "../support/plan.ts";

const STUDY_COUNT = 500;

test(`${STUDY_COUNT} simulated clean studies run without a refusal`, { timeout: 600_000 }, async () => {
  const refusals = [];
  for (const seed of range(STUDY_COUNT)) {
    const study = simulateCleanStudy(seed);
    const model = typeof study.samples[0].outcome === "number" ? "ridge" : "lda";
    await run({ ...study, model }, { jobs: 1 }).catch((error) => refusals.push(`Seed ${seed}: ${error.message}`));
  }
  expect(refusals).toEqual([]);
});
