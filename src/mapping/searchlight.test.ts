import { expect, test } from "vitest";
import { categorical, heldOutOfPlan, noise, planOf, range, sourceOf } from "../../test/support/plan.ts";
import { millimetresOf } from "../image/grid.ts";
import { leadingScore } from "../inference/cross-validate.ts";
import { searchlightScorer, sphereFinder } from "./searchlight.ts";

const grid = {
  shape: [6, 5, 4],
  affine: [
    [0, -2, 0, 9],
    [3, 0, 0.5, 0],
    [0, 0, 4, 0],
    [0, 0, 0, 1],
  ],
};
const voxels = Int32Array.from(range(120).filter((voxel) => voxel % 7));
const layout = { kind: "image", parts: [{ grid, voxels }] };

const near = (centre, radius) =>
  range(voxels.length).filter((j) => {
    const [a, b] = [j, centre].map((column) => millimetresOf(grid, voxels[column]));
    return Math.hypot(...a.map((value, axis) => value - b[axis])) <= radius;
  });

test("a sphere holds the masked voxels within its radius in mm, on an oblique grid and at its edges", () => {
  const around = sphereFinder(layout, 6);
  for (const centre of range(voxels.length)) expect([...around(centre)]).toEqual(near(centre, 6));
});

test("a voxel's score is that of an ordinary analysis of its sphere", () => {
  const target = categorical(
    "y",
    range(20, (i) => i % 2),
  );
  const x = noise(1, 20, voxels.length, (i, j) => (j === 50 ? 3 * (i % 2) : 0));
  const settings = { scale: "z-score", model: { type: "svm" } };
  const scores = searchlightScorer(planOf(target, [{ ...sourceOf("x", x, settings), layout }]), 0, 4)(0, 78);
  for (const centre of [0, 50, 77]) {
    const sphere = x.map((row) => near(centre, 4).map((j) => row[j]));
    expect(scores[centre]).toBeCloseTo(
      leadingScore(heldOutOfPlan(planOf(target, [sourceOf("x", sphere, settings)]))[0]),
      6,
    );
  }
  expect(scores[50]).toBeGreaterThan(0.75);
});
