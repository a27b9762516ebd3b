import { expect, test } from "vitest";
import { box, smoothNoise } from "../../../test/support/voxel-studies.ts";
import { voxelPosition } from "../../image/grid.ts";
import { featuresInMemory, wholeRow } from "../../numeric/features.ts";
import { stream } from "../../numeric/random.ts";
import { indices, mean, pick, where } from "../../numeric/vector.ts";
import { spaceOfSource } from "../space.ts";
import { clusters } from "./clusters.ts";
import { conditionsOf } from "./clusters-conditions.ts";
import { interactionEffect } from "./clusters-effects.ts";

const mask = box(14);
const VOXELS = mask.voxels.length;
const cube = (...corner) => [
  ...where(VOXELS, (voxel) =>
    voxelPosition(mask.grid, voxel).every((at, axis) => at >= corner[axis] && at < corner[axis] + 4),
  ),
];
const [A, B, C] = [cube(0, 0, 0), cube(4, 0, 0), cube(9, 9, 9)];
const inSecond = (columns) => columns.map((column) => VOXELS + column);

/** `effects(label)` lists what is added: [columns, amount]. */
function study(conditions, effects, random = stream(1, "clusters")) {
  return Array.from({ length: 30 }, (_, i) => {
    const image = new Float32Array(conditions * VOXELS);
    for (let k = 0; k < conditions; k++) image.set(smoothNoise(mask, 4, random), k * VOXELS);
    for (const [columns, amount] of effects(i % 2)) for (const column of columns) image[column] += amount;
    return image;
  });
}

function lessonOf(images, rows = indices(images.length), parts = Array(images[0].length / VOXELS).fill(mask)) {
  const features = featuresInMemory(images, images[0].length);
  const labels = Float64Array.from(rows, (row) => row % 2);
  return {
    space: spaceOfSource({ name: "grey", features }),
    rows,
    labels,
    classes: 2,
    layout: { kind: "image", parts },
    original: features,
  };
}

const select = (settings, lesson) => clusters.stage(settings, lesson.space.width).select(lesson, [0])[0];
const groupsOf = (settings, lesson) =>
  select(settings, lesson)
    .recipe()
    .step.groups.map((group) => [...group]);
/** Noise may add a few voxels at the edge of a planted cube. */
const matches = (groups, planted) =>
  expect(
    groups.map((group) =>
      planted.findIndex((own) => own.every((column) => group.includes(column)) && group.length < own.length + 8),
    ),
  ).toEqual([...planted.keys()]);

test("touching effects of opposite sign are two clusters, the strongest first, and each feature is a cluster's mean", () => {
  const images = study(1, (label) => [
    [A, 4 * label],
    [B, -9 * label],
  ]);
  const groups = groupsOf({}, lessonOf(images));
  matches(groups, [B, A]);
  matches(groupsOf({ keep: 1 }, lessonOf(images)), [B]);
  expect(wholeRow(select({}, lessonOf(images)).features(), 3)[1]).toBeCloseTo(mean(pick(images[3], groups[1])), 4);
  expect([...select({ summary: "voxels" }, lessonOf(images)).recipe().step.columns]).toEqual(
    groups.flat().sort((a, b) => a - b),
  );
});

test("main effects are kept for each image unless they interact, and an interaction is read in every condition", () => {
  const images = study(2, (label) => [
    [A, 5],
    [inSecond(A), -5],
    [C, 5 + 6 * label],
    [inSecond(C), 5],
  ]);
  matches(groupsOf({ effect: "main", keep: 5 }, lessonOf(images)), [A, inSecond(A)]);
  matches(groupsOf({ effect: "interaction" }, lessonOf(images)), [C, inSecond(C)]);
});

test("the interaction of three conditions is that of a mixed ANOVA, at the voxels that all of them have", () => {
  const random = stream(1, "anova");
  const parts = [
    [0, 1, 2],
    [1, 2],
    [1, 3],
  ].map((voxels) => ({ grid: mask.grid, voxels: Int32Array.from(voxels) }));
  const images = Array.from({ length: 9 }, () => new Float32Array(7).map(() => random.normal()));
  const lesson = lessonOf(images, undefined, parts);
  const { strengths, df } = interactionEffect(lesson, lesson.original, conditionsOf(parts));
  const cells = images.map((image) => [1, 3, 5].map((column) => image[column] - mean(pick(image, [1, 3, 5]))));
  const meanOf = (k, test) => mean(cells.filter((_, i) => test(i)).map((cell) => cell[k]));
  const squaresAbout = (centre) =>
    cells.flatMap((cell, i) => cell.map((value, k) => (value - centre(i, k)) ** 2)).reduce((a, b) => a + b);
  const error = squaresAbout((i, k) => meanOf(k, (other) => other % 2 === i % 2));
  expect(df).toEqual([2, 14]);
  expect(strengths).toHaveLength(1);
  expect(strengths[0]).toBeCloseTo(1 - error / squaresAbout((_, k) => meanOf(k, () => true)), 5);
});

test.each(["target", "main", "interaction"])("the %s clusters do not depend on held-out rows", (effect) => {
  const images = study(2, (label) => [
    [A, 1],
    [C, label],
  ]);
  const training = indices(30).slice(4);
  const changed = images.map((image, row) =>
    row < 4 ? image.map((value, column) => 3 * value + (column % 5)) : image,
  );
  const settings = { effect, p: 0.01 };
  expect(groupsOf(settings, lessonOf(changed, training))).toEqual(groupsOf(settings, lessonOf(images, training)));
});

test("where nothing survives, the cluster of the strongest peak stands in", () => {
  const lesson = lessonOf(
    study(1, (label) => [
      [A, 9 * label],
      [C, 4 * label],
    ]),
  );
  matches(groupsOf({ extent: 1000 }, lesson), [A]);
  const [[voxel, ...others]] = groupsOf({ p: 1e-40 }, lesson);
  expect([A.includes(voxel), others]).toEqual([true, []]);
});

test("the corrected extent lets a cluster of noise survive in about one data set in twenty, or fewer", () => {
  const random = stream(1, "extent");
  const fields = Array.from({ length: 120 }, () => smoothNoise(mask, 4, random));
  // Beside a planted cluster, any other that is kept has survived.
  const survivors = (extent) =>
    Array.from({ length: 100 }, () => {
      const images = random
        .shuffle(fields)
        .slice(0, 30)
        .map((field) => field.slice());
      for (const [row, image] of images.entries()) for (const column of A) image[column] += 9 * (row % 2);
      return groupsOf({ p: 0.005, extent }, lessonOf(images)).length > 1;
    }).filter(Boolean).length;
  expect(survivors("corrected")).toBeLessThanOrEqual(10);
  expect(survivors(2)).toBeGreaterThan(50);
});
