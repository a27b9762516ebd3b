import { expect, test } from "vitest";
import { expectClose } from "../../test/support/reference.ts";
import { cholesky, inverse, solve } from "./cholesky.ts";
import { addToDiagonal, columnOf, identity, times, zeros } from "./matrix.ts";
import { crossProduct, multiply } from "./product.ts";
import { stream } from "./random.ts";
import { dot } from "./vector.ts";

const noise = (rows, columns) => {
  const random = stream(rows, columns);
  return { rows, columns, data: zeros(rows, columns).data.map(() => random.normal()) };
};

test.each([1, 3, 4, 31, 64, 150])("the product, solution and inverse hold their definitions at size %i", (n) => {
  const x = noise(n + 70, n);
  const a = addToDiagonal(crossProduct(x), 1);
  const definition = Array.from({ length: n * n }, (_, k) => dot(columnOf(x, Math.floor(k / n)), columnOf(x, k % n)));
  expectClose(crossProduct(x).data, definition, 1e-12);
  const b = noise(1, n).data;
  expectClose(times(a, solve(cholesky(a), b)), b, 1e-11);
  expectClose(multiply(a, inverse(cholesky(a))).data, identity(n).data, 1e-11);
});

test("a matrix that is not positive definite is refused", () => {
  expect(() => cholesky(addToDiagonal(zeros(5, 5), -1))).toThrow("not positive definite");
});
