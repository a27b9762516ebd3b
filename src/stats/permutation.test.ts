import { expect, test } from "vitest";
import { range } from "../../test/support/plan.ts";
import { stream } from "../numeric/random.ts";
import { mean } from "../numeric/vector.ts";
import { computeCriticalValue, computeFamilywisePValues, computePermutationPValue } from "./permutation.ts";

test("p counts ties and the real labelling, in either direction", () => {
  expect(computePermutationPValue(0.3, [0.1, 0.1 + 0.2, 0.9, 0.2], 1)).toBe(3 / 5);
  expect(computePermutationPValue(0.3, [0.1, 0.1 + 0.2, 0.9, 0.2], -1)).toBe(4 / 5);
  expect(computePermutationPValue(1, new Array(99).fill(0))).toBe(0.01);
});

test("a value exceeds the critical value exactly when its p is at most alpha", () => {
  const random = stream(1, "critical");
  for (const count of [18, 19, 20, 99, 100]) {
    const permuted = range(count, () => random.below(50));
    for (let value = 0; value <= 50; value++) {
      const exceeds = value > (computeCriticalValue(permuted, 0.05) ?? Infinity);
      expect(exceeds).toBe(computePermutationPValue(value, permuted) <= 0.05);
    }
  }
});

test("the family-wise p hardly depends on the scale of another test's statistic", () => {
  const random = stream(1, "scale");
  const permuted = range(2, () => range(999, () => random.normal()));
  const [pValue] = computeFamilywisePValues([2.3, 0], permuted);
  const rescaled = [permuted[0], permuted[1].map((value) => 100 * value + 5)];
  // Only the tie at the observed rank can fall the other way.
  expect(Math.round(1000 * Math.abs(computeFamilywisePValues([2.3, 5], rescaled)[0] - pValue))).toBeLessThanOrEqual(1);
  // Šidák's correction is exact for independent tests.
  expect(pValue).toBeCloseTo(1 - (1 - computePermutationPValue(2.3, permuted[0])) ** 2, 2);
});

test("copies of one test need no correction", () => {
  const permuted = range(99, (k) => k % 10);
  expect(computeFamilywisePValues([0, 0], [permuted, permuted], -1)).toEqual([0.11, 0.11]);
});

test("with more tests than permutations, the family-wise error is nominal and a clear effect is significant", () => {
  const random = stream(1, "many");
  const simulate = (effect) => {
    const permuted = range(25, (k) => range(19, () => (k + 1) * random.normal()));
    return computeFamilywisePValues(
      range(25, (k) => (k ? (k + 1) * random.normal() : (effect ?? random.normal()))),
      permuted,
    );
  };
  const errorRate = mean(range(1000, () => Number(Math.min(...simulate()) <= 0.05)));
  expect(Math.abs(errorRate - 0.05)).toBeLessThan(3 * Math.sqrt((0.05 * 0.95) / 1000));
  expect(simulate(200)[0]).toBe(0.05);
});
