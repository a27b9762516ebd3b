import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, people, tsv, volume } from "../../test/support/study.ts";
import { findSeries } from "../study/draft/images.ts";
import { check } from "./check.ts";
import { init } from "./init.ts";

const imagesAt = (path) =>
  Object.fromEntries(people.map(({ participant_id }, i) => [path(participant_id), volume(i + 1)]));
const checked = async (file) => (await check(file)).analyses[0];

test("a BIDS derivative gives a study that passes check as it is", async () => {
  const at = (label) => (id) => `derivatives/cat/${id}/anat/${id}_space-MNI_label-${label}_probseg.nii.gz`;
  const unregistered = imagesAt((id) => at("GM")(id).replace("_space-MNI", ""));
  const folder = await folderWith({
    "participants.tsv": tsv(people),
    ...imagesAt(at("GM")),
    ...imagesAt(at("WM")),
    ...unregistered,
  });
  const { design, sources, expected_seconds } = await checked((await init(join(folder, "derivatives/cat"))).file);
  expect(Object.keys(sources)).toEqual(["label-GM", "label-WM"]);
  // Of the C(12, 6) labellings, the real one and its mirror image score alike.
  expect(design).toMatchObject({ classes: { control: 6, patient: 6 }, smallest_p: 2 / 924 });
  expect(expected_seconds).toBeGreaterThan(0);
});

test("a row of totals is not taken for a person who lacks an image", async () => {
  const table = tsv([...people, { ...people[0], participant_id: "Total" }]);
  const { file } = await init(await folderWith({ "participants.tsv": table, ...imagesAt((id) => `mwp1${id}.nii.gz`) }));
  expect(readFileSync(file, "utf8")).toMatch(/^ +mwp1: \{ images: "mwp1\{participant_id\}.nii.gz" \}/m);
});

test("a faulty list of participants beside images is refused for its fault", async () => {
  const files = { "participants.tsv": `${tsv(people)}sub-x\t3\n`, ...imagesAt((id) => `${id}.nii.gz`) };
  await expect(init(await folderWith(files))).rejects.toThrow("This row has 2 cells");
});

test("images alone give a table to fill in", async () => {
  const { file, table, todo } = await init(await folderWith(imagesAt((id) => `smwc1_${id.slice(4)}.nii.gz`)));
  expect(todo).toHaveLength(1);
  let row = 0;
  writeFileSync(
    table,
    readFileSync(table, "utf8").replaceAll("n/a", () => people[row++].group),
  );
  expect((await checked(file)).sources).toMatchObject({ smwc1: { features: 27, samples: 12 } });
});

test("a table's features leave out a recoded target, and a study file is never overwritten", async () => {
  const table = join(
    await folderWith({ "t.tsv": tsv(people.map((person, i) => ({ ...person, ill: i % 2 }))) }),
    "t.tsv",
  );
  const { file } = await init(table);
  expect((await checked(file)).sources.table.features).toBe(3);
  writeFileSync(file, "mine");
  await expect(init(table)).rejects.toThrow("never overwritten");
  expect(readFileSync(file, "utf8")).toBe("mine");
});

test("check refuses a class that is too small for the folds", async () => {
  const study = { samples: people.slice(0, 8), target: "group", sources: { a: { columns: "age" } } };
  await expect(check(study)).rejects.toThrow("too few for 5 folds");
});

test("a table of runs and labels alone has no features to draft", async () => {
  const rows = people.map(({ participant_id, group }, i) => ({ participant_id, group, run: 1 + (i >> 2) }));
  await expect(init(await folderWith({ "volumes.tsv": tsv(rows) }))).rejects.toThrow("no features here");
});

test("one person's first-level images give a study that leaves out runs, and ignores paths that lead nowhere", async () => {
  const rows = people.map(({ group }, i) => ({
    participant_id: "s",
    run: i >> 1,
    condition: group,
    image: `${i}.nii.gz`,
    bold: "raw/b.nii",
  }));
  const images = Object.fromEntries(rows.map(({ image }, i) => [image, volume(i + 1)]));
  const { design, sources } = await checked(
    (await init(await folderWith({ "samples.tsv": tsv(rows), ...images }))).file,
  );
  expect([design.validation, Object.keys(sources)]).toEqual([{ leave_out: "run" }, ["image"]]);
});

test("an image that SPM normalised is kept beside fMRIPrep's, of which the one in the person's space is not", () => {
  const ids = ["sub-1", "sub-2"];
  const patterns = ["{id}_space-MNI_label-GM_probseg.nii", "mwp1{id}_T1w.nii", "{id}_label-GM_probseg.nii"];
  const paths = patterns.flatMap((pattern) => ids.map((id) => pattern.replace("{id}", id)));
  expect(findSeries(paths, ids, "id").map(({ pattern }) => pattern)).toEqual(patterns.slice(0, 2));
});

test("the ids are those that join the tables, and codes 1 and 2 leave the positive class to the user", async () => {
  const phenotypes = people.map(({ age }, i) => ({
    SUB_ID: 500 + i,
    FILE_ID: `Site_${500 + i}`,
    DX_GROUP: 1 + (i % 2),
    age,
  }));
  const thickness = phenotypes.map(({ FILE_ID }, i) => ({
    "lh.aparc.thickness": FILE_ID,
    lh_insula_thickness: 2 + Math.sin(i) / 4,
  }));
  const { file, todo } = await init(
    await folderWith({ "phenotypes.tsv": tsv(phenotypes), "thickness.tsv": tsv(thickness) }),
  );
  expect(todo).toEqual([expect.stringContaining("`positive:`")]);
  await expect(check(file)).rejects.toThrow("does not say which class is the positive one");
  writeFileSync(file, readFileSync(file, "utf8").replace(/^positive:/m, "positive: 1"));
  expect((await checked(file)).sources).toMatchObject({ thickness: { features: 1, samples: 12 } });
});

test("a study of one person is told once to leave out runs", async () => {
  const samples = people.map(({ group, age }, i) => ({ participant_id: "sub-01", group, run: i >> 2, x: age / 3 }));
  const { problems } = await check({ samples, target: "group", sources: { a: { columns: "x" } } }).catch(
    (error) => error,
  );
  expect(problems.map(({ remedy }) => remedy)).toEqual([expect.stringContaining("leave_out: run")]);
});
