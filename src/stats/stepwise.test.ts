import { expect, test } from "vitest";
import { candidatesOf } from "../../test/support/candidates.ts";
import { casesOf, expectClose, reference } from "../../test/support/reference.ts";
import { stepwiseWilks, wilksTest } from "./stepwise.ts";

const { cases, tolerance } = reference("stepwise-wilks");

const columnsOf = (path) => path.map(({ column }) => column);

test.each(cases)("it agrees with klaR: $name", ({ parameters, inputs: { X, y }, expected }) => {
  const path = stepwiseWilks(candidatesOf(X), y, { steps: expected.order.length });
  expect(columnsOf(path)).toEqual(expected.order);
  expectClose(
    [path.map(({ lambda }) => lambda), path.map(({ fToEnter }) => fToEnter)],
    [expected.wilksLambda, expected.fToEnter],
    tolerance.value,
  );
  expect(columnsOf(stepwiseWilks(candidatesOf(X), y, parameters))).toEqual(expected.selected);
});

test("constant and repeated columns never enter", () => {
  const { X, y } = cases[0].inputs;
  const padded = candidatesOf(X.map((row) => [...row, 0.1, ...row.map((value) => 3 * value + 1)]));
  expect(columnsOf(stepwiseWilks(padded, y))).toEqual(columnsOf(stepwiseWilks(candidatesOf(X), y)));
});

test("a column that parts the classes wholly ends the search", () => {
  expect(
    stepwiseWilks(
      candidatesOf([
        [1, 0],
        [4, 0],
        [2, 1],
        [3, 1],
      ]),
      [0, 0, 1, 1],
    ),
  ).toEqual([{ column: 1, lambda: 0, fToEnter: Infinity }]);
});

test.each(casesOf("published", "wilks"))("Bartlett's χ² agrees with SciPy: $name", ({ inputs, expected }) => {
  const { statistic, df, p } = wilksTest(inputs.wilksLambda, inputs.n, inputs.variables, inputs.groups);
  expectClose([statistic, df, p], [expected.chi2, expected.df, expected.p], 1e-9);
});
