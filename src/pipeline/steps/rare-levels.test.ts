import { expect, test } from "vitest";
import { categorical, noise, numeric, range, sourceOf } from "../../../test/support/plan.ts";
import { expectClose } from "../../../test/support/reference.ts";
import { wholeRow } from "../../numeric/features.ts";
import { indices } from "../../numeric/vector.ts";
import { inputOfSource } from "../input.ts";

const SUBJECT_COUNT = 24;

/** The adjusted features, with `rowsPerSubject` rows for each subject. */
function adjust(columns, settings, rowsPerSubject = 1) {
  const rowCount = SUBJECT_COUNT * rowsPerSubject;
  const subject = Float64Array.from(range(rowCount, (row) => row % SUBJECT_COUNT));
  function getColumn(name) {
    const cells = Array.from(subject, columns[name]);
    return (typeof cells[0] === "string" ? categorical : numeric)(name, cells);
  }
  const source = sourceOf("x", noise(1, rowCount, 5), settings);
  const input = inputOfSource(source, getColumn, 0, { bytes: 0 }, { subject, cluster: subject });
  const features = input.view({ samples: indices(rowCount) }).space.features();
  return range(rowCount, (row) => [...wholeRow(features, row)]).flat();
}

const getCommonLevel = (subject) => (subject % 3 ? "right" : "left");

test.each([
  [{ confounds: ["level"] }, 1],
  [{ confounds: ["level"] }, 4],
  [{ harmonise: { by: "level" } }, 1],
  [{ harmonise: { by: "level" } }, 4],
])("rare levels are pooled under %j, with %i rows a subject", (settings, rowsPerSubject) => {
  const adjustWith = (levels) => adjust({ level: (i) => levels[i] ?? getCommonLevel(i) }, settings, rowsPerSubject);
  expectClose(adjustWith(["both", "both"]), adjustWith(["right", "right"]), 1e-5);
  expectClose(adjustWith(["x", "y", "z"]), adjustWith(["x", "x", "x"]), 1e-5);
  expect(adjustWith(["x", "x", "x"])).not.toEqual(adjustWith(["right", "right", "right"]));
});

test.each([
  ["a numeric code of two subjects", (i) => Number(i < 2)],
  ["a column that differs from another in one subject", (i) => (i ? getCommonLevel(i) : "right")],
])("%s gets no effect", (_, other) => {
  const columns = { level: getCommonLevel, other };
  expectClose(adjust(columns, { confounds: ["level", "other"] }), adjust(columns, { confounds: ["level"] }), 1e-5);
});

test("pairs keep their own effects", () => {
  const adjusted = adjust({ pair: (i) => `pair ${i >> 1}` }, { confounds: ["pair"] });
  const sums = range(SUBJECT_COUNT / 2, (pair) => adjusted[10 * pair] + adjusted[10 * pair + 5]);
  expectClose(
    sums,
    sums.map(() => sums[0]),
    1e-5,
  );
});
