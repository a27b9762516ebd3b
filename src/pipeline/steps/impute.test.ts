import { expect, test } from "vitest";
import { categorical, noise, numeric, range, sourceOf } from "../../../test/support/plan.ts";
import { wholeRow } from "../../numeric/features.ts";
import { indices } from "../../numeric/vector.ts";
import { spaceOfSource } from "../space.ts";
import { prepare } from "./prepare.ts";

const ROW_COUNT = 200;
const columns = {
  age: numeric("age", noise(1, ROW_COUNT, 1).flat()),
  site: categorical(
    "site",
    range(ROW_COUNT, (i) => i % 2),
  ),
};

test.each([{ confounds: ["age", "site"] }, { confounds: ["age"], harmonise: { by: "site" } }])(
  "under %j an imputed cell holds no effect of the confounds, in training rows and held-out ones",
  (settings) => {
    const isMissing = (row) => row % 3 === 0 && columns.age.values[row] > 0;
    const matrix = noise(2, ROW_COUNT, 20, (row, j) =>
      j === 0 && isMissing(row) ? Number.NaN : 3 * columns.age.values[row] + 4 * columns.site.values[row],
    );
    const source = sourceOf("x", matrix, { ...settings, confound_model: "spline" });
    const features = prepare(
      spaceOfSource(source, (name) => columns[name]),
      indices(150),
      source.settings,
      true,
    ).features();
    const residuals = range(ROW_COUNT, (row) => wholeRow(features, row)[0]).filter((_, row) => isMissing(row));
    // The noise has SD 1. Imputing the mean would leave these cells up to 7 apart.
    expect(Math.max(...residuals) - Math.min(...residuals)).toBeLessThan(0.25);
  },
);
