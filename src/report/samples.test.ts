import { expect, it } from "vitest";
import { samplePredictions } from "./samples.ts";

const row = (predicted, probability, rest) => ({
  subject: "s",
  row: 1,
  observed: "b",
  predicted,
  score: 0,
  probability,
  ...rest,
});

it("takes the commonest class and the mean probability over repeats", () => {
  const [sample] = samplePredictions([row("a", 0.25), row("b", 0.5), row("b", 0.75)], 2);
  expect(sample).toMatchObject({ predicted: "b", probability: 0.5, correct: 2, repeats: 3 });
});

it("keeps one person's samples apart, and averages a regression", () => {
  const samples = samplePredictions([row(1, null, { row: 2 }), row(5, null), row(2, null, { row: 2 })], 0);
  expect(samples.map(({ predicted, probability }) => [predicted, probability])).toEqual([
    [5, undefined],
    [1.5, undefined],
  ]);
});

it("reads the observed class's probability among several classes", () => {
  const [sample] = samplePredictions([row("a", 0.7, { extra: { probability_a: 0.7, probability_b: 0.2 } })], 3);
  expect(sample.probability).toBe(0.2);
});
