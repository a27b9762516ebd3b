import { expect, test } from "vitest";
import { range } from "../../test/support/plan.ts";
import { stream } from "../numeric/random.ts";
import { ModelTests, PermutationTest } from "./permutation-test.ts";

test("a sequential test stops at its 50th exceedance, with p = 50 / permutations", () => {
  const sequential = new PermutationTest(0.5, 1, true);
  for (const k of range(1000)) sequential.add(k % 4 === 3 ? 1 : 0);
  expect(sequential.result()).toMatchObject({ p: 0.25, stoppedEarly: true, scores: { length: 200 } });
});

test("on exchangeable scores a sequential p is no more often small than it should be", () => {
  const random = stream(1);
  const ps = range(3000, () => {
    const sequential = new PermutationTest(random.uniform(), 1, true);
    for (let k = 0; k < 1000 && !sequential.isSettled; k++) sequential.add(random.uniform());
    return sequential.result().p;
  });
  for (const level of [0.05, 0.2, 0.5]) {
    const rate = ps.filter((p) => p <= level).length / ps.length;
    expect(Math.abs(rate - level)).toBeLessThan(3 * Math.sqrt((level * (1 - level)) / ps.length));
  }
});

test("the family-wise p is against the smallest p of each permutation, and leaves the combined model out", () => {
  const tests = new ModelTests([0.7, 0.6, 0.8], 2, 1, false);
  for (const scores of [
    [0.5, 0.75, 0.9],
    [0.65, 0.5, 0.9],
    [0.5, 0.5, 0.9],
  ])
    tests.add(scores);
  expect(tests.own.map((own) => own.result().p)).toEqual([1 / 4, 2 / 4, 1]);
  expect(tests.getFamilywisePValues()).toEqual([2 / 4, 3 / 4]);
});
