import { expect, test } from "vitest";
import { casesOf, expectClose } from "../../test/support/reference.ts";
import { matrixFrom } from "../numeric/matrix.ts";
import { solveAssignment } from "./assignment.ts";
import { matchControls } from "./matching.ts";

test.each(casesOf("stats", "assignment"))("the assignment is SciPy's: $name", ({ inputs, expected }) => {
  expect([...solveAssignment(matrixFrom(inputs.cost))]).toEqual(expected.columnOfRow);
});

const ages = ({ pairs }) => pairs.map((pair) => [pair.case.age, pair.control.age]);

test("the total distance is least, where taking the nearest first is not", () => {
  const matching = matchControls([{ age: 30 }, { age: 32 }], [{ age: 31 }, { age: 27 }, { age: 60 }], {
    distance: ["age"],
  });
  expect(ages(matching)).toEqual([
    [30, 27],
    [32, 31],
  ]);
  // The five ages have a variance of 183.5.
  expectClose(matching.pairs[0].distance, 3 / Math.sqrt(183.5), 1e-12);
});

test("exact variables are never crossed, and cases without a control are named", () => {
  const cases = [
    { sex: "f", age: 20 },
    { sex: "f", age: 50 },
    { sex: "m", age: 45 },
    { sex: "x", age: 20 },
  ];
  const matching = matchControls(
    cases,
    [
      { sex: "m", age: 20 },
      { sex: "f", age: "45" },
    ],
    { exact: ["sex"], distance: ["age"] },
  );
  expect(ages(matching)).toEqual([
    [50, "45"],
    [45, 20],
  ]);
  expect(matching.unmatched).toEqual([cases[0], cases[3]]);
});

test("a missing value is refused by name", () => {
  expect(() => matchControls([{ age: 1 }], [{ age: 2 }, { age: "" }], { distance: ["age"] })).toThrow("pool[1].age");
});
