import { expect, test } from "vitest";
import { RAS } from "../../test/support/nifti.ts";
import { describeGrid, reorientation, sameGrid } from "./grid.ts";

const grid = { shape: [91, 109, 91], affine: RAS };
const withFirstRow = (row) => ({ ...grid, affine: [row, ...RAS.slice(1)] });

test("grids are compared at their corners, so rounding passes and a small error in the step does not", () => {
  expect(sameGrid(grid, withFirstRow([2.00001, 1e-6, 0, -10.004]))).toBe(true);
  expect(sameGrid(grid, withFirstRow([2.004, 0, 0, -10]))).toBe(false);
  expect(sameGrid(grid, { ...grid, shape: [91, 109, 90] })).toBe(false);
});

test("a shifted, mirrored or coarser grid is no reorientation", () => {
  expect(reorientation(grid, withFirstRow([-2, 0, 0, 170]))).toEqual({ start: 90, steps: [-1, 91, 91 * 109] });
  expect(reorientation(grid, withFirstRow([2, 0, 0, -8]))).toBeUndefined();
  expect(reorientation(grid, withFirstRow([-2, 0, 0, 10]))).toBeUndefined();
  expect(reorientation(grid, withFirstRow([4, 0, 0, -10]))).toBeUndefined();
});

test("a description has the size, the voxels, the directions and the origin", () => {
  expect(describeGrid(withFirstRow([-2, 0, 0, 90]))).toBe(
    "91 × 109 × 91 voxels of 2 × 3 × 4 mm, LAS, the first at (90, -20, -30) mm",
  );
  expect(describeGrid(withFirstRow([2, 3, 0, 0]))).toContain("tilted 45.00°");
});
