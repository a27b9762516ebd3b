import { expect, test } from "vitest";
import { noise, range } from "../../test/support/plan.ts";
import { expectClose } from "../../test/support/reference.ts";
import { centreGram } from "./centre.ts";
import { featuresInMemory } from "./features.ts";
import { addGram, byRows, gramBands, gramOf } from "./gram.ts";
import { zeros } from "./matrix.ts";
import { dot, indices, mean } from "./vector.ts";

const inMemory = (x) =>
  featuresInMemory(
    x.map((row) => Float32Array.from(row)),
    x[0].length,
  );

function exactGram(features, rows) {
  const x = Array.from(rows, (i) => [...features.row(i)]);
  const means = x[0].map((_, j) => mean(x.map((row) => row[j])));
  const centred = x.map((row) => row.map((value, j) => value - means[j]));
  return centred.flatMap((a) => centred.map((b) => dot(a, b) / features.columns));
}

const perColumn = (features, rows) =>
  centreGram(gramOf(features), rows).gram.data.map((value) => value / features.columns);

test.each([
  [2, 1],
  [5, 3],
  [7, 1024],
  [70, 2051],
])("the centred Gram matrix of %i × %i is exact to 1e-6, whatever the mean", (rows, columns) => {
  const features = inMemory(noise(rows, rows, columns, () => 5000));
  expectClose(perColumn(features, indices(rows)), exactGram(features, indices(rows)), 1e-6);
});

test.each([
  ["noise", () => 1],
  ["a few columns that dwarf the rest", (_, j) => (j % 5000 === 0 ? 300 : 1)],
  ["rows of very different size", (i) => 10 ** (i % 3)],
  ["mostly zeros", (i, j) => Number((i + j) % 97 === 0)],
  ["tiny units", () => 1e-20],
])("over many columns, fixed point is within 2e-5 of the mean diagonal: %s", (_, size) => {
  const features = inMemory(noise(1, 7, 40_003).map((row, i) => row.map((value, j) => value * size(i, j))));
  const exact = exactGram(features, indices(7));
  const relative = (values) => Array.from(values, (value) => value / mean(range(7, (i) => exact[8 * i])));
  expectClose(relative(perColumn(features, indices(7))), relative(exact), 2e-5);
});

test("fixed point cannot overflow, even where every product has one sign", () => {
  const features = inMemory(range(5, (i) => range(40_000, () => i * i)));
  expectClose(perColumn(features, indices(5)), exactGram(features, indices(5)), 1e-3);
});

test("a first row that is far off costs the others no precision", () => {
  const features = inMemory(noise(1, 9, 500, (i) => (i === 0 ? 1e6 : 0)));
  const others = indices(9).slice(1);
  expectClose(perColumn(features, others), exactGram(features, others), 1e-6);
});

test("bands give the same bits, however many there are", () => {
  const features = inMemory(noise(2, 141, 1500));
  for (const count of range(5, (k) => k + 1)) {
    const gram = zeros(141, 141);
    for (const [first, last] of gramBands(141, count)) addGram(gram, byRows(features), first, last);
    expect(gram.data).toEqual(gramOf(features).data);
  }
});

test("columns that are 10,000 times larger do not round their neighbours away", () => {
  const isLarge = (column) => column % 2048 === 5;
  // Rows 4 and 5 agree in the large columns, so their distance comes from the others alone.
  const rows = noise(1, 6, 8192, () => 0).map((row, i) =>
    row.map((value, j) => (isLarge(j) ? 1e4 * Math.sin(Math.min(i, 4) + j) : value)),
  );
  const features = inMemory(rows);
  const { data } = gramOf(features);
  const difference = features.row(4).map((value, j) => value - features.row(5)[j]);
  const squaredDistance = data[4 * 6 + 4] + data[5 * 6 + 5] - 2 * data[4 * 6 + 5];
  expect(Math.abs(squaredDistance / dot(difference, difference) - 1)).toBeLessThan(1e-6);
});
