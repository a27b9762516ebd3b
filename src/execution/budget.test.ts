import { expect, test } from "vitest";
import { InputError } from "../problems.ts";
import { planBudget } from "./budget.ts";

test.each([1, 2, 16])("features and caches leave room for five 5000 × 5000 matrices in 4G on %i threads", (jobs) => {
  const { threads, featureBytes, cacheBytes } = planBudget({ jobs, memory: "4G" });
  expect(threads).toBe(jobs);
  expect(featureBytes).toBeGreaterThan(2 ** 30);
  expect(featureBytes + threads * cacheBytes + 5 * 8 * 5000 ** 2).toBeLessThan(4 * 2 ** 30);
});

test("little memory means few threads", () => {
  expect(planBudget({ memory: "256M" }).threads).toBe(1);
});

test.each([0, -1, 1.5, Number.NaN, 1e6])("%d jobs are refused", (jobs) => {
  expect(() => planBudget({ jobs })).toThrow(InputError);
});
