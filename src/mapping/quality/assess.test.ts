import { expect, test } from "vitest";
import { box, column, planOf, smoothNoise } from "../../../test/support/voxel-studies.ts";
import { stream } from "../../numeric/random.ts";
import { assessQuality } from "./assess.ts";

const mask = box(16);
const facts = { grey: { voxelsLost: [{ subject: "p1", voxels: 900 }] } };
const records = Array.from({ length: 40 }, (_, i) => ({ id: `p${i}`, target: i < 20 ? "control" : "patient" }));
const rows = records.map((_, i) => i + 11);
const scans = (fwhmOf) => records.map((_, i) => smoothNoise(mask, fwhmOf(i), stream(1, "scan", i)));

test("a bad scan is flagged within its own group, in memory and from disk alike", () => {
  const images = scans(() => 4).map((scan, i) =>
    scan.map((value, voxel) => value + (i < 20 ? 0 : 50) + (i === 3 && voxel < 1024 ? 50 : 0)),
  );
  const plan = planOf(records, images, [mask]);
  const quality = assessQuality(plan, facts, [], rows);
  const { outliers, voxels_lost } = quality.sources.grey;
  expect(outliers).toMatchObject([{ subject: "p3", row: 14 }]);
  expect(Math.abs(outliers[0].share - 0.25)).toBeLessThan(0.04);
  expect(voxels_lost).toEqual(facts.grey.voxelsLost);
  delete plan.sources[0].features.row;
  expect(assessQuality(plan, facts, [], rows)).toEqual(quality);
});

test("each group's smoothness is that of its noise, whatever anatomy the scans share", () => {
  const images = scans((i) => (i < 20 ? 4 : 6)).map((scan) => scan.map((value, voxel) => value + 30 * Math.sin(voxel)));
  const { groups, p_value } = assessQuality(planOf(records, images, [mask]), facts, [], rows).sources.grey.smoothness;
  for (const [k, truth] of [4, 6].entries()) expect(Math.abs(groups[k].mean / truth - 1)).toBeLessThan(0.07);
  expect(p_value).toBeLessThan(1e-6);
});

test("the demographics count each person once, and skip missing values", () => {
  const twice = (values) => values.flatMap((value) => [value, value]);
  const people = twice([..."aaaabbbb"].map((target, i) => ({ id: `p${i}`, target })));
  const plan = { ...planOf(people, [new Float32Array(1)], []), sources: [] };
  const columns = [
    column("age", twice([1, 2, 3, Number.NaN, 1, 2, 3, Number.NaN])),
    column("sex", twice([..."ffffmmmm"])),
  ];
  const [age, sex] = assessQuality(plan, {}, columns, []).demographics;
  expect(age).toEqual({ column: "age", groups: { a: "2.00 (1.00)", b: "2.00 (1.00)" }, test: "Welch's t", p_value: 1 });
  expect(sex.groups).toEqual({ a: "f: 4, m: 0", b: "f: 0, m: 4" });
  expect(sex.p_value).toBeCloseTo(2 / 70, 12);
});

test("conditions within people are not compared as groups", () => {
  const people = [..."abab"].map((target, i) => ({ id: `p${i >> 1}`, target }));
  const plan = { ...planOf(people, [new Float32Array(1)], []), sources: [] };
  expect(assessQuality(plan, {}, [column("age", [20, 20, 40, 40])], []).demographics).toEqual([
    { column: "age", groups: { all: "30.0 (14.1)" }, test: "none", p_value: null },
  ]);
});
