import { expect, test } from "vitest";
import { expectClose } from "../../test/support/reference.ts";
import { symmetricEigen } from "./eigen.ts";
import { identity, rowOf, times, zeros } from "./matrix.ts";
import { crossProduct } from "./product.ts";
import { stream } from "./random.ts";

test.each([
  [1, 1],
  [5, 2],
  [40, 17],
  [3, 30],
])("the cross-product of a random %i × %i matrix has orthonormal eigenvectors, whatever its rank", (rows, n) => {
  const random = stream(1, rows, n);
  const matrix = crossProduct({ rows, columns: n, data: new Float64Array(rows * n).map(random.normal) });
  const { values, vectors } = symmetricEigen(matrix);
  expectClose(crossProduct(vectors).data, identity(n).data, 1e-13);
  for (const [i, value] of values.entries()) {
    const vector = rowOf(vectors, i);
    expectClose(
      times(matrix, vector),
      vector.map((x) => x * value),
      1e-12,
    );
  }
  expect(values.filter((value) => value > 1e-10).length).toBe(Math.min(rows, n));
});

test("a path of n points has the eigenvalues 2 cos(kπ / (n + 1))", () => {
  const path = zeros(12, 12);
  for (let i = 0; i < 11; i++) path.data[13 * i + 1] = path.data[13 * i + 12] = 1;
  const expected = Array.from({ length: 12 }, (_, k) => 2 * Math.cos(((12 - k) * Math.PI) / 13));
  expectClose(symmetricEigen(path).values.sort(), expected, 1e-14);
});
