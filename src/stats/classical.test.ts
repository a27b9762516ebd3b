import { expect, test } from "vitest";
import { casesOf, expectClose } from "../../test/support/reference.ts";
import { oneWayAnova, welchTest } from "./classical.ts";
import { correlation } from "./descriptive.ts";
import { tTail } from "./distributions.ts";

test.each(casesOf("stats", "t-test"))("Welch's test agrees with SciPy: $name", ({ inputs: { a, b }, expected }) => {
  const { statistic, df, p } = welchTest(a, b);
  expectClose([statistic, df, p], [expected.tWelch, expected.dfWelch, expected.pWelch], 1e-9);
});

test.each([...casesOf("univariate", "one-way"), ...casesOf("univariate", "two-sample")])(
  "F agrees with SciPy: $name",
  ({ inputs: { X, y }, expected }) => {
    const tests = X[0].map((_, j) =>
      oneWayAnova([...new Set(y)].map((label) => X.filter((_, i) => y[i] === label).map((row) => row[j]))),
    );
    expectClose([tests.map(({ statistic }) => statistic), tests.map(({ p }) => p)], [expected.F, expected.pF], 1e-9);
  },
);

test.each(casesOf("univariate", "two-sample"))(
  "Welch's test of each column agrees with SciPy: $name",
  ({ inputs: { X, y }, expected }) => {
    const tests = X[0].map((_, j) =>
      welchTest(...[1, -1].map((label) => X.filter((_, i) => y[i] === label).map((row) => row[j]))),
    );
    const { tWelch, dfWelch, pWelch } = expected;
    expectClose(
      ["statistic", "df", "p"].map((key) => tests.map((own) => own[key])),
      [tWelch, dfWelch, pWelch],
      1e-9,
    );
  },
);

test.each(casesOf("univariate", "regression"))(
  "each column's r, and the p of its t, agree with SciPy: $name",
  ({ inputs: { X, y }, expected }) => {
    expectClose(
      X[0].map((_, j) =>
        correlation(
          X.map((row) => row[j]),
          y,
        ),
      ),
      expected.r,
      1e-9,
    );
    expectClose(
      expected.t.map((t) => Math.log(tTail(t, y.length - 2))),
      expected.p.map(Math.log),
      1e-9,
    );
  },
);

test("groups in which nothing varies have no p-value", () => {
  expect(welchTest([2, 2, 2], [2, 2]).p).toBeNaN();
});
