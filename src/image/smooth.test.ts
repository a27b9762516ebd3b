import { expect, test } from "vitest";
import { expectClose, reference } from "../../test/support/reference.ts";
import { stream } from "../numeric/random.ts";
import { createSmoother, smooth } from "./smooth.ts";

const { cases, tolerance } = reference("volume");
const smoothing = cases.filter(({ parameters }) => parameters.type === "smooth");
const cubic = (shape) => ({
  shape,
  affine: [0, 1, 2, 3].map((row) => [0, 1, 2, 3].map((column) => +(row === column))),
});

test.each(smoothing)(
  "$name meets nilearn in float64, and to rounding in float32",
  ({ inputs, parameters, expected }) => {
    const values = Float64Array.from(inputs.data);
    createSmoother(inputs, parameters.fwhmMm)(values);
    expectClose(values, expected.reflect, tolerance.value);
    const single = smooth({ grid: inputs, data: Float32Array.from(inputs.data) }, parameters.fwhmMm);
    expectClose(single.data, expected.reflect, 4 * 2 ** -23);
  },
);

test("mirrored edges keep the total, however small the grid and however wide the kernel", () => {
  const random = stream(1);
  for (let round = 0; round < 60; round++) {
    const shape = [1 + random.below(20), 1 + random.below(6), 1 + random.below(6)];
    const values = Float64Array.from({ length: shape[0] * shape[1] * shape[2] }, random.normal);
    const total = values.reduce((a, b) => a + b);
    createSmoother(cubic(shape), 12 * random.uniform())(values);
    expect(values.reduce((a, b) => a + b)).toBeCloseTo(total, 10);
  }
});

test("a point spreads to half its height at half the FWHM", () => {
  const data = new Float32Array(31 ** 3);
  const centre = (data.length - 1) / 2;
  data[centre] = 1;
  const spread = smooth({ grid: cubic([31, 31, 31]), data }, 6).data;
  for (const step of [1, 31, 31 * 31]) expect(spread[centre + 3 * step] / spread[centre]).toBeCloseTo(0.5, 6);
});

test.each([Number.NaN, Number.POSITIVE_INFINITY])("%s neither spreads nor pulls its neighbours down", (gap) => {
  for (const at of [0, 100, 7 * 7 * 7 - 1]) {
    const data = new Float32Array(7 * 7 * 7).fill(5);
    data[at] = gap;
    const smoothed = Array.from(smooth({ grid: cubic([7, 7, 7]), data }, 3).data);
    expect(smoothed.splice(at, 1)).toEqual([Number.NaN]);
    expectClose(smoothed, Array(smoothed.length).fill(5), 1e-6);
  }
});

test("a kernel wider than 100 voxels is refused before anything is allocated", () => {
  expect(() => createSmoother(cubic([2, 2, 2]), 1e9)).toThrow(/over 100 voxels/);
});
