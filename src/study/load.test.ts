import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith, loadOptions, people, tsv, volume } from "../../test/support/study.ts";
import { eachValues } from "./each.ts";
import { loadStudy } from "./load.ts";
import { loadNewSamples } from "./new-samples.ts";
import { readStudy } from "./read.ts";

const base = { samples: people, target: "group", sources: { clinic: { columns: ["age", "sex"] } } };
const load = async (study, part) =>
  loadStudy(await readStudy(typeof study === "string" ? study : { ...base, ...study }), loadOptions, part);
const problemsOf = (study) =>
  load(study).then(
    () => [],
    (error) => error.problems ?? Promise.reject(error),
  );
const changed = (row, cells) => people.with(row, { ...people[row], ...cells });
const scores = people.map(({ participant_id }, i) => ({ participant_id, score: 100 + i * i }));
const runs = people.flatMap(({ participant_id }) =>
  [1, 2].flatMap((run) => ["face", "house"].map((group) => ({ participant_id, run, group }))),
);
const withDose = people.map((person, i) => ({ ...person, dose: i % 2 ? 10 * i : null }));
const ofPatients = scores.filter((_, i) => i % 2);
const regression = { target: "age", sources: { a: { columns: "sex" } } };
const inMemory = { a: { volumes: people.map((_, i) => volume(i + 1)) } };
const upTo = (count) => Array.from({ length: count }, (_, i) => i + 1);
const crowd = (count) => upTo(count).map((i) => ({ ...people[i % 12], participant_id: `p${i}`, age: 20 + (i % 7) }));
const firstFeature = ({ features, layout, testRows }) =>
  [...testRows].map((row) => (row < 0 ? null : features.held[row][0] + layout.features[0].offset));

test("defaults suit a small sample, and the resolved study resolves to itself", async () => {
  const { plan, resolved } = await load({});
  expect(plan).toMatchObject({ task: "classification", validation: { folds: 5, repeats: 5 }, seed: 1 });
  expect(plan.sources[0].settings).toEqual({
    cap: "auto",
    scale: "z-score",
    select: [],
    model: { type: "gpc" },
    confounds: [],
  });
  expect((await load({ ...resolved, samples: people })).resolved).toEqual(resolved);
});

test.each([
  [{ model: "gpc" }, undefined],
  [{ scale: "z-score" }, undefined],
  [{ target: "age", sources: { a: { columns: "score" } } }, "auto"],
  [{ sources: inMemory }, undefined],
  [{ cap: false }, undefined],
  [{ model: { balance: false } }, "auto"],
  [{ cap: 4 }, 4],
  [{ model: "svm", cap: 3 }, 3],
])("with %j the cap is %s, and stays so in the resolved study", async (keys, cap) => {
  const samples = people.map((person, i) => ({ ...person, score: i % 5 }));
  const { plan, resolved } = await load({ ...keys, samples });
  expect(plan.sources[0].settings.cap).toBe(cap);
  const again = await load({ ...resolved, samples, ...(keys.sources && { sources: keys.sources }) });
  expect(again.plan.sources[0].settings.cap).toBe(cap);
});

test.each([0.05, 95])("a cap of %d, which is meant as a share or a percentile, is refused", async (cap) => {
  expect((await problemsOf({ cap })).map(({ key }) => key)).toEqual(["cap"]);
});

test("above 150 people, regression is by ridge with one repeat", async () => {
  const samples = Array.from({ length: 151 }, (_, i) => ({
    participant_id: `p${i}`,
    group: i % 17,
    age: i % 5,
    sex: i % 3,
  }));
  expect((await load({ samples })).plan).toMatchObject({ model: { type: "ridge" }, validation: { repeats: 1 } });
});

test("the default model goes by the samples, and the repeats by the people", async () => {
  const samples = Array.from({ length: 152 }, (_, i) => ({
    participant_id: `p${i >> 2}`,
    group: i % 2 ? "patient" : "control",
    age: i % 5,
    sex: (i >> 2) % 3,
  }));
  expect((await load({ samples })).plan).toMatchObject({ model: { type: "lda" }, validation: { repeats: 5 } });
});

