import { expect, test } from "vitest";
import { findSeries, idsInPaths } from "./images.ts";

const IDS = ["s01", "s02", "s03", "s04"];
const listPaths = (patterns) => patterns.flatMap((pattern) => IDS.map((id) => pattern.replaceAll("{id}", id)));

test.each([
  [
    "CAT12",
    ["mri/mwp1{id}_T1w.nii", "mri/mwp2{id}_T1w.nii", "mri/wm{id}_T1w.nii"],
    ["{id}_T1w.nii.gz", "mri/p0{id}_T1w.nii", "mri/y_{id}_T1w.nii", "mri/rp1{id}_T1w_affine.nii"],
  ],
  ["SPM", ["t1/smwc1{id}.nii", "fa/{id}.nii"], ["t1/{id}.nii", "t1/c1{id}.nii", "t1/m{id}.nii", "t1/iy_{id}.nii"]],
])("of %s's outputs, only the normalised images are sources", (_, expected, intermediate) => {
  const paths = listPaths([...expected, ...intermediate]);
  expect(idsInPaths(paths)).toEqual(IDS);
  expect(findSeries(paths, IDS, "id").map(({ pattern }) => pattern)).toEqual(expected);
});
