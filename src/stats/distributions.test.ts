import { expect, test } from "vitest";
import { chiSquareTail, fQuantile, fTail, tQuantile, tTail } from "./distributions.ts";
import { normalCdf, normalQuantile } from "./normal.ts";

test.each([0.01, 1, 7, 200])("the tails at %d keep their relative precision against closed forms", (x) => {
  expect(tTail(-x, 1) / ((2 / Math.PI) * Math.atan(1 / x))).toBeCloseTo(1, 11);
  expect(fTail(x, 2, 30) / (1 + x / 15) ** -15).toBeCloseTo(1, 11);
  expect(chiSquareTail(x, 2) / Math.exp(-x / 2)).toBeCloseTo(1, 11);
  expect((2 * normalCdf(-Math.sqrt(x))) / chiSquareTail(x, 1)).toBeCloseTo(1, 11);
});

test.each([1e-9, 0.025, 0.4])("the quantiles at %d invert the tails", (p) => {
  expect(normalCdf(normalQuantile(p)) / p).toBeCloseTo(1, 11);
  expect(tTail(tQuantile(p, 12.5), 12.5) / (2 * p)).toBeCloseTo(1, 11);
  expect(tQuantile(p, 1) * Math.tan(Math.PI * p)).toBeCloseTo(-1, 9);
  expect(fTail(fQuantile(1 - p, 3, 40), 3, 40) / p).toBeCloseTo(1, 6);
});

test("the ends of each range have their limits", () => {
  expect([tTail(0, 5), tTail(Infinity, 5), tQuantile(0.5, 5), fQuantile(0, 1, 5), fQuantile(1, 1, 5)]).toEqual([
    1,
    0,
    0,
    0,
    Infinity,
  ]);
});
