import { expect, test } from "vitest";
import { categorical, heldOutOfPlan, noise, numeric, planOf, range, sourceOf } from "../../test/support/plan.ts";
import { expectClose } from "../../test/support/reference.ts";
import { createAnalysis } from "../inference/analysis.ts";
import { crossValidate } from "../inference/cross-validate.ts";
import { featuresInMemory } from "../numeric/features.ts";
import { indices, mean } from "../numeric/vector.ts";
import { metric } from "../stats/metrics.ts";
import { fitRobustCap } from "./steps/cap.ts";
import { columnMoments } from "./steps/moments.ts";

const createPlan = (y, x, settings, rest) =>
  planOf(
    numeric("y", y),
    [sourceOf("x", x, { cap: "auto", scale: "z-score", model: { type: "ridge" }, ...settings })],
    rest,
  );
const computeR2 = (plan) => metric("r2", heldOutOfPlan(plan)[0]);

function fitLimits(values, categories = []) {
  const [features, rows] = [
    featuresInMemory(
      values.map((value) => Float32Array.of(value)),
      1,
    ),
    indices(values.length),
  ];
  const { lowest, highest } = fitRobustCap(features, rows, columnMoments(features, rows), categories);
  return [lowest[0], highest[0]];
}

/** Mean 10 and SD 1. */
const BULK = range(60, (i) => (i % 2 ? 9 : 11));

test("a typo among the training rows does not widen the limits", () => {
  expectClose(fitLimits([...BULK, 110]), [6, 14], 1e-5);
});

test("the limits keep a rare category's indicator apart from an imputed value", () => {
  const values = [...range(56, () => 0), 1, 1, 0.03, 0.03];
  const sd = Math.sqrt(mean(values.map((value) => value * value)) - mean(values) ** 2);
  expectClose(fitLimits(values), [mean(values) - 4 * sd, mean(values) + 4 * sd], 1e-5);
});

test("the limits cover a small site whose offset is removed later", () => {
  const values = [...BULK, 49.5, 50, 50.5];
  expectClose(fitLimits(values, [Float64Array.from(values, (_, i) => Number(i >= 60))]), [6, 54], 1e-5);
});

test.each([{}, { confounds: ["age"] }, { harmonise: { by: "site" } }])(
  "typos cost a regression little, with %j",
  (settings) => {
    const [y, age] = [noise(1, 100, 1).flat(), noise(2, 100, 1).flat()];
    const columns = [
      numeric("age", age),
      categorical(
        "site",
        range(100, (i) => i % 4),
      ),
    ];
    const x = noise(3, 100, 10, (i) => 10 + 0.4 * y[i]);
    const mistyped = x.map((row, i) => row.map((value, j) => (i === 13 * j && j < 6 ? 10 * value : value)));
    const score = (rows, cap) => computeR2(createPlan(y, rows, { ...settings, cap }, { columns }));
    expect(score(mistyped, "auto")).toBeGreaterThan(score(x, undefined) - 0.1);
    expect(score(mistyped, undefined)).toBeLessThan(0);
  },
);

const longTailed = noise(4, 200, 5).map((row) => row.map((value) => Math.exp(1.2 * value)));
const linearTarget = noise(5, 200, 1, (i) => longTailed[i][0] + longTailed[i][1]).flat();

test("a target that is linear in long-tailed features is fitted without the cap", () => {
  const score = (cap) => computeR2(createPlan(linearTarget, longTailed, { cap }));
  expect(score("auto")).toBe(score(undefined));
  expect(score(4)).toBeLessThan(score("auto"));
});

test.each([undefined, "kernel-sum"])("each permutation decides again, whatever is cached (combine: %s)", (method) => {
  const combine = method && { method, sources: ["x"], columns: [], protocol: "nested" };
  const plan = createPlan(linearTarget, longTailed, { model: { type: "ridge", alpha: 1 } }, { combine });
  const cached = createAnalysis(plan, 1e8);
  for (const permutation of [1, 0, 2]) {
    expect(crossValidate(cached, permutation)).toEqual(crossValidate(createAnalysis(plan, 0), permutation));
    const [{ training }] = cached.design.split(cached.design.labels(permutation));
    expect(cached.fitSource(0, training).getRecord().capped).toBe(permutation > 0 || undefined);
  }
});