test("spellings of a class are one class, and controls are the negative one", async () => {
  const samples = people.map((person, i) => ({
    ...person,
    group: ["control", "Autism", "Control ", "Autism", "control", "autism."][i % 6],
  }));
  expect((await load({ samples })).plan.target.levels).toEqual(["control", "Autism"]);
  expect([...(await load({ samples, positive: "CONTROL" })).plan.target.values.slice(0, 2)]).toEqual([1, 0]);
});

test("a row without a target is left out and listed, and a missing feature is counted", async () => {
  const { tableRows, notes, facts } = await load({
    samples: changed(0, { group: "n/a" }).with(1, { ...people[1], sex: "" }),
  });
  expect([tableRows[0], facts.clinic.imputedValues]).toEqual([2, 1]);
  expect(notes.join()).toContain("sub-001 (row 1)");
});

test("the totals at the foot of a spreadsheet are not people, but Max is one", async () => {
  const ending = async (...ids) => {
    const samples = [...people, ...ids.map((participant_id) => ({ participant_id, age: 400, sex: "F" }))];
    return (await load({ samples, target: "age", sources: { a: { columns: "sex" } } })).plan.subject.levels.at(-1);
  };
  expect(await ending("Total")).toBe(people.at(-1).participant_id);
  expect(await ending("Mean", "SD", "Max")).toBe(people.at(-1).participant_id);
  expect(await ending("Max")).toBe("Max");
});

test("a source that is matched by position needs no row for the totals", async () => {
  const samples = [...people, { participant_id: "Total", age: 400 }];
  const { plan } = await load({ samples, target: "age", sources: { a: { matrix: people.map((_, i) => [i % 3]) } } });
  expect(firstFeature(plan.sources[0])).toEqual(people.map((_, i) => i % 3));
});

test("a FreeSurfer table is joined by id, and whoever lacks a row stays", async () => {
  const table = scores
    .slice(1)
    .reverse()
    .map(({ participant_id, score }) => ({ "lh.aparc.thickness": participant_id, score }));
  const { plan, notes } = await load({ sources: { cortex: { table } } });
  expect(firstFeature(plan.sources[0])).toEqual([null, ...scores.slice(1).map(({ score }) => score)]);
  expect(notes.join()).toContain("without it: sub-001");
});

test("a FreeSurfer table's ids are found in any column, and a feature that is named like them stays one", async () => {
  const moved = scores.map(({ participant_id, score }) => ({ score, "lh.aparc.thickness": participant_id }));
  const alike = scores.map(({ participant_id, score }) => ({ id: participant_id, "lh.volume": score }));
  const { plan } = await load({ sources: { moved: { table: moved }, alike: { table: alike } } });
  for (const source of plan.sources) expect(firstFeature(source)).toEqual(scores.map(({ score }) => score));
});

test("a source's own rows are matched on shared columns, and tested on their mean", async () => {
  const blocks = runs.map((row, i) => ({ ...row, score: i }));
  const { plan } = await load({
    samples: runs.filter(({ run }) => run === 1).map(({ run, ...row }) => row),
    sources: { blocks: { samples: blocks, columns: "score" } },
    allow: "row-counter",
  });
  expect(plan.sources[0].trainingRows[0]).toHaveLength(2);
  expect(firstFeature(plan.sources[0]).slice(0, 3)).toEqual([1, 2, 5]);
});

test("a site that lacks a confound throughout is named", async () => {
  const samples = people.map((person, i) => ({ ...person, site: "ABC"[i >> 2], iq: i < 4 ? null : 90 + 2.5 * i }));
  const { notes } = await load({ samples, confounds: "iq" });
  expect(notes).toContain('No row is left of these values of "site", for missing confounds: A.');
});

