import { expect, test } from "vitest";
import { expectClose } from "../../../test/support/reference.ts";
import { cholesky } from "../../numeric/cholesky.ts";
import { diagonal, identity, matrixFrom, transpose } from "../../numeric/matrix.ts";
import { sum } from "../../numeric/vector.ts";
import {
  computeAutocorrelations,
  computeLogDeterminant,
  createAngleTransform,
  createWhiteningFilter,
} from "./process.ts";
import { whitenColumns } from "./series.ts";

const partials = Float64Array.of(0.6, -0.3, 0.2);

test("the autocorrelations of AR(2) follow the Yule–Walker equations", () => {
  // The coefficients 0.5 and 0.25 have the partial autocorrelations 0.5 / (1 − 0.25) and 0.25.
  expectClose(computeAutocorrelations(Float64Array.of(2 / 3, 0.25), 4), [1, 2 / 3, 7 / 12, 11 / 24], 1e-12);
});

test("the angles of a process are the arcsines of its partial autocorrelations, and 0 beyond its order", () => {
  const angles = new Float64Array(5);
  createAngleTransform(5)(
    computeAutocorrelations(partials, 6).map((value) => 7 * value),
    angles,
  );
  expectClose(angles.map(Math.sin), [...partials, 0, 0], 1e-12);
});

test("the filter whitens every scan exactly, and gives the log determinant", () => {
  const values = computeAutocorrelations(partials, 11);
  const correlations = matrixFrom(Array.from(values, (_, i) => values.map((_, j) => values[Math.abs(i - j)])));
  const filter = createWhiteningFilter(partials);
  expectClose(whitenColumns(transpose(whitenColumns(correlations, filter)), filter).data, identity(11).data, 1e-12);
  const expected = 2 * sum(diagonal(cholesky(correlations).upper).map(Math.log));
  expect(computeLogDeterminant(filter, 11)).toBeCloseTo(expected, 10);
});
