import { expect, test } from "vitest";
import { categorical, heldOutOfPlan, noise, numeric, planOf, range, sourceOf } from "../../test/support/plan.ts";
import { expectClose } from "../../test/support/reference.ts";
import { mean } from "../numeric/vector.ts";
import { createAnalysis } from "./analysis.ts";
import { crossValidate, leadingScore } from "./cross-validate.ts";
import { confoundsAlone } from "./derived-plans.ts";
import { createDesign } from "./design.ts";

const N = 60;
const y = categorical(
  "y",
  range(N, (i) => i % 2),
);
const model = { type: "lda" };
const combine = { method: "tree", sources: ["a", "b"], columns: [], protocol: "nested" };
const twoSources = (seed) => combine.sources.map((name, k) => sourceOf(name, noise(2 * seed + k, N, 70), { model }));

test("a held-out site among the confounds is scored alike whatever the sites are called", () => {
  const x = noise(1, N, 10, (i, j) => (i % 2) + 3 * Math.floor(i / 20) * (j % 3));
  const [first, second] = ["ABC", "CBA"].map((names) => {
    const columns = [
      categorical(
        "site",
        range(N, (i) => names[Math.floor(i / 20)]),
      ),
    ];
    const source = sourceOf("x", x, { confounds: ["site"], model });
    const [{ sample, score }] = heldOutOfPlan(planOf(y, [source], { columns, validation: { leave_out: "site" } }));
    return range(N, (i) => score[sample.indexOf(i)]);
  });
  expectClose(first, second, 1e-3);
});

test("on noise, a tree does not learn that only patients lack a source", () => {
  const scores = range(20, (seed) => {
    const sources = twoSources(seed);
    for (const i of range(20, (i) => 2 * i + 1)) [sources[1].trainingRows[i], sources[1].testRows[i]] = [[], -1];
    return leadingScore(heldOutOfPlan(planOf(y, sources, { combine, seed }))[2]);
  });
  // Knowing who lacks it would give 0.83. The standard error of this mean is about 0.02.
  expect(Math.abs(mean(scores) - 0.5)).toBeLessThan(0.06);
});

test("under inner repeats, a combiner learns from each person's mean prediction, once", () => {
  const validation = { folds: 5, repeats: 1, inner: { folds: 4, repeats: 3 } };
  const analysis = createAnalysis(planOf(y, twoSources(0), { combine, validation }), 0);
  const training = analysis.design.everyone(y.values);
  const fits = [0, 1].map((k) => analysis.fitSource(k, training));
  const { evidence } = analysis.fitCombined(training, fits).stacked;
  const order = training.inner().flatMap(({ held }) => [...held]);
  const { probability } = fits[1].innerPrediction();
  expect([...evidence.labels]).toEqual([...y.values]);
  expectClose(
    evidence.predictions[1].probability,
    range(N, (i) => mean(probability.filter((_, entry) => order[entry] === i))),
    1e-12,
  );
});

test("the confounds alone are scored where only one class trains", () => {
  const source = sourceOf("x", noise(1, N, 3), { model: { type: "one-class" }, confounds: ["age"] });
  const plan = planOf(y, [source], {
    columns: [
      numeric(
        "age",
        range(N, (i) => 20 + 40 * (i % 2) + Math.sin(i)),
      ),
    ],
    trainOn: { description: "", conditions: [{ column: "y", values: [0] }] },
  });
  const [heldOut] = crossValidate(createAnalysis(confoundsAlone(plan), 0, createDesign(plan)), 0);
  expect(heldOut.predicted.filter((_, entry) => heldOut.observed[entry] === 1)).not.toContain(0);
});