test("`harmonize` is read as `harmonise`, and `covariates` points to `confounds`", async () => {
  expect(
    (await load({ harmonize: "sex", sources: { a: { columns: "age" } } })).plan.sources[0].settings.harmonise,
  ).toMatchObject({ by: "sex" });
  await expect(load({ covariates: "sex" })).rejects.toThrow('Did you mean "confounds"?');
});

test("a missing-value code is refused, until missing_values lists it", async () => {
  const samples = changed(3, { age: -9999 });
  await expect(load({ samples })).rejects.toThrow("-9999 looks like a code for a missing value in age");
  expect(firstFeature((await load({ samples, missing_values: -9999 })).plan.sources[0])[3]).toBeNaN();
});

test("columns are found in any case, and one named __proto__ is a column", async () => {
  const text = tsv(people).replace(/.*/, "Participant ID\tGROUP\t__proto__\tsex");
  const samples = join(await folderWith({ "p.tsv": text }), "p.tsv");
  const { plan } = await load({ samples, confounds: "__proto__", sources: { a: { columns: "sex" } } });
  expect(Object.entries(plan.columns).map(([name, { values }]) => [name, values[1]])).toEqual([["__proto__", 27]]);
});

test.each([
  ["near-ids", { sources: { a: { table: scores.with(6, { participant_id: "7", score: 1 }) } } }],
  ["similar-ids", { samples: changed(1, { participant_id: "SUB-001" }) }],
  ["duplicate-row", { samples: [...people, people[0]] }],
  ["duplicate-row", { sources: { a: { table: [...scores, scores[0]] } } }],
  ["not-a-number", { samples: changed(2, { age: "unknown" }) }],
  ["not-a-number", { samples: people.map((person) => ({ ...person, age: `${person.age} years` })) }],
  ["target-as-feature", { sources: { a: { columns: "*" } } }],
  ["perfect-predictor", { sources: { a: { table: scores.map((row, i) => ({ ...row, dx: i % 2 })) } } }],
  ["id-as-feature", { sources: { a: { columns: ["participant_id", "age"] } } }],
  ["id-as-feature", { sources: { a: { table: scores.map((row, i) => ({ ...row, number: i + 1 })) } } }],
  ["split-as-feature", { validation: { leave_out: "sex" } }],
  [
    "shared-features",
    {
      samples: runs,
      validation: { leave_out: "run" },
      sources: {
        a: { table: runs.filter(({ run }) => run === 1).map(({ run, ...row }, i) => ({ ...row, x: i * i })) },
      },
    },
  ],
  ["target-misused", { confounds: "group" }],
  ["target-misused", { harmonise: { by: "sex", preserve: "group" } }],
  ["unused-key", { model: { type: "svm", gamma: 1 } }],
  ["unused-key", { model: { type: "svm", classes: "pairwise" } }],
  ["unused-key", { select: { method: "t-test", step: 5 } }],
  ["wrong-task", { target: "age", model: "gpc", sources: { a: { columns: "sex" } } }],
  ["conflicting-keys", { validation: { leave_out: "participant_id", folds: 3 } }],
  ["conflicting-keys", { each: "participant_id", samples: runs, sources: { a: { columns: "run" } } }],
  ["bad-name", { sources: { "../x": { columns: "age" } } }],
  ["bad-name", { sources: { combined: { columns: "age" } } }],
  ["constant-target", { where: { group: "control" } }],
  ["missing-key", { target: undefined }],
  ["missing-key", { sources: { a: {} } }],
  ["telling-gaps", { samples: withDose, sources: { a: { columns: ["age", "dose"] } } }],
  ["telling-gaps", { samples: withDose, confounds: "dose" }],
  ["telling-gaps", { samples: withDose, combine: { method: "tree", columns: "dose" } }],
  ["telling-gaps", { sources: { a: { table: ofPatients } } }],
  [
    "telling-gaps",
    { sources: { ...base.sources, a: { table: [...ofPatients, scores[0], scores[2]] } }, combine: "tree" },
  ],
  [
    "perfect-predictor",
    { samples: people.map((row, i) => ({ ...row, dx: i % 2 })), combine: { method: "tree", columns: "dx" } },
  ],
  ["huge-value", { samples: changed(0, { age: 1e200 }) }],
  ["huge-value", { samples: changed(0, { age: 1e200 }), confounds: "age", sources: { a: { columns: "sex" } } }],
  ["huge-value", { samples: changed(0, { age: -1e200 }), target: "age", sources: { a: { columns: "sex" } } }],
  ["tiny-values", { samples: people.map((row) => ({ ...row, age: row.age * 1e-60 })) }],
  ["unused-key", { validation: { tune_on: "auc" } }],
  [
    "unused-key",
    { model: { type: "svm", C: [1] }, combine: { method: "tree", columns: "age" }, validation: { tune_on: "auc" } },
  ],
  ["unused-key", { model: { type: "svm", balance: false }, validation: { inner: { folds: 3 } } }],
  ["unused-key", { ...regression, validation: { inner: { folds: 3 } } }],
  ["too-many-settings", { model: { type: "svm", kernel: "rbf", C: upTo(101), gamma: upTo(100) } }],
  ["too-many-settings", { select: { method: "t-test", keep: upTo(20_000), threshold: upTo(20_000) } }],
  [
    "too-many-settings",
    {
      sources: { a: { matrix: people.map(({ age }) => upTo(101).map((j) => j * age)) } },
      select: { method: "rfe", step: 1, floor: 1 },
      model: { type: "svm", C: upTo(100) },
    },
  ],
  ["too-many-samples", { samples: crowd(10_001), model: "svm" }],
  ["too-many-samples", { samples: crowd(10_001), sources: { a: { images: "{participant_id}.nii" } } }],
  ["too-many-samples", { samples: crowd(100_001) }],
  ["wrong-task", { model: { type: "svm", C: [1, 2] }, validation: { tune_on: "brier" } }],
  [
    "wrong-task",
    {
      samples: people.map((row, i) => ({ ...row, group: "abc"[i % 3] })),
      model: { type: "svm", C: [1, 2] },
      validation: { tune_on: "sensitivity" },
    },
  ],
  ["bad-value", { model: { type: "gpc", kernel: "rbf", gamma: 1e300 } }],
  ["wrong-file", { bold: "{run}.nii", events: "{run}.tsv", sources: undefined }],
  ["wrong-task", { ...regression, select: "mean-difference" }],
  ["conflicting-keys", { select: "clusters" }],
  ["conflicting-keys", { select: { method: "stepwise", threshold: "search" } }],
  ["conflicting-keys", { select: { method: "rfe", keep: 1, floor: 1 } }],
  ["conflicting-keys", { samples: people.map((row, i) => ({ ...row, group: "abc"[i % 3] })), select: "t-test" }],
  ["conflicting-keys", { sources: inMemory, select: ["t-test", "clusters"] }],
  ["conflicting-keys", { sources: inMemory, select: { method: "clusters", effect: "interaction" } }],
  ["unused-key", { combine: "tree" }],
  ["unknown-source", { combine: { method: "tree", sources: ["clinic", "clinik"] } }],
  ["unused-key", { combine: { method: "mean", columns: "age" } }],
  ["unused-key", { combine: { method: "logistic", columns: "age", protocol: "published" } }],
  ["conflicting-keys", { sources: { ...base.sources, a: { table: scores, select: "t-test" } }, combine: "mkl" }],
  ["wrong-task", { ...regression, combine: { method: "tree", columns: "sex" } }],
  ["unused-key", { atlas: "absent.nii" }],
])("a faulty study is refused as %s, and for nothing else (%#)", async (code, study) => {
  expect((await problemsOf(study)).map((problem) => problem.code)).toEqual([code]);
});

