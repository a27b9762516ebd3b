import { expect, test } from "vitest";
import { stream } from "../../numeric/random.ts";
import { dot, mean } from "../../numeric/vector.ts";
import { shrinkMeasurements } from "./shrinkage.ts";

const random = stream(1, "measurements");
const errors = new Float64Array(20_000).map(() => random.normal());

test("under a normal prior of variance 3, the posterior has slope and variance 3 / 4", () => {
  const values = errors.map((error) => 2 * error);
  const { means, variances } = shrinkMeasurements(values, 1, values.length);
  expect(dot(means, values) / dot(values, values)).toBeCloseTo(0.75, 1);
  expect(mean(variances)).toBeCloseTo(0.75, 1);
});

test("a distinct minority keeps its own mean", () => {
  const values = errors.map((error, i) => error + (i < 200 ? 7 : 0));
  const { means } = shrinkMeasurements(values, 1, values.length);
  expect(Math.abs(mean(means.subarray(0, 200)) - 7)).toBeLessThan(0.3);
  expect(mean(means.subarray(200).map(Math.abs))).toBeLessThan(0.1);
});

test("measurements that are worth a single one are not shrunk", () => {
  const values = errors.slice(0, 5);
  expect(shrinkMeasurements(values, 1, 1)).toEqual({ means: values, variances: new Float64Array(5).fill(1) });
});
