import { expect, test } from "vitest";
import { gaussianKernel } from "./gaussian.ts";
import { zeros } from "./matrix.ts";

test("the Gaussian kernel is Math.exp's to 2e-15, from neighbours to points that are out of all reach", () => {
  const [near, far] = [Float64Array.of(0, 0.5, 3), new Float64Array(1001).map((_, j) => (j / 38) ** 2)];
  const { data } = gaussianKernel(zeros(3, 1001), near, far, 1);
  for (const [at, value] of data.entries()) {
    expect(Math.abs(value / Math.exp(-(near[Math.floor(at / 1001)] + far[at % 1001])) - 1)).toBeLessThan(2e-15);
  }
  expect(data[0]).toBe(1);
  const [remote] = gaussianKernel(zeros(1, 1), near.subarray(0, 1), Float64Array.of(1e300), 1).data;
  expect(remote >= 0 && remote < 1e-300).toBe(true);
});
