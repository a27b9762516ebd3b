import { gaussian } from "./gaussian.wasm.ts";
import type { Matrix } from "./matrix.ts";
import { copyIn, copyOut, reserve, withScratch } from "./scratch.ts";

/** exp(−γ |x − z|²), from the product of each x with each z, and of each with itself. */
export function gaussianKernel(products: Matrix, xOwn: Float64Array, zOwn: Float64Array, gamma: number): Matrix {
  const { rows, columns, data } = products;
  return withScratch(() => {
    const out = reserve(8 * (data.length + 1));
    gaussian(out, copyIn(data), rows, columns, copyIn(xOwn), copyIn(zOwn), gamma);
    return { rows, columns, data: copyOut(out, data.length) };
  });
}