test("problems of keys, values, levels, columns and files come together, with lines and suggestions", async () => {
  const study =
    "samples: p.tsv\ntarget: group\npositive: patiant\npermutatons: 5\nmodel: { type: svm, C: -1 }\nsources:\n  a: { columns: [agee] }\n  b: { table: scors.tsv }\n";
  const folder = await folderWith({ "study.yaml": study, "p.tsv": tsv(people), "scores.tsv": tsv(scores) });
  const problems = await problemsOf(join(folder, "study.yaml"));
  expect(problems.map(({ line, remedy, message }) => [line, remedy ?? message])).toEqual([
    [4, 'Did you mean "permutations"?'],
    [5, "Expected a number above 0, but found -1."],
    [3, 'Did you mean "patient"?'],
    [7, 'Did you mean "age"?'],
    [undefined, 'Did you mean "scores.tsv"?'],
  ]);
});

test("a study file with no-break spaces, a byte order mark and CRLF reads as a clean one", async () => {
  const study = "\ufeffsamples:\u00a0p.tsv\r\ntarget: group\r\nsources:\r\n\u00a0\u00a0a: { columns: age }\r\n";
  const folder = await folderWith({ "study.yaml": study, "p.tsv": tsv(people) });
  expect(firstFeature((await load(join(folder, "study.yaml"))).plan.sources[0])).toEqual(people.map(({ age }) => age));
});

