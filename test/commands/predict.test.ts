import { createHash } from "node:crypto";
import { cpSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { brainfold, library, temporaryFolder } from "../support/cli.ts";
import { RAS, writeImage } from "../support/nifti.ts";
import { noise, range } from "../support/plan.ts";
import { expectClose } from "../support/reference.ts";

/** Simulated people from `first` on, with an image and a table each. */
function writePeople(folder, first, count, { sform = RAS, columns = ["group", "age", "site", "iq", "hand"] } = {}) {
  const images = noise(first, count, 60, (i, voxel) => 5 + (voxel < 12 ? 2 * (i % 2) : 0));
  const rows = range(count, (i) => {
    const id = `secret${first + i}`;
    writeImage(join(folder, `${id}.nii`), { values: images[i], sform });
    const cells = {
      group: i % 2 ? "patient" : "control",
      age: 20 + ((7 * i) % 23),
      site: "ba"[(i >> 1) % 2],
      iq: 100 - 9 * (i % 2) + 8 * Math.sin(i),
      hand: "LRR"[i % 3],
    };
    return [id, ...columns.map((name) => cells[name])].join("\t");
  });
  writeFileSync(join(folder, "people.tsv"), [["participant_id", ...columns].join("\t"), ...rows].join("\n"));
  const study = {
    samples: "people.tsv",
    sources: { grey: { images: "{participant_id}.nii" }, clinic: { columns: ["iq", "hand"] } },
  };
  writeFileSync(join(folder, "study.yaml"), JSON.stringify(study));
  return study;
}

function newStudy(options) {
  const folder = temporaryFolder();
  writePeople(folder, 100, 20, options);
  return { study: join(folder, "study.yaml"), out: join(folder, "predictions") };
}

let trained;
let modelFile;
beforeAll(async () => {
  const folder = temporaryFolder();
  const settings = {
    target: "group",
    positive: "patient",
    confounds: ["age"],
    harmonise: "site",
    combine: "logistic",
    permutations: 0,
  };
  writeFileSync(join(folder, "study.yaml"), JSON.stringify({ ...writePeople(folder, 0, 40), ...settings }));
  trained = await (await library()).run(join(folder, "study.yaml"));
  modelFile = join(temporaryFolder(), "moved.brainfold");
  cpSync(join(folder, "results/model.brainfold"), modelFile);
  rmSync(folder, { recursive: true });
});

test("the final fit's record reaches the results, the model file and an external validation", async () => {
  const { predict } = await library();
  const { results } = await predict(modelFile, newStudy().study);
  const expected = { penalty: "evidence", capped: true, recalibrated: true };
  expect(trained.models.clinic.procedure.final).toEqual(expected);
  expect(results.models.clinic.procedure).toEqual({ final: expected });
});

test("a file that was moved away from its study predicts what the model in memory does, and names nobody", async () => {
  const { predict } = await library();
  const { study } = newStudy();
  const [fromFile, fromMemory] = [
    await predict(modelFile, study, { out: false }),
    await predict(trained.model, study, { out: false }),
  ];
  expect(fromFile.predictions).toHaveLength(60);
  const { checksums, ...results } = fromFile.results;
  expect({ ...fromFile, results: { ...results, checksums: fromMemory.results.checksums } }).toEqual(fromMemory);
  expect(Object.values(checksums)).toContain(
    `sha256:${createHash("sha256").update(readFileSync(modelFile)).digest("hex")}`,
  );
  expect(readFileSync(modelFile, "latin1")).not.toContain("secret");
});

test("with the target it is an external validation, and without it the same predictions alone", async () => {
  const [labelled, unlabelled] = [newStudy(), newStudy({ columns: ["hand", "iq", "site", "age"] })];
  for (const { study } of [labelled, unlabelled])
    expect(await brainfold(["predict", modelFile, study])).toMatchObject({ status: 0 });
  const { kind, models } = JSON.parse(readFileSync(join(labelled.out, "results.json"), "utf8"));
  expect([kind, models.combined.metrics.auc > 0.9, models.combined.p_value < 0.05]).toEqual(["external", true, true]);
  expect([labelled, unlabelled].map(({ out }) => existsSync(join(out, "report.html")))).toEqual([true, false]);
  const [first, second] = [labelled, unlabelled].map(({ out }) => readFileSync(join(out, "predictions.tsv"), "utf8"));
  expect(second).toBe(first.replace(/\t(patient|control)(?=\t(patient|control))/g, "\tn/a"));
});

test.each([
  ["another grid", { sform: RAS.with(0, [3, 0, 0, -10]) }, /grid/],
  ["a missing feature", { columns: ["age", "site", "hand"] }, /iq/],
  ["a missing confound", { columns: ["site", "iq", "hand"] }, /age/],
])("new data with %s get a clear error, and nothing is written", async (_, options, message) => {
  const { study, out } = newStudy(options);
  expect(await brainfold(["predict", modelFile, study])).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(message),
  });
  expect(existsSync(out)).toBe(false);
});

