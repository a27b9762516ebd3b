import { expect, test } from "vitest";
import { RAS } from "../../test/support/nifti.ts";
import { expectClose, reference } from "../../test/support/reference.ts";
import { affineFrom, compose } from "./affine.ts";
import { millimetresOf, reorientation, withVoxelSize } from "./grid.ts";
import { interpolate, resample } from "./resample.ts";

const { cases, tolerance } = reference("volume");
const resampling = cases.filter(({ parameters }) => parameters.type === "resample");
const grid = { shape: [5, 4, 3], affine: RAS };

/** A function of position that trilinear interpolation reproduces exactly. */
function rampOn(target) {
  const at = ([x, y, z]) => x + 100 * y + 7 * z;
  const length = target.shape.reduce((a, b) => a * b);
  return Float32Array.from({ length }, (_, voxel) => at(millimetresOf(target, voxel)));
}

test.each(resampling)("$name meets nilearn", ({ inputs, parameters, expected }) => {
  const source = { grid: inputs, data: Float64Array.from(inputs.data) };
  const target = { shape: parameters.targetShape, affine: parameters.targetAffine };
  const values = new Float64Array(expected.inside.length);
  for (const interpolation of ["trilinear", "nearest"]) {
    interpolate(source, target, interpolation, 0, values);
    expectClose(values, expected[interpolation], tolerance.value, interpolation);
    const single = resample({ grid: inputs, data: Float32Array.from(inputs.data) }, target, interpolation, Number.NaN);
    expect(Array.from(single.data, (value) => (Number.isNaN(value) ? 0 : 1))).toEqual(expected.inside);
  }
});

test("in all 48 axis orders and directions, each value stays at its place in the head", () => {
  for (const order of ["012", "021", "102", "120", "201", "210"].map((digits) => [...digits].map(Number))) {
    for (let flips = 0; flips < 8; flips++) {
      const flipped = (axis) => (flips >> axis) & 1;
      const turn = affineFrom((row, column) =>
        column === 3 ? flipped(row) * (grid.shape[row] - 1) : (order[column] === row) * (1 - 2 * flipped(row)),
      );
      const turned = { shape: order.map((axis) => grid.shape[axis]), affine: compose(RAS, turn) };
      expect(reorientation(grid, turned)).toBeDefined();
      expect(resample({ grid, data: rampOn(grid) }, turned, "trilinear").data).toEqual(rampOn(turned));
    }
  }
});

test("a finer grid keeps the edges, and NaN reaches only the voxels that lean on it", () => {
  const fine = withVoxelSize(grid, 1);
  expect(fine.shape).toEqual([9, 10, 9]);
  const data = rampOn(grid);
  expectClose(resample({ grid, data }, fine, "trilinear", Number.NaN).data, rampOn(fine), 1e-6);
  data[0] = Number.NaN;
  expect(resample({ grid, data }, fine, "trilinear").data.filter(Number.isNaN)).toHaveLength(2 * 3 * 4);
});
