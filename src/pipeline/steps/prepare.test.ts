import { expect, test } from "vitest";
import { range, sourceOf } from "../../../test/support/plan.ts";
import { expectClose } from "../../../test/support/reference.ts";
import { wholeRow } from "../../numeric/features.ts";
import { indices } from "../../numeric/vector.ts";
import { spaceOfSource } from "../space.ts";
import { prepare } from "./prepare.ts";

// Wide enough to be read in several parts. Column j has a training mean of j and a deviation of 1.
const WIDTH = 9001;
const OFFSETS = [-1, 1, -1, 1, 2.5, 30, -30];

function prepared(offsets, training, settings) {
  const source = sourceOf(
    "x",
    offsets.map((offset) => range(WIDTH, (j) => j + offset)),
    settings,
  );
  const features = prepare(spaceOfSource(source), indices(training), source.settings, false).features();
  return offsets.map((_, row) => wholeRow(features, row));
}

test("a cap brings held-out values back to limits that the training rows set", () => {
  const expected = [-1, 1, -1, 1, 2.5, 3, -3].map((offset) => Float32Array.from(range(WIDTH, (j) => j + offset)));
  expect(prepared(OFFSETS, 4, { cap: 3 })).toEqual(expected);
});

test("z-scores are taken after the cap, so a rare level of a category keeps its weight", () => {
  const offsets = range(26, (i) => Number(i === 0));
  const rows = prepared(offsets, 26, { cap: 2, scale: "z-score" });
  expectClose(
    rows.map((row) => row[1]),
    offsets.map((offset) => (offset ? 5 : -0.2)),
    1e-5,
  );
});
