import { expect, test } from "vitest";
import { tTail } from "../stats/distributions.ts";
import { addEstimates, computeTStatistics } from "./effects.ts";

function createEstimate(effect, variance, effective, residual) {
  return {
    effect: Float32Array.of(effect),
    variance: Float32Array.of(variance),
    degreesOfFreedom: { residual, effective: Float32Array.of(effective) },
  };
}

test.each([
  [-4.5, 10],
  [2, 20],
  [3.5, 60],
])("t = %d on %d effective degrees of freedom keeps its sign and its tail probability", (t, effective) => {
  const [converted] = computeTStatistics(createEstimate(2 * t, 4, effective, 200));
  expect(Math.sign(converted)).toBe(Math.sign(t));
  expect(Math.abs(tTail(converted, 200) / tTail(t, effective) - 1)).toBeLessThan(0.03);
});

test("the degrees of freedom of two runs combine as in Welch's test", () => {
  const { degreesOfFreedom } = addEstimates(createEstimate(1, 1, 10, 100), createEstimate(1, 3, 30, 50));
  expect(degreesOfFreedom.residual).toBe(150);
  expect(degreesOfFreedom.effective[0]).toBeCloseTo((1 + 3) ** 2 / (1 / 10 + 9 / 30), 4);
});
