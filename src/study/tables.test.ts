import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, loadOptions, people, tsv } from "../../test/support/study.ts";
import { writeWorkbook } from "../../test/support/workbook.ts";
import { loadStudy } from "./load.ts";
import { loadNewSamples } from "./new-samples.ts";
import { readStudy } from "./read.ts";

const base = { samples: people, target: "group", sources: { a: { columns: "age" } } };
const load = async (study) => loadStudy(await readStudy({ ...base, ...study }), loadOptions, {});
const listProblemCodes = (study) =>
  load(study).then(
    () => [],
    (error) => error.problems?.map(({ code }) => code) ?? Promise.reject(error),
  );
/** `people` with a column that repeats `cells`. */
const addColumn = (name, cells) => people.map((person, index) => ({ ...person, [name]: cells[index % cells.length] }));
async function loadFirstFeature(study) {
  const { features, layout, testRows } = (await load(study)).plan.sources[0];
  return [...testRows].map((row) => (row < 0 ? null : features.held[row][0] + layout.features[0].offset));
}
const ages = people.map(({ age }) => age);

test.each([
  [["AA", "Aa", "aa"]],
  [["1.1", "1.10", "1.2"]],
  [["1", "01", "2"]],
  [["A", "a", "B"]],
  [["F", "M", "male"]],
  [["responder", "non-responder", "non responder"]],
])("the levels %j are refused in every role, and stay apart where that is allowed", async (cells) => {
  const keys = { samples: addColumn("code", cells), categorical: "code" };
  for (const role of [
    { target: "code" },
    { confounds: "code" },
    { report_by: "code" },
    { sources: { a: { columns: "code" } } },
  ])
    expect(await listProblemCodes({ ...keys, ...role })).toEqual(["similar-levels"]);
  const { levels, values } = (await load({ ...keys, target: "code", allow: "similar-levels" })).plan.target;
  expect([...values].map((index) => levels[index])).toEqual(keys.samples.map(({ code }) => code));
});

test.each([
  [["F", "m", "f ", "M"], 2],
  [["HC", "sz", "hc", "SZ"], 2],
  [["1", "0.0", "1.0", "0"], 2],
  [["A", "B", "AB"], 3],
  [["I", "II", "III"], 3],
  [["+", "-"], 2],
  [["PA", "'NA", "NA"], 2],
])("the cells %j are %d classes", async (cells, classCount) => {
  expect((await load({ samples: addColumn("group", cells) })).plan.target.levels).toHaveLength(classCount);
});

test("`where` tells similar levels apart, and refuses to keep only one of them unless that is allowed", async () => {
  const keys = { samples: addColumn("gene", ["AA", "Aa", "aa"]), where: { gene: ["AA", "aa"] } };
  expect(await listProblemCodes(keys)).toEqual(["similar-levels"]);
  expect((await load({ ...keys, allow: "similar-levels" })).tableRows).toEqual([1, 3, 4, 6, 7, 9, 10, 12]);
});

test("a new sample's level matches only itself among a model's similar levels", async () => {
  const features = ["AA", "Aa", "aa"].map((level) => ({ column: "gene", level, offset: 0 }));
  const study = await readStudy({
    samples: [{ participant_id: "x", gene: "aa" }],
    sources: { a: { columns: "gene" } },
  });
  const { sources } = await loadNewSamples(
    study,
    [{ name: "a", layout: { kind: "table", features } }],
    { columns: [] },
    loadOptions,
  );
  expect([...sources[0].features.held[0]]).toEqual([0, 0, 1]);
});

test.each(["-", "?", "#REF!", "Unknown"])("%s is refused as a class, until missing_values lists it", async (cell) => {
  const samples = addColumn("group", ["control", "patient", cell]);
  expect(await listProblemCodes({ samples })).toEqual(["missing-value-code"]);
  expect((await load({ samples, missing_values: cell })).plan.target.levels).toEqual(["control", "patient"]);
});

test("decimal_mark settles the cells that their table does not", async () => {
  const samples = join(
    await folderWith({ "p.tsv": tsv(people.map((row) => ({ ...row, age: `${row.age},500` }))) }),
    "p.tsv",
  );
  expect(await listProblemCodes({ samples })).toEqual(["ambiguous-number"]);
  expect(await loadFirstFeature({ samples, decimal_mark: "comma" })).toEqual(ages.map((age) => age + 0.5));
  expect(await loadFirstFeature({ samples, decimal_mark: "point" })).toEqual(ages.map((age) => 1000 * age + 500));
});

test("the samples and a source can be two sheets of one workbook", async () => {
  const file = writeWorkbook([
    { name: "scores", rows: [["participant_id", "age"], ...people.map((row) => [row.participant_id, row.age + 1])] },
    { name: "people", rows: [Object.keys(people[0]), ...people.map(Object.values)] },
  ]);
  const study = { samples: file, sheet: "people", sources: { a: { table: file, sheet: "scores" } } };
  expect(await loadFirstFeature(study)).toEqual(ages.map((age) => age + 1));
  expect(await listProblemCodes({ sheet: "people" })).toEqual(["unused-key"]);
});

test("FreeSurfer's row indices are joined as ids only if the source names them as such", async () => {
  const samples = people.map((person, index) => ({ ...person, participant_id: index }));
  const table = ages.map((age, index) => ({ "Measure:volume": index, volume: age }));
  expect(await listProblemCodes({ samples, sources: { a: { table } } })).toEqual(["row-index-ids"]);
  expect(await loadFirstFeature({ samples, sources: { a: { table, subject: "Measure:volume" } } })).toEqual(ages);
});

/** One row for each person and label, in which `x` is the age plus 100 times the label's index. */
const createVisits = (labels) =>
  people.flatMap((person) => labels.map((visit, index) => ({ ...person, visit, x: person.age + 100 * index })));
const createSource = (table, where) => ({ sources: { a: { table, columns: "x", where } } });

test("baseline features are joined to a follow-up target by id", async () => {
  const visits = createVisits(["bl", "m24"]).map((row) => (row.visit === "bl" ? { ...row, group: "MCI" } : row));
  const study = { samples: visits, where: { visit: "m24" }, ...createSource(visits, { visit: "bl" }) };
  expect(await loadFirstFeature(study)).toEqual(ages);
});

test("sessions that the source's `where` shares with the samples are still matched", async () => {
  const study = { samples: createVisits([1, 2]), ...createSource(createVisits(["01", "02", "03"]), { visit: [1, 2] }) };
  expect(await loadFirstFeature(study)).toEqual(ages.flatMap((age) => [age, age + 100]));
});

test("a session under another label is refused, for all people or for some, but a session that is absent is not", async () => {
  const samples = createVisits(["bl", "m12"]);
  const renamed = { samples, ...createSource(createVisits(["sc", "m12"])) };
  await expect(load(renamed)).rejects.toThrow('"bl" where it has "sc"');
  expect(await loadFirstFeature({ ...renamed, allow: "unmatched-rows" })).toEqual(
    ages.flatMap((age) => [null, age + 100]),
  );
  const partlyRenamed = samples.with(0, { ...samples[0], visit: "sc" });
  expect(await listProblemCodes({ samples, ...createSource(partlyRenamed) })).toEqual(["unmatched-rows"]);
  const incomplete = createVisits(["bl", "m12", "m24"]).toSpliced(1, 1);
  expect(await listProblemCodes({ samples, ...createSource(incomplete) })).toEqual([]);
});
