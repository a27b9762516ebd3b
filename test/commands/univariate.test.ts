import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { millimetresOf } from "../../src/image/grid.ts";
import { readVolume } from "../../src/io/nifti/read.ts";
import { encodeNifti } from "../../src/io/nifti/write.ts";
import { stream } from "../../src/numeric/random.ts";
import { brainfold, library, temporaryFolder } from "../support/cli.ts";
import { box, smoothNoise } from "../support/voxel-studies.ts";

const mask = box(14);
const { grid } = mask;
const planted = Float32Array.from(mask.voxels, (voxel) => millimetresOf(grid, voxel).every((at) => at < -4));
const samples = Array.from({ length: 24 }, (_, i) => ({
  participant_id: `sub-${i}`,
  group: i % 2 ? "patient" : "control",
  site: i < 12 ? "north" : "../south",
  age: 20 + ((i * 7) % 24),
  score: i === 5 ? "n/a" : 1000 + 3 * (i % 2) + (i % 3),
}));
const volumes = samples.map((_, i) => ({
  grid,
  data: smoothNoise(mask, 4, stream(1, "person", i)).map((value, voxel) => value - 4 * (i % 2) * planted[voxel]),
}));
const study = { samples, target: "group", positive: "patient", sources: { grey: { volumes } }, permutations: 199 };
const table = (path) => {
  const [header, ...rows] = readFileSync(path, "utf8")
    .trim()
    .split("\n")
    .map((line) => line.split("\t"));
  return rows.map((row) => Object.fromEntries(header.map((name, i) => [name, row[i]])));
};

const { run, univariate } = await library();

test("the command finds a planted loss on the left, tests a table, and compares with a run's selection", async () => {
  const folder = temporaryFolder();
  mkdirSync(join(folder, "run/maps"), { recursive: true });
  writeFileSync(join(folder, "run/maps/grey_selection.nii.gz"), await encodeNifti({ grid, data: planted }));
  for (const [i, volume] of volumes.entries())
    writeFileSync(join(folder, `sub-${i}.nii.gz`), await encodeNifti(volume));
  writeFileSync(join(folder, "people.csv"), [Object.keys(samples[0]), ...samples.map(Object.values)].join("\n"));
  const sources = { grey: { images: "{participant_id}.nii.gz" }, clinic: { columns: ["score"] } };
  const settings = { compare_with: "run", monte_carlo: 40, variance: "pooled" };
  writeFileSync(
    join(folder, "study.yaml"),
    JSON.stringify({
      ...study,
      samples: "people.csv",
      sources,
      confounds: ["age"],
      confound_model: "linear",
      allow: "perfect-predictor",
      univariate: settings,
    }),
  );

  expect(await brainfold(["univariate", join(folder, "study.yaml")])).toMatchObject({ status: 0 });
  const out = join(folder, "univariate");
  const { grey } = JSON.parse(readFileSync(join(out, "results.json"), "utf8")).contrasts;
  expect(grey).toMatchObject({
    test: "two-sample",
    positive: "patient > control",
    degrees_of_freedom: 21,
    permutations: 199,
  });
  expect(grey.overlap).toMatchObject({ selected: 125, both: 125 });
  expect(grey.monte_carlo.significant).toBe(1);
  const [cluster] = table(join(out, "clusters.tsv"));
  expect(cluster).toMatchObject({ hemisphere: "left", p_size: "0.005", voxels: String(grey.overlap.significant) });
  const { data } = await readVolume(join(out, "maps/grey_t.nii.gz"));
  expect(Math.min(...data)).toBe(grey.peak_t);
  expect(table(join(out, "features.tsv"))).toMatchObject([
    { contrast: "clinic", feature: "score", p_familywise: "0.005" },
  ]);
  expect(readFileSync(join(out, "report.html"), "utf8")).toContain("patient &gt; control");
});

test("threads and checkpoints change nothing, and other data never reuse a checkpoint", async () => {
  const out = temporaryFolder();
  const fresh = await univariate(study, { jobs: 1 });
  await univariate({ ...study, permutations: 50 }, { out, jobs: 2 });
  expect((await univariate(study, { out, jobs: 2 })).contrasts).toEqual(fresh.contrasts);
  const other = { ...study, sources: { grey: { volumes: volumes.toReversed() } }, confounds: ["age"] };
  expect((await univariate(other, { out })).contrasts).toEqual((await univariate(other)).contrasts);
});

test("a one-sample test needs no target, and reads a table's own values", async () => {
  const values = [1001, 1002, 1003, 1004, 1005];
  const { contrasts } = await univariate({
    samples: values.map((score, i) => ({ participant_id: `p${i}`, score })),
    sources: { clinic: { columns: ["score"] } },
    univariate: { test: "one-sample" },
    permutations: 0,
  });
  expect(contrasts.clinic.peak_t / (1003 / Math.sqrt(2.5 / 5))).toBeCloseTo(1, 3);
  expect(contrasts.clinic.familywise).toEqual({});
});

