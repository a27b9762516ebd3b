import { expect, test } from "vitest";
import { reference } from "../../test/support/reference.ts";
import { stream } from "../numeric/random.ts";
import { where } from "../numeric/vector.ts";
import { findClusters } from "./clusters.ts";

/** For each listed voxel, its cluster, counted from 0. */
function labelsOf(shape, voxels, connectivity, values = Array.from(voxels, () => 1)) {
  const labels = [];
  for (const [label, { members }] of findClusters(shape, voxels, values, connectivity).entries())
    for (const member of members) labels[member] = label;
  return labels;
}

const cases = reference("volume").cases.filter(({ parameters }) => parameters.type === "components");

test.each([6, 18, 26])("components under %i-connectivity are labelled as SciPy labels them", (connectivity) => {
  expect(cases).toHaveLength(2);
  for (const { inputs, expected } of cases) {
    const voxels = where(inputs.data.length, (voxel) => inputs.data[voxel] > 0);
    const labels = labelsOf(inputs.shape, voxels, connectivity);
    expect(new Set(labels).size).toBe(expected[`count${connectivity}`]);
    expect(Array.from(labels, (label) => label + 1)).toEqual(expected[`labels${connectivity}`].filter(Boolean));
  }
});

test.each([
  [6, 1],
  [18, 2],
  [26, 3],
])("%i-connectivity agrees with a flood fill, on thin grids too", (connectivity, axes) => {
  const random = stream(1, "grids");
  for (let trial = 0; trial < 200; trial++) {
    const shape = [0, 1, 2].map(() => 1 + random.below(5));
    const voxels = where(shape[0] * shape[1] * shape[2], () => random.uniform() < 0.4);
    const signs = Array.from(voxels, () => (random.uniform() < 0.7 ? 1 : -1));
    const points = Array.from(voxels, (v) => [
      v % shape[0],
      Math.floor(v / shape[0]) % shape[1],
      Math.floor(v / shape[0] / shape[1]),
    ]);
    const expected = signs.map(() => -1);
    const fill = (i, label) => {
      expected[i] = label;
      for (const [j, point] of points.entries()) {
        const steps = point.map((value, axis) => Math.abs(value - points[i][axis]));
        const touches = Math.max(...steps) === 1 && steps[0] + steps[1] + steps[2] <= axes;
        if (touches && expected[j] < 0 && signs[j] === signs[i]) fill(j, label);
      }
    };
    for (let i = 0, count = 0; i < voxels.length; i++) if (expected[i] < 0) fill(i, count++);
    expect(labelsOf(shape, voxels, connectivity, signs)).toEqual(expected);
  }
});

test("clusters keep each sign apart, know their peak and drop what is too small", () => {
  expect(findClusters([9, 1, 1], [0, 1, 2, 3, 4, 7], [1, 3, 2, -5, -4, 9], 6, 2)).toEqual([
    { members: [0, 1, 2], peak: 1 },
    { members: [3, 4], peak: 3 },
  ]);
});