test("shorthands and plain slips of form mean what they say", async () => {
  const { plan } = await load({
    model: { type: "SVM", C: "2", balance: "no" },
    scale: "center",
    select: "t-test",
    confounds: null,
  });
  expect(plan.sources[0].settings).toEqual({
    scale: "centre",
    select: [{ method: "t-test" }],
    model: { type: "svm", C: 2, balance: false },
    confounds: [],
  });
});

test("a missing image is an error unless the source skips it, and checksums have relative paths", async () => {
  const images = Object.fromEntries(
    people.slice(1).map(({ participant_id }, i) => [`${participant_id}.nii.gz`, volume(i + 1)]),
  );
  const study = (more) =>
    `samples: p.tsv\ntarget: group\nsources: { grey: { images: "{participant_id}.nii.gz"${more} } }`;
  const folder = await folderWith({
    ...images,
    "p.tsv": tsv(people),
    "a.yaml": study(""),
    "b.yaml": study(", missing: skip"),
  });
  expect(await problemsOf(join(folder, "a.yaml"))).toMatchObject([{ code: "missing-file", line: 3 }]);
  const { plan, checksums } = await load(join(folder, "b.yaml"));
  expect([...plan.sources[0].testRows.slice(0, 2)]).toEqual([-1, 0]);
  expect(Object.keys(checksums)).toEqual(["p.tsv", ...Object.keys(images)]);
});

test("each value loads its own rows of a matrix and of volumes in memory", async () => {
  const sources = { a: { matrix: runs.map((_, i) => [i]) }, b: { volumes: runs.map((_, i) => volume(i + 1)) } };
  const study = { ...base, samples: runs, sources, each: "participant_id", validation: { leave_out: "run" } };
  expect(await eachValues(await readStudy(study))).toEqual(people.map((person) => person.participant_id));
  const { plan } = await load(study, { each: "sub-002" });
  expect([firstFeature(plan.sources[0]), plan.sources[1].features.rows]).toEqual([[4, 5, 6, 7], 4]);
});

test("a one-sample test needs no target", async () => {
  const { univariate } = await load({ target: undefined, univariate: { test: "one-sample" } }, { univariate: true });
  expect(univariate).toEqual({
    test: "one-sample",
    cluster_forming_p: 0.001,
    connectivity: 6,
    alpha: 0.05,
    variance: "unequal",
  });
});

