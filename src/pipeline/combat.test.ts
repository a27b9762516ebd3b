import { expect, test } from "vitest";
import { expectClose, reference } from "../../test/support/reference.ts";
import { featuresInMemory } from "../numeric/features.ts";
import { matrixFrom, rowOf } from "../numeric/matrix.ts";
import { indices, mean, where } from "../numeric/vector.ts";
import { adaptCombat, applyCombat, fitCombat } from "./combat.ts";

const { cases, tolerance } = reference("combat");
const { X, batch, covariates } = cases[1].inputs;

function dataOf(x, sites, kept = x.map(() => []), rows = indices(x.length)) {
  const features = featuresInMemory(
    x.map((row) => Float32Array.from(row)),
    x[0].length,
  );
  return { features, rows, site: Int32Array.from(sites), covariates: matrixFrom(kept) };
}

function harmonise(data, parameters = fitCombat(data)) {
  return Array.from(data.site, (site, i) => {
    const values = data.features.row(i).slice();
    applyCombat(parameters, site, rowOf(data.covariates, i), 0, values.subarray(0, 1));
    applyCombat(parameters, site, rowOf(data.covariates, i), 1, values.subarray(1));
    return [...values];
  });
}

test.each(cases)("it agrees with sva: $name", ({ inputs, expected }) => {
  expectClose(harmonise(dataOf(inputs.X, inputs.batch, inputs.covariates)), expected.adjusted, tolerance.value);
});

test("constant columns, however many, stay as they are and change no other", () => {
  const padding = Array(16350).fill(0.1);
  const result = harmonise(
    dataOf(
      X.map((row) => [...padding, ...row]),
      batch,
      covariates,
    ),
  );
  expectClose(
    result.map((row) => row.slice(padding.length)),
    cases[1].expected.adjusted,
    tolerance.value,
  );
  expectClose(
    result.map((row) => row[0]),
    X.map(() => 0.1),
    1e-7,
  );
});

test("each column may have its own units", () => {
  const scaled = (rows) => rows.map((row) => row.map((value, j) => value * 2 ** (j - 40)));
  expect(harmonise(dataOf(scaled(X), batch, covariates))).toEqual(scaled(harmonise(dataOf(X, batch, covariates))));
});

test("covariates that are constant, repeated or collinear with the site change nothing", () => {
  const more = covariates.map((row, i) => [0.1 * batch[i], 0.3, ...row, 3 * row[1] + batch[i]]);
  expectClose(harmonise(dataOf(X, batch, more)), cases[1].expected.adjusted, tolerance.value);
});

test("a single feature gets each site's own mean and variance", () => {
  // The sites' SDs are 1 and 3, the pooled variance is 20 / 6 and the grand mean is 6.
  const result = harmonise(dataOf([[1], [2], [3], [7], [10], [13]], [0, 0, 0, 1, 1, 1]));
  expectClose(
    result,
    [-1, 0, 1, -1, 0, 1].map((z) => 6 + z * Math.sqrt(20 / 6)),
    1e-6,
  );
});

test("a feature that only names the site becomes constant", () => {
  const result = harmonise(
    dataOf(
      X.map((row, i) => [batch[i], ...row]),
      batch,
      covariates,
    ),
  );
  expectClose(
    result.map((row) => row[0]),
    X.map(() => mean(batch)),
    1e-6,
  );
});

test("a site with one training row, or none, is left as it is", () => {
  const data = dataOf(X, batch.with(0, 7).with(1, 8), covariates, indices(X.length).slice(1));
  expectClose(harmonise(data).slice(0, 2), X.slice(0, 2), 1e-7);
  expectClose(
    harmonise(
      dataOf(
        X,
        X.map((_, i) => i),
        covariates,
      ),
    ),
    X,
    1e-7,
  );
});

test("an unseen copy of a site is adapted as that site was fitted, and the rest stays", () => {
  const data = dataOf(X, batch, covariates);
  const renamed = { ...data, site: data.site.map((site) => (site === 1 ? 9 : site)) };
  const adapted = adaptCombat(fitCombat(data), {
    ...renamed,
    rows: where(X.length, (i) => i % 2 === 0 || batch[i] === 1),
  });
  expectClose(harmonise(renamed, structuredClone(adapted)), cases[1].expected.adjusted, tolerance.value);
});