/** The 40 people who trained the model, with other ids in another table, and 20 who did not. */
function mixedStudy() {
  const [old, fresh] = [temporaryFolder(), temporaryFolder()];
  const { sources } = writePeople(old, 0, 40);
  writePeople(fresh, 100, 20);
  const samples = [old, fresh].flatMap((folder, k) => {
    const [header, ...rows] = readFileSync(join(folder, "people.tsv"), "utf8").split("\n");
    return rows.map((row, i) => {
      const cells = Object.fromEntries(header.split("\t").map((name, j) => [name, row.split("\t")[j]]));
      return { ...cells, participant_id: `${k}-${i}`, image: join(folder, `${cells.participant_id}.nii`) };
    });
  });
  return { samples, sources: { ...sources, grey: { images: "{image}" } } };
}

test("a moved model knows its training images under any id, and validates on the others", async () => {
  const { predict } = await library();
  const { predictions, results } = await predict(modelFile, mixedStudy());
  expect([predictions.length, results.design.people]).toEqual([3 * 60, 20]);
  expect(results.trained_on).toMatchObject({ people: 40, classes: { control: 20, patient: 20 } });
});

test("a site is known in any spelling, and one that is new is named", async () => {
  const { predict } = await library();
  const study = mixedStudy();
  const respelt = (spell) =>
    predict(modelFile, { ...study, samples: study.samples.map((row) => ({ ...row, site: spell(row.site) })) });
  const [plain, capitals] = [await respelt((site) => site), await respelt((site) => site.toUpperCase())];
  expect(capitals.predictions).toEqual(plain.predictions);
  expect(plain.results.notes.join()).not.toContain("never saw");
  expect((await respelt((site) => site.replace("b", "c"))).results.notes.join()).toMatch(
    /never saw these values of "site".*: c/,
  );
});

test("new people of one class get an accuracy, and no claim that the classes were told apart", async () => {
  const { predict } = await library();
  const { study, out } = newStudy();
  writeFileSync(study, JSON.stringify({ ...JSON.parse(readFileSync(study, "utf8")), where: { group: "patient" } }));
  const { results } = await predict(modelFile, study);
  expect(Object.keys(results.models.combined.metrics)).toEqual(["accuracy", "sensitivity", "brier"]);
  const report = readFileSync(join(out, "report.html"), "utf8");
  expect(report).toContain("They are all of one class");
  expect(report).not.toMatch(/classified “|NaN/);
  expect(report).toMatch(/95% CIs treat the \d+ people as the sampling units\./);
});

