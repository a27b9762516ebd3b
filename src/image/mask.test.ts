import { expect, test } from "vitest";
import { RAS } from "../../test/support/nifti.ts";
import { stream } from "../numeric/random.ts";
import { applyMask, createMasker, maskWhere, unmask } from "./mask.ts";

const grid = { shape: [20, 10, 5], affine: RAS };
const ramp = Float32Array.from({ length: 1000 }, (_, voxel) => voxel);

test.each([0, 0.1, 0.93, 1])("a mask of density %s gives the same values by runs and one by one", (density) => {
  const random = stream(1);
  const mask = maskWhere(grid, () => random.uniform() < density);
  expect(Array.from(applyMask(mask, ramp))).toEqual(Array.from(mask.voxels));
  expect(Array.from(createMasker(mask.voxels)(ramp))).toEqual(Array.from(mask.voxels));
});

test("unmasking puts values back, and fills the outside", () => {
  const { data } = unmask({ grid, voxels: Int32Array.of(1, 3) }, [7, 8], -1);
  expect(Array.from(data.subarray(0, 5))).toEqual([-1, 7, -1, 8, -1]);
});
