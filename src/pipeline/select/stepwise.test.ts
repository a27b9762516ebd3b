import { expect, test } from "vitest";
import { noise, range, sourceOf } from "../../../test/support/plan.ts";
import { expectClose, reference } from "../../../test/support/reference.ts";
import { indices, where } from "../../numeric/vector.ts";
import { spaceOfSource } from "../space.ts";
import { stepwise } from "./stepwise.ts";

function select(x, y, settings = {}) {
  const levels = [...new Set(y)];
  const space = spaceOfSource(sourceOf("x", x), () => undefined);
  const labels = Float64Array.from(y, (value) => levels.indexOf(value));
  const lesson = { space, rows: indices(y.length), labels, classes: levels.length };
  const [kept] = stepwise.stage(settings, space.width).select(lesson, [0]);
  const marks = kept.toSources(new Float32Array(kept.width).fill(1)).get("x");
  return { columns: [...where(marks.length, (j) => marks[j] > 0)], lambda: kept.facts.wilks_lambda };
}

test.each(reference("stepwise-wilks").cases)(
  "far into a wide source it finds klaR's columns: $name",
  ({ inputs, expected }) => {
    const blanks = range(3997, () => 5000);
    const wide = inputs.X.map((row) => [...blanks, ...row]);
    const { columns, lambda } = select(wide, inputs.y, { keep: expected.order.length });
    expect(columns.map((j) => j - blanks.length)).toEqual(expected.order.toSorted((a, b) => a - b));
    expectClose(lambda, expected.wilksLambda.at(-1), 1e-6);
  },
);

test("among more features than rows, the planted ones enter and the noise does not", () => {
  const y = range(80, (i) => i % 2);
  const x = noise(1, 80, 5000, (i, j) => 1e4 + (j === 7 || j === 4500 ? 2 * y[i] : 0));
  expect(select(x, y).columns).toEqual([7, 4500]);
});