test.each([
  [{ combine: "kernel-sum", model: "svm" }, /The combined model was a support vector machine/],
  [
    { combine: { method: "tree", protocol: "published" }, model: "lda" },
    /It learnt only from outputs that were cross-v/,
  ],
])("the report describes the saved combiner, whatever the new study says: %j", async (settings, text) => {
  const { predict, run } = await library();
  const folder = temporaryFolder();
  const quick = { target: "group", positive: "patient", permutations: 0, validation: { folds: 2 } };
  writeFileSync(join(folder, "study.yaml"), JSON.stringify({ ...writePeople(folder, 0, 20), ...quick, ...settings }));
  const { model } = await run(join(folder, "study.yaml"), { out: false });
  const { study, out } = newStudy();
  writeFileSync(study, JSON.stringify({ ...JSON.parse(readFileSync(study, "utf8")), ...settings, model: "logistic" }));
  await predict(model, study);
  expect(readFileSync(join(out, "report.html"), "utf8")).toMatch(text);
});

describe("the permutations of new people", () => {
  /** Four in five are patients at one site, and one in five at the other. `x` knows the site alone. */
  const people = (first) =>
    noise(first, 60, 2).map(([x, y], i) => ({
      participant_id: `p${first + i}`,
      site: i < 30 ? "north" : "south",
      group: i % 5 < 1 !== i < 30 ? "patient" : "control",
      x: x + 5 * (i < 30),
      y,
    }));
  const study = { target: "group", sources: { x: { columns: "x" }, y: { columns: "y" } }, permutations: 199 };
  async function validated(training, validation) {
    const { predict, run } = await library();
    const { model } = await run({ ...study, samples: people(0), model: "lda", permutations: 0, validation: training });
    return (await predict(model, { ...study, samples: people(100), validation })).results.models;
  }

  test("keep to the blocks of the training study, or of their own", async () => {
    const bySite = { permute_within: "site" };
    expect((await validated()).x.p_value).toBe(0.005);
    expect((await validated(bySite)).x.p_value).toBeGreaterThan(0.2);
    expect((await validated(undefined, bySite)).x.p_value).toBeGreaterThan(0.2);
  });

  test("give each source a family-wise p between its own and Bonferroni's, wherever the other's null lies", async () => {
    // Within sites, x scores about 80% in every permutation, which must not hide y.
    for (const training of [undefined, { permute_within: "site" }]) {
      const { y } = await validated(training);
      expect(y.p_value_familywise).toBeGreaterThanOrEqual(y.p_value);
      expect(y.p_value_familywise).toBeLessThanOrEqual(2 * y.p_value);
    }
  });
});

describe("a file of format 1", () => {
  // Ridge with alpha = 2, trained unscaled on x = 1, 2, …, 6 and y = 2x: the slope is 2 × 17.5 / (17.5 + 2).
  test("gives the closed-form ridge prediction", async () => {
    const { predict } = await library();
    const samples = [0, 10].map((x) => ({ participant_id: `p${x}`, x }));
    const { predictions } = await predict("test/fixtures/models/format-1-ridge.brainfold", {
      samples,
      sources: { dose: { columns: "x" } },
    });
    expectClose(
      predictions.map(({ predicted }) => predicted),
      [0, 10].map((x) => 7 + (35 / 19.5) * (x - 3.5)),
      1e-6,
    );
  });

  test("knows its training samples by their images, and by their table", async () => {
    const { predict } = await library();
    const { results } = await predict("test/fixtures/models/format-1-combined.brainfold", mixedStudy());
    expect(results.design.people).toBe(20);
    const folder = temporaryFolder();
    writeFileSync(
      join(folder, "doses.csv"),
      ["participant_id,x,y", ...range(6, (i) => `p${i},${i + 1},${2 * i + 2}`)].join("\n"),
    );
    const study = { samples: join(folder, "doses.csv"), sources: { dose: { columns: "x" } } };
    expect((await predict("test/fixtures/models/format-1-ridge.brainfold", study)).results.same_sample).toBe(true);
  });

  test("with images, ComBat, confounds and a combiner opens whole, and still tells new simulated groups apart", async () => {
    const { predict } = await library();
    const { results } = await predict("test/fixtures/models/format-1-combined.brainfold", newStudy().study, {
      out: false,
    });
    expect(Object.keys(results.models)).toEqual(["grey", "clinic", "combined"]);
    expect(results.models.combined.metrics.balanced_accuracy).toBeGreaterThan(0.85);
  });
});