test("a missing value adds no evidence: each column is tested as if those who lack it were not in the study", async () => {
  const random = stream(1, "gaps");
  const people = samples.map(({ participant_id, group, age }, i) => ({
    participant_id,
    group,
    age,
    whole: random.normal(),
    gappy: i % 3 ? 1 + random.normal() : null,
    scarce: i < 3 ? random.normal() : null,
  }));
  const tested = async (rows, columns, settings) => {
    const out = temporaryFolder();
    await univariate({ samples: rows, sources: { clinic: { columns } }, permutations: 0, ...settings }, { out });
    return table(join(out, "features.tsv"));
  };
  const complete = people.filter(({ gappy }) => gappy !== null);
  const welch = { target: "group", positive: "patient" };
  const twoSample = { ...welch, confounds: "age", univariate: { variance: "pooled" } };
  for (const settings of [welch, twoSample, { univariate: { test: "one-sample" } }]) {
    const [, gappy] = await tested(people, ["whole", "gappy"], settings);
    const [alone] = await tested(complete, ["gappy"], settings);
    for (const key of ["t", "degrees_of_freedom", "p_uncorrected"]) expect(gappy[key] / alone[key]).toBeCloseTo(1, 4);
  }
  expect(await tested(people, ["whole", "scarce"], twoSample)).toMatchObject([{ feature: "whole" }]);
});

test("a sample with a missing covariate is left out even where `run` would impute it", async () => {
  const rows = samples.map((row, i) => ({ ...row, score: (i * 5) % 7, age: i % 6 ? row.age : "n/a" }));
  const settings = { ...study, confounds: "age", sources: { clinic: { columns: "score" } } };
  const imputed = await univariate({ ...settings, samples: rows, missing_confounds: "impute" });
  const complete = await univariate({ ...settings, samples: rows.filter(({ age }) => age !== "n/a") });
  expect(imputed.contrasts.clinic.people).toBe(20);
  expect(imputed.contrasts.clinic.peak_t).toBeCloseTo(complete.contrasts.clinic.peak_t, 4);
  expect(imputed.notes.join()).toContain("4 of 24 samples, which have a missing covariate");
});

test("each value gets a folder inside the output, and their clusters an overlap map", async () => {
  const out = temporaryFolder();
  const { members } = await univariate({ ...study, each: "site", univariate: { cluster_forming_p: 0.01 } }, { out });
  expect(members.map(({ contrasts }) => contrasts.grey.people)).toEqual([12, 12]);
  for (const { folder } of members) expect(folder).not.toContain("/");
  expect(table(join(out, "clusters.tsv"))).toMatchObject([{ map: "grey_significant_overlap", hemisphere: "left" }]);
});

test("under each, the command points to the whole folder and gives a note once", async () => {
  const cwd = temporaryFolder();
  writeFileSync(join(cwd, "people.csv"), [Object.keys(samples[0]), ...samples.map(Object.values)].join("\n"));
  const own = { samples: "people.csv", target: "group", each: "site", sources: { clinic: { columns: "age" } } };
  writeFileSync(join(cwd, "study.yaml"), JSON.stringify({ ...own, permutations: 0 }));
  const { stdout, stderr } = await brainfold(["univariate", "study.yaml"], { cwd });
  expect(stdout).toMatch(/\nWritten to univariate\n$/);
  expect(stderr.match(/positive class/g)).toHaveLength(1);
});

test("a folder without selection maps is the input's fault", async () => {
  const attempt = univariate({ ...study, univariate: { compare_with: temporaryFolder() } });
  await expect(attempt).rejects.toMatchObject({ problems: [{ code: "no-selection" }] });
});

test("the clusters that a run selected in joined images overlap the significant ones", async () => {
  const folder = temporaryFolder();
  for (const [i, volume] of volumes.entries()) {
    writeFileSync(
      join(folder, `sub-${i}_a.nii.gz`),
      await encodeNifti({ grid, data: smoothNoise(mask, 4, stream(2, i)) }),
    );
    writeFileSync(join(folder, `sub-${i}_b.nii.gz`), await encodeNifti(volume));
  }
  const joined = {
    ...study,
    sources: { both: { images: ["a", "b"].map((name) => join(folder, `{participant_id}_${name}.nii.gz`)) } },
  };
  const out = join(folder, "run");
  await run({ ...joined, select: "clusters", validation: { folds: 3, repeats: 1 }, permutations: 0 }, { out });
  const { contrasts } = await univariate({ ...joined, univariate: { compare_with: out } });
  expect(contrasts.both.overlap.dice).toBeGreaterThan(0.9);
});
