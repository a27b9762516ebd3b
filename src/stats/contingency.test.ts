import { expect, test } from "vitest";
import { casesOf, expectClose } from "../../test/support/reference.ts";
import { chiSquareTest, fisherExact } from "./contingency.ts";

const confusions = casesOf("published", "confusion").map(({ inputs: c, ...rest }) => ({
  ...rest,
  inputs: {
    table: [
      [c.truePositive, c.falseNegative],
      [c.falsePositive, c.trueNegative],
    ],
  },
}));

test.each([...casesOf("stats", "chi-square"), ...confusions])(
  "χ² agrees with SciPy: $name",
  ({ inputs: { table }, expected }) => {
    const { statistic, p } = chiSquareTest(table);
    expectClose([statistic, p], [expected.chi2, expected.p], 1e-9);
  },
);

test.each(confusions.filter(({ parameters }) => !parameters.yates))(
  "χ² gives the uncorrected figure that the thesis prints: $name",
  ({ inputs, published }) => {
    expect(Math.abs(chiSquareTest(inputs.table).statistic - published.chi2)).toBeLessThanOrEqual(0.05);
  },
);

test.each(casesOf("stats", "chi-square"))("Fisher's test agrees with SciPy: $name", ({ inputs, expected }) => {
  expectClose(fisherExact(inputs.table) / expected.pFisher, 1, 1e-9);
});

test("a table with one used column shows nothing", () => {
  expect(
    chiSquareTest([
      [4, 0],
      [9, 0],
    ]),
  ).toEqual({ statistic: 0, df: 0, p: 1 });
});
