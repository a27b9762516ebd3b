import { expect, test } from "vitest";
import { casesOf, expectClose } from "../../test/support/reference.ts";
import { correlation, ranks, tukeyFences } from "./descriptive.ts";

test.each(casesOf("stats", "correlation"))(
  "r of values and of ranks agrees with SciPy: $name",
  ({ inputs: { x, y }, expected }) => {
    expectClose([correlation(x, y), correlation(ranks(x), ranks(y))], [expected.pearson, expected.spearman], 1e-9);
  },
);

test.each(casesOf("stats", "tukey-fences"))("the fences agree with R: $name", ({ inputs, expected }) => {
  expectClose(tukeyFences(Float64Array.from(inputs.x).sort()), expected.type7Fences, 1e-9);
});

test("a constant whose mean rounds has no correlation", () => {
  expect(correlation([0.1, 0.1, 0.1], [1, 2, 4])).toBeNaN();
});
