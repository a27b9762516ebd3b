// Quick versions of `npm run validate`. So few data sets catch a gross fault only: docs/validation.md has the rates.
import { expect, test } from "vitest";
import { PLAIN_DESIGN } from "../../validation/generated/factors.ts";
import { simulateNullStudy } from "../../validation/generated/run-experiment.ts";
import { CONTROLS, isLiberal } from "../../validation/generated/sections.ts";
import { analyse } from "../../validation/section.ts";
import { isAtChance } from "../../validation/simulated/chance.ts";
import { coverageOf } from "../../validation/simulated/coverage.ts";
import { features, people, replicate, studyOf, times } from "../../validation/simulated/data.ts";
import { groups, repeatedRows, severity } from "../../validation/simulated/populations.ts";
import { calibrationError, reliabilityOf, threeSources } from "../../validation/simulated/probabilities.ts";
import { recoveryOf, withSubtypes } from "../../validation/simulated/subtypes.ts";
import { stream } from "../numeric/random.ts";
import { mean } from "../numeric/vector.ts";

const sets = (count) => ({ sets: count, seed: 2 });

/** A level of 0.25, which three permutations can reach, shows a fault in fewer data sets than 0.05 does. */
async function isLiberalAtQuarter(design, mistake = {}) {
  const rejections = [];
  for (let set = 0; set < 60; set++) {
    const { models } = await analyse({
      ...simulateNullStudy(design, stream(2, "null", set)),
      ...mistake,
      permutations: 3,
    });
    rejections.push(models.x.p_value <= 0.25);
  }
  return isLiberal(rejections, 0.25, 0.005);
}

test("20 of 200 is beyond binomial error at 0.05, and 19 is not", () => {
  // P(X ≥ 19) = 0.0058 and P(X ≥ 20) = 0.0027, by SciPy's binom.sf.
  expect(
    [19, 20].map((count) =>
      isLiberal(
        times(200, (i) => i < count),
        0.05,
        0.005,
      ),
    ),
  ).toEqual([false, true]);
});

// A null that is too narrow, as with blocks, hardly shows at that level: test/commands/design.test.ts has those.
test.each(Object.keys(CONTROLS).filter((name) => CONTROLS[name][0].structure !== "blocks"))(
  "the default test keeps its level, and the control does not: %s",
  async (name) => {
    const [design, mistake] = CONTROLS[name];
    expect(await isLiberalAtQuarter(design)).toBe(false);
    expect(await isLiberalAtQuarter(design, mistake)).toBe(true);
  },
);

test.each([
  { structure: "converters", missing: "features" },
  { task: "regression", confoundCount: 5, sites: "harmonise", missing: "confound" },
  { confoundCount: 2, sites: "confounds", analysis: "rbf" },
])("%j gives no more small p-values than chance", async (levels) => {
  expect(await isLiberalAtQuarter({ ...PLAIN_DESIGN, ...levels })).toBe(false);
});

test("selection among many noise features stays at chance", async () => {
  const samples = people(15, 15);
  const settings = { select: { method: "t-test", keep: 10 }, validation: { folds: 5, repeats: 1 } };
  const simulate = (random) => studyOf(samples, features(random, samples, 1000), settings);
  const outcomes = await replicate("selection", sets(20), simulate, analyse);
  expect(isAtChance(outcomes.map(({ models }) => models.x.metrics.balanced_accuracy))).toBe(true);
});

test("intervals hold each metric's mean over studies", async () => {
  const all = await coverageOf("coverage", groups(15, 15, 10, 1.5, { validation: { folds: 5, repeats: 1 } }), sets(40));
  expect(all).toHaveLength(6);
  // With true coverage of 95%, 7 or more misses in 40 have a probability of 0.003.
  for (const { metric, ofExpected } of all) expect(ofExpected, metric).toBeGreaterThanOrEqual(34 / 40);
});

test("on noise, the intervals of a regression hold what its final model scores", async () => {
  for (const { metric, ofFinalModel } of await coverageOf("noise", severity(40, 20, 0), sets(40)))
    expect(ofFinalModel, metric).toBeGreaterThanOrEqual(34 / 40);
});

test.each([
  ["the default model", groups(30, 30, 20, 1.8, { validation: { folds: 5, repeats: 1 } })],
  ["a model of several rows a person", repeatedRows(30, 20, 2)],
  ["a mean of sources", threeSources("mean")],
])("the probabilities of %s are calibrated", async (_, population) => {
  expect(calibrationError(await reliabilityOf("probabilities", population, sets(40)))).toBeLessThan(0.05);
});

test("the tree beats the best single source on subtypes, and its node maps peak at their sites", async () => {
  const outcomes = await replicate("subtypes", sets(4), (random) => withSubtypes(random, 4), analyse);
  const all = outcomes.map(recoveryOf);
  expect(mean(all.map(({ tree, best }) => tree - best))).toBeGreaterThan(0);
  for (const { peaks } of all) expect(peaks.slice(0, 3)).toEqual([true, true, true]);
});
