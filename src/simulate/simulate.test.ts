import { expect, test } from "vitest";
import { millimetresOf } from "../image/grid.ts";
import { argmax } from "../numeric/vector.ts";
import { brainOf } from "./brain.ts";
import { simulate } from "./simulate.ts";
import { regionAt, SITES } from "./sites.ts";

const filesOf = (scenario, seed = 1) => new Map(Array.from(simulate(scenario, seed), (file) => [file.path, file]));
const distance = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));
const effect = { site: "left amygdala", size: 5, where: { group: ["patient"] } };
const scenario = { groups: ["patient", "control"], perGroup: 2, voxelMm: 6, images: { task: { effects: [effect] } } };

test("every site lies inside the brain, on its own side, in its own region of the atlas", () => {
  const { points } = brainOf(4);
  for (const [i, [name, centre]] of Object.entries(SITES).entries()) {
    expect(Math.min(...points.map((point) => distance(point, centre))), name).toBeLessThan(3.5);
    expect([centre[0] < 0, regionAt(centre)]).toEqual([name.startsWith("left"), i + 1]);
  }
});

test("an effect is added to its group alone, and peaks at its site with its size", () => {
  const [planted, plain] = [filesOf(scenario), filesOf({ ...scenario, images: { task: {} } })];
  const imageOf = (files, id) => files.get(`images/${id}_task.nii.gz`).image;
  const { grid, data } = imageOf(planted, "sub-01");
  const noise = imageOf(plain, "sub-01").data;
  const added = data.map((value, voxel) => value - noise[voxel]);
  expect(distance(millimetresOf(grid, argmax(added)), SITES["left amygdala"])).toBeLessThan(3);
  expect(added[argmax(added)]).toBeCloseTo(5, 0);
  expect(
    Buffer.from(imageOf(planted, "sub-02").data.buffer).equals(Buffer.from(imageOf(plain, "sub-02").data.buffer)),
  ).toBe(true);
});

test("a seed fixes the people; pairs are matched; nothing hidden reaches the table", () => {
  const columns = { score: { mean: 10, sd: 2, where: { group: ["patient"] } } };
  const tableOf = (seed) => filesOf({ groups: scenario.groups, perGroup: 3, columns }, seed).get("participants.tsv");
  const { header, rows } = tableOf(1);
  expect(header).toEqual(["participant_id", "group", "pair", "age", "sex", "score"]);
  expect(rows[1]).toEqual(["sub-02", "control", ...rows[0].slice(2, 5), "n/a"]);
  expect(tableOf(1).rows).toEqual(rows);
  expect(tableOf(2).rows).not.toEqual(rows);
});
