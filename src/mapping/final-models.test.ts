import { expect, test } from "vitest";
import { categorical, noise, planOf, range, sourceOf } from "../../test/support/plan.ts";
import { expectClose } from "../../test/support/reference.ts";
import { createAnalysis } from "../inference/analysis.ts";
import { argmax, dot, indices, mean } from "../numeric/vector.ts";
import { trainFinalModels } from "./final-models.ts";
import { describeTree } from "./tree-maps.ts";

const target = categorical(
  "y",
  range(30, (i) => i % 2),
);
const mapOf = ({ maps }, kind) => maps.find((map) => map.kind === kind).values;

test("weights give the scores, g is Xᵀμ, and the pattern is each feature's regression on the score", () => {
  const x = noise(1, 30, 50, (i, j) => 7 + (j < 5 ? i % 2 : 0));
  const analysis = createAnalysis(planOf(target, [sourceOf("x", x)]), 0);
  const [final] = trainFinalModels(analysis.plan);
  const { score } = analysis.fitSource(0, analysis.design.everyone(target.values)).predict(indices(30));
  const centre = (values) => values.map((value) => value - mean(values));
  const columns = range(50, (j) => centre(x.map((row) => row[j])));
  const s = centre(score);
  expectClose(centre(x.map((row) => dot(row, mapOf(final, "weight")))), s, 1e-5);
  expectClose(
    mapOf(final, "gmap"),
    columns.map((column) => dot(column, score)),
    1e-5,
  );
  expectClose(
    mapOf(final, "pattern"),
    columns.map((column) => dot(column, s) / dot(s, s)),
    1e-5,
  );
});

test("a feature that only cancels noise has a weight, but next to no pattern", () => {
  const [signal, shared] = [noise(2, 400, 1, (i) => 4 * (i % 2)), noise(3, 400, 1)];
  const x = range(400, (i) => [signal[i][0] + 5 * shared[i][0], 5 * shared[i][0]]);
  const plan = planOf(
    categorical(
      "y",
      range(400, (i) => i % 2),
    ),
    [sourceOf("x", x, { model: { type: "lda", shrinkage: 0 } })],
  );
  const [final] = trainFinalModels(plan);
  expect(mapOf(final, "weight")[1] / mapOf(final, "weight")[0]).toBeCloseTo(-1, 1);
  expect(Math.abs(mapOf(final, "pattern")[1] / mapOf(final, "pattern")[0])).toBeLessThan(0.25);
});

test("node maps are Σ (p − threshold) x over the samples that reach the node, as worked out by hand", () => {
  // Both sources have mean zero, so centring changes nothing.
  const a = [
    [1, 0],
    [3, 2],
    [-2, 1],
    [-2, -3],
  ];
  const b = [[2], [-1], [4], [-5]];
  const combine = { method: "tree", sources: ["a", "b"], columns: [], protocol: "nested" };
  const plan = planOf(categorical("y", [0, 1, 0, 1]), [sourceOf("a", a), sourceOf("b", b)], { combine });
  const analysis = createAnalysis(plan, 0);
  const fits = [0, 1].map((k) => analysis.fitSource(k, analysis.design.everyone(plan.target.values)));
  const leaf = { counts: [1, 0], shares: [1, 0] };
  const split = (input, threshold, left, right) => ({ ...leaf, split: { input, threshold, left, right } });
  const tree = { inputs: 2, nodes: [split(0, 0.5, 1, 2), leaf, split(1, 0.4, 3, 4), leaf, leaf] };
  const predictions = [
    [0.2, 0.9, 0.6, 0.7],
    [0.5, 0.8, 0.1, 0.6],
  ].map((p) => ({ score: Float64Array.from(p), probability: Float64Array.from(p) }));
  const stacked = { stack: { classes: 2, slopes: [0, 0], terms: [] }, evidence: { samples: indices(4), predictions } };
  const { maps } = describeTree(analysis, fits, stacked, tree);
  expect(maps.map(({ source, label }) => [source, label])).toEqual([
    ["a", "1"],
    ["b", "2"],
  ]);
  // −0.3 (1, 0) + 0.4 (3, 2) + 0.1 (−2, 1) + 0.2 (−2, −3), and 0.4 (−1) − 0.3 (4) + 0.2 (−5).
  expectClose(
    maps.map(({ values }) => values),
    [[0.3, 0.3], [-2.6]],
    1e-6,
  );
});

test.each(["tree", "logistic", "kernel-sum", "mkl"])("%s credits the one source that has an effect", (method) => {
  const sources = range(3, (k) =>
    sourceOf(
      `s${k}`,
      noise(k, 30, 20, (i) => (k === 1 ? 1.5 * (i % 2) : 0)),
    ),
  );
  const combine = { method, sources: ["s0", "s1", "s2"], columns: [], protocol: "nested" };
  const { contributions } = trainFinalModels(planOf(target, sources, { combine })).at(-1);
  expect(argmax(Object.values(contributions))).toBe(1);
  expect(contributions.s0 + contributions.s1 + contributions.s2).toBeCloseTo(1);
});