test("new samples take the model's layout, in which an unseen level is all zeros", async () => {
  const saved = [
    {
      name: "clinic",
      layout: {
        kind: "table",
        features: [{ column: "age", offset: 30 }, ...["F", "M"].map((level) => ({ column: "sex", level, offset: 0 }))],
      },
    },
  ];
  const loadNew = async (samples, positive) =>
    loadNewSamples(
      await readStudy({ samples, sources: base.sources, positive }),
      saved,
      { columns: [], target: { name: "group", levels: ["control", "patient"] } },
      loadOptions,
    );
  await expect(loadNew(people, "control")).rejects.toThrow('those of "patient"');
  const { sources, target } = await loadNew([
    { participant_id: "a", sex: "m", age: 31, group: "Patient" },
    { participant_id: "b", sex: "X", age: 28 },
  ]);
  expect(sources[0].features.held.map((row) => [...row])).toEqual([
    [1, 0, 1],
    [-2, 0, 0],
  ]);
  expect([...target.values]).toEqual([1, Number.NaN]);
  await expect(loadNew([{ participant_id: "a", age: 31 }])).rejects.toThrow("lacks: sex");
});

test("a whole table keeps its categories, and loses its remarks, text ids and columns that one class lacks", async () => {
  const table = scores.map((row, i) => ({
    ...row,
    hand: "LRR"[i % 3],
    comment: i % 3 ? "ok" : "moved",
    seen: i % 3 ? "came back for a second scan" : "fine",
    code: `x${7 * i}`,
    dose: withDose[i].dose,
    nearly: i === 0 ? 5 : withDose[i].dose,
  }));
  const columnsOf = async (keys) => {
    const { plan, notes } = await load({ sources: { a: { table } }, ...keys });
    return [[...new Set(plan.sources[0].layout.features.map(({ column }) => column))], notes.join()];
  };
  expect(await columnsOf({})).toEqual([
    ["score", "hand"],
    expect.stringMatching(/left out: dose, nearly.*left out: comment, seen, code/),
  ]);
  expect((await columnsOf({ categorical: "comment" }))[0]).toEqual(["score", "hand", "comment"]);
});

test.each([
  { validation: { inner: { folds: 3 } } },
  { model: { type: "svm", C: [1, 2], balance: false }, validation: { inner: { folds: 3 }, tune_on: "auc" } },
  { samples: crowd(10_001) },
  { select: "rfe", validation: { tune_on: "auc" } },
  {
    model: { type: "svm", balance: false },
    combine: { method: "tree", columns: "age" },
    validation: { inner: { folds: 3 } },
  },
  { sources: { a: { table: [...ofPatients, scores[0], scores[2]] } } },
])(
  "inner folds that something reads, a long table, and a patchy source on its own are accepted (%#)",
  async (study) => {
    expect(await problemsOf(study)).toEqual([]);
  },
);

test("an atlas and a background are read and recorded, and faulty ones are refused together", async () => {
  const { grid } = volume(1);
  const regions = { grid, data: Float32Array.from({ length: 27 }, (_, i) => 1 + (i % 2)) };
  const far = { ...regions, grid: { ...grid, affine: grid.affine.with(0, [2, 0, 0, 500]) } };
  const folder = await folderWith({
    "a.nii.gz": regions,
    "far.nii.gz": far,
    "a.txt": "1 Left\n2 Right\n",
    "t1.nii.gz": volume(3),
  });
  const at = (name) => join(folder, name);
  const { atlas, background, checksums } = await load({
    sources: inMemory,
    atlas: { image: at("a.nii.gz"), labels: at("a.txt") },
    background: at("t1.nii.gz"),
  });
  expect([atlas.volume.data, background.data]).toEqual([regions.data, volume(3).data]);
  expect(Object.keys(checksums).filter((name) => /(a\.nii\.gz|a\.txt|t1\.nii\.gz)$/.test(name))).toHaveLength(3);
  const problems = await problemsOf({ sources: inMemory, atlas: at("far.nii.gz"), background: at("a.txt") });
  expect(problems).toMatchObject([{ code: "no-overlap", key: "atlas" }, { file: at("a.txt") }]);
});

test("a source that is refused is not also reported as absent", async () => {
  expect(await problemsOf({ sources: { a: "x.nii" }, model: "svm" })).toMatchObject([{ key: "sources.a" }]);
});
