import { expect, test } from "vitest";
import { box } from "../../test/support/voxel-studies.ts";
import { millimetresOf } from "../image/grid.ts";
import { maskWhere } from "../image/mask.ts";
import { describeMap } from "./describe-map.ts";
import { overlapMap } from "./overlap.ts";

const gridOf = (size, direction, count = 30 / size + 1) => ({
  shape: [count, count, count],
  affine: [
    [direction * size, 0, 0, -15 * direction],
    [0, size, 0, -15],
    [0, 0, size, -15],
    [0, 0, 0, 1],
  ],
});
const volumeOf = (grid, valueAt) => ({
  grid,
  data: Float32Array.from({ length: grid.shape[0] ** 3 }, (_, voxel) => valueAt(millimetresOf(grid, voxel))),
});
const cube = (centre, reach, height) => (point) => {
  const distance = Math.max(...point.map((value, axis) => Math.abs(value - centre[axis])));
  return distance === 0 ? height : distance <= reach ? height / 2 : 0;
};
const planted = (point) =>
  cube([-9, 3, 6], 3, 10)(point) + cube([0, 3, 6], 3, -8)(point) + cube([12, -12, 0], 0, 9)(point);
const names = { name: "grey_weight", model: "grey", kind: "weight" };
const atlas = {
  volume: volumeOf(gridOf(1, 1), ([x]) => (x < -4 ? 1 : x > 4 ? 2 : 0)),
  names: new Map([[1, "Left"]]),
};

test.each([
  ["RAS", 1],
  ["LAS", -1],
])("a peak on the left is tabulated as left from %s, apart from a touching negative cluster", (_, direction) => {
  const map = describeMap({ ...names, volume: volumeOf(gridOf(3, direction), planted) }, atlas);
  expect(map.threshold).toBe(3);
  expect(map.clusters).toEqual([
    { voxels: 27, volume_mm3: 729, peak: 10, peak_mm: [-9, 3, 6], hemisphere: "left", region: "Left" },
    { voxels: 27, volume_mm3: 729, peak: -8, peak_mm: [0, 3, 6], hemisphere: "midline" },
  ]);
});

test("a region's share is its mean absolute value inside the mask, over the sum of such means", () => {
  const grid = gridOf(3, -1);
  const volume = volumeOf(grid, ([x]) => (x < 0 ? -3 : x < 10 ? 1 : 0));
  const mask = maskWhere(grid, (voxel) => volume.data[voxel] !== 0);
  expect(describeMap({ ...names, volume, mask }, atlas).regions).toEqual([
    { region: "Left", voxels: 4 * 121, share: 0.75 },
    { region: "region 2", voxels: 2 * 121, share: 0.25 },
  ]);
});

test("an empty map has no clusters, and a value at the threshold counts", () => {
  expect(describeMap({ ...names, volume: volumeOf(gridOf(3, 1), () => 0) }).clusters).toEqual([]);
  expect(describeMap({ ...names, volume: volumeOf(gridOf(3, 1), () => 0.7), threshold: 0.7 }).clusters).toHaveLength(1);
});

test("the overlap map keeps what most people share, whichever way their images are stored", () => {
  const shared = cube([-6, 0, 0], 6, 1);
  const people = [1, -1, -1, 1].map((direction, person) =>
    volumeOf(gridOf(3, direction), (point) => (person < 3 ? shared(point) : cube([9, 0, 0], 6, 1)(point))),
  );
  const { volume, clusters } = overlapMap(people, names);
  expect(Math.max(...volume.data)).toBeCloseTo(0.75, 4);
  expect(clusters.map(({ hemisphere }) => hemisphere)).toEqual(["left"]);
});

test("the peak of a plateau is at its centre", () => {
  const volume = volumeOf(gridOf(3, -1), (point) => Math.sign(cube([3, -6, 0], 6, 1)(point)));
  expect(describeMap({ ...names, volume }).clusters[0].peak_mm).toEqual([3, -6, 0]);
});

test("a searchlight's spheres of negative R² form no cluster", () => {
  const volume = { grid: box(4).grid, data: new Float32Array(64).fill(-0.6).fill(0.2, 0, 8) };
  const { clusters } = describeMap({ name: "m", model: "m", kind: "searchlight", volume, threshold: 0.1 });
  expect(clusters.map(({ voxels, peak }) => [voxels, peak])).toEqual([[8, Math.fround(0.2)]]);
});
