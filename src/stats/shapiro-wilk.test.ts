import { expect, test } from "vitest";
import { casesOf, expectClose } from "../../test/support/reference.ts";
import { shapiroWilk } from "./shapiro-wilk.ts";

test.each(casesOf("stats", "shapiro-wilk"))("it agrees with R: $name", ({ inputs, expected, toleranceValue }) => {
  const { w, p_value } = shapiroWilk(inputs.x);
  expectClose([w, p_value], [expected.W, expected.p], toleranceValue);
});

test("a constant, or two values, cannot be tested", () => {
  expect([shapiroWilk([0.1, 0.1, 0.1]), shapiroWilk([1, 2])]).toEqual([undefined, undefined]);
});
