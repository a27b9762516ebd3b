import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, describe, expect, test } from "vitest";
import { readVolume } from "../../src/io/nifti/read.ts";
import { brainfold, library, temporaryFolder } from "../support/cli.ts";
import { writeImage } from "../support/nifti.ts";
import { noise, range } from "../support/plan.ts";
import { outputsOf } from "../support/small-study.ts";

const SHAPE = [14, 12, 10];
const VOXELS = 14 * 12 * 10;
const RAS = [
  [4, 0, 0, -26],
  [0, 4, 0, -22],
  [0, 0, 4, -18],
  [0, 0, 0, 1],
];
const LAS = RAS.with(0, [-4, 0, 0, 26]);
const SITE = [-14, 2, 2];

const millimetres = (voxel) => [
  4 * (voxel % 14) - 26,
  4 * (Math.floor(voxel / 14) % 12) - 22,
  4 * Math.floor(voxel / 168) - 18,
];
const isPlanted = (voxel) => Math.hypot(...millimetres(voxel).map((value, axis) => value - SITE[axis])) < 7;
const rowsOf = (file) =>
  readFileSync(file, "utf8")
    .trimEnd()
    .split("\n")
    .map((line) => line.split("\t"));
const resultsIn = (folder) => JSON.parse(readFileSync(join(folder, "results.json"), "utf8"));

/** 100 simulated people, enough for the threads to share one Gram matrix, with an effect in the left hemisphere. */
function writeStudy(settings = {}, affine = RAS) {
  const folder = temporaryFolder();
  const images = noise(1, 100, VOXELS, (i, voxel) => 10 + (isPlanted(voxel) && i % 3 === 0 ? 2 : 0));
  const stored = (image) => (affine === RAS ? image : image.map((_, voxel) => image[voxel + 13 - 2 * (voxel % 14)]));
  writeImage(join(folder, "all.nii.gz"), {
    shape: [...SHAPE, 100],
    values: images.flatMap(stored),
    sform: affine,
    pixdim: [4, 4, 4, 1],
  });
  const people = range(
    100,
    (i) =>
      `p${i}\t${i % 3 ? "control" : "patient"}\t${20 + ((i * 13) % 40)}\t${"ab"[i % 2]}\t${Math.sin(i).toFixed(3)}`,
  );
  writeFileSync(join(folder, "people.tsv"), ["participant_id\tgroup\tage\tsite\tiq", ...people].join("\n"));
  const study = {
    samples: "people.tsv",
    target: "group",
    positive: "patient",
    sources: { grey: { images: "all.nii.gz" } },
    validation: { folds: 4, repeats: 2 },
    permutations: 19,
  };
  writeFileSync(join(folder, "study.yaml"), JSON.stringify({ ...study, ...settings }));
  return { folder, study: join(folder, "study.yaml"), out: join(folder, "results") };
}

describe("a study of images", () => {
  let paths;
  beforeAll(async () => {
    paths = writeStudy({ report_by: ["site"], prevalence: 0.1 });
    expect(await brainfold(["run", paths.study])).toMatchObject({ status: 0 });
  });

  test("writes every promised file", () => {
    const maps = ["weight", "pattern", "gmap"].map((kind) => `maps/grey_${kind}.nii.gz`);
    const files = ["report.html", "results.json", "predictions.tsv", "clusters.tsv", "model.brainfold", ...maps];
    expect(Object.keys(outputsOf(paths.out))).toEqual(expect.arrayContaining(files));
  });

  test("its metrics are those of its predictions, which hold each person once a repeat", () => {
    const [header, ...rows] = rowsOf(join(paths.out, "predictions.tsv"));
    expect(header.slice(0, 9)).toEqual(
      "model participant_id row repeat fold observed predicted score probability".split(" "),
    );
    expect(rows.map((row) => row.slice(1, 4).join())).toEqual(
      range(200, (i) => `p${i % 100},${(i % 100) + 1},${i < 100 ? 1 : 2}`),
    );
    const recall = (name) =>
      rows.filter((row) => row[5] === name && row[6] === name).length / rows.filter((row) => row[5] === name).length;
    const { metrics, p_value, by } = resultsIn(paths.out).models.grey;
    expect(metrics.sensitivity).toBeCloseTo(recall("patient"), 12);
    expect(metrics.balanced_accuracy).toBeCloseTo((recall("patient") + recall("control")) / 2, 12);
    expect([p_value, by.site.a.samples]).toEqual([0.05, 50]);
    for (const row of rows) {
      const [score, p, adjusted] = [row[7], row[8], row[header.indexOf("adjusted_probability")]].map(Number);
      expect([score > 0, p > 0.5]).toEqual([row[6] === "patient", row[6] === "patient"]);
      expect(adjusted).toBeCloseTo(p / (p + 9 * (1 - p)), 12);
    }
  });
});

test("a left effect is mapped and tabulated as left, and scores the same, from RAS and LAS images", async () => {
  const { run } = await library();
  const scores = [];
  for (const affine of [RAS, LAS]) {
    const { study, out } = writeStudy({ permutations: 0 }, affine);
    const { maps, models } = await run(study);
    const [strongest] = maps.find(({ kind }) => kind === "weight").clusters;
    expect(strongest.hemisphere).toBe("left");
    expect(Math.hypot(...strongest.peak_mm.map((value, axis) => value - SITE[axis]))).toBeLessThan(7);
    expect(
      (await readVolume(join(out, "maps/grey_weight.nii.gz"))).grid.affine.flat().map((value) => value + 0),
    ).toEqual(affine.flat());
    scores.push(models.grey.metrics.brier);
  }
  expect(scores[0]).toBeCloseTo(scores[1], 5);
});

test.each([
  [
    "the default model, stopping early",
    { target: "site", positive: "a", permutations: undefined, validation: { folds: 3 } },
  ],
  [
    "a tree over tuned selection, a table and confounds",
    {
      sources: {
        grey: { images: "all.nii.gz", select: { method: "t-test", keep: [10, 100] } },
        clinic: { columns: ["iq"] },
      },
      confounds: ["age"],
      combine: { method: "tree" },
      permutations: 6,
    },
  ],
  ["ridge with a stated alpha", { target: "age", positive: undefined, model: { type: "ridge", alpha: 100 } }],
  [
    "a searchlight",
    { searchlight: { radius: 4 }, model: { type: "lda", balance: false }, validation: { folds: 2 }, permutations: 0 },
  ],
])("one seed gives the same bytes on 1 and 2 threads: %s", async (_, settings) => {
  const { run } = await library();
  const { study, folder } = writeStudy(settings);
  for (const jobs of [1, 2]) await run(study, { jobs, out: join(folder, `${jobs}`) });
  expect(outputsOf(join(folder, "2"))).toEqual(outputsOf(join(folder, "1")));
});

describe("studies in memory", () => {
  const moods = ["calm", "happy", "sad"];
  const samples = range(72, (i) => ({
    participant_id: `p${Math.floor(i / 24)}`,
    run: Math.floor(i / 6) % 4,
    mood: moods[i % 3],
  }));
  const matrix = noise(2, 72, 12, (i, j) => (j % 3 === i % 3 ? 1.5 : 0));
  const study = {
    samples,
    target: "mood",
    sources: { betas: { matrix } },
    validation: { leave_out: "run" },
    permutations: 19,
  };

  test("three classes give one model with a probability for each, or one model for each pair", async () => {
    const { run } = await library();
    const joint = await run({ ...study, model: "lda" });
    expect(joint.models.betas.metrics.balanced_accuracy).toBeGreaterThan(0.8);
    for (const { extra } of joint.predictions)
      expect(moods.reduce((sum, mood) => sum + extra[`probability_${mood}`], 0)).toBeCloseTo(1);
    const { models, predictions } = await run({ ...study, model: { type: "svm", classes: "pairwise" } });
    expect(Object.keys(models)).toEqual(["betas_calm-vs-happy", "betas_calm-vs-sad", "betas_happy-vs-sad"]);
    expect(Object.values(models).map(({ samples, p_value }) => [samples, p_value])).toEqual(range(3, () => [48, 0.05]));
    for (const { row, observed } of predictions) expect(observed).toBe(samples[row - 1].mood);
  });

  test("progress counts the analyses of every person and pair", async () => {
    const { run } = await library();
    const seen = new Set();
    const onProgress = ({ analyses }) => analyses && seen.add(`${analyses.done}/${analyses.total}`);
    await run({ ...study, each: "participant_id", model: { type: "lda", classes: "pairwise" } }, { onProgress });
    expect([...seen]).toEqual(range(9, (done) => `${done}/9`));
  });

  test("the smallest p of a pairwise study is that of its pairs", async () => {
    const { run } = await library();
    const { design } = await run({
      samples: range(12, (i) => ({ participant_id: `p${i}`, mood: moods[i % 3] })),
      target: "mood",
      sources: { betas: { matrix: noise(2, 12, 3) } },
      model: { type: "svm", classes: "pairwise" },
      validation: { folds: 2 },
      permutations: 99,
    });
    // Four of eight can be chosen in 70 ways, and each scores as its mirror image does.
    expect(design.smallest_p).toBe(2 / 70);
  });

  test("`each` gives a folder for each person, and tests their mean", async () => {
    const { run } = await library();
    const out = join(temporaryFolder(), "out");
    const { models } = await run({ ...study, each: "participant_id" }, { out });
    const own = ["p0", "p1", "p2"].map((person) => resultsIn(join(out, person)).models.betas);
    expect(models.betas.metrics.accuracy).toBeCloseTo(
      own.reduce((sum, { metrics }) => sum + metrics.accuracy, 0) / 3,
      12,
    );
    expect([models.betas.p_value, existsSync(join(out, "report.html"))]).toEqual([0.05, true]);
    expect(own[0].permutations.null_distribution).not.toEqual(own[1].permutations.null_distribution);
  });
});

test("a group in which everyone scores 100% still has an interval", async () => {
  const { run } = await library();
  const samples = range(48, (i) => ({ participant_id: `p${i >> 4}`, run: (i >> 2) % 4, mood: i % 2 ? "sad" : "calm" }));
  const sources = { betas: { matrix: noise(4, 48, 3, (i) => 20 * (i % 2)) } };
  const { models } = await run({
    samples,
    target: "mood",
    sources,
    each: "participant_id",
    validation: { leave_out: "run" },
    permutations: 0,
  });
  expect(models.betas.metrics.accuracy).toBe(1);
  expect(models.betas.intervals.accuracy[0]).toBeLessThan(0.95);
});

test("confounds are also reported alone", async () => {
  const { run } = await library();
  const samples = range(40, (i) => ({
    participant_id: `p${i}`,
    group: i % 2 ? "patient" : "control",
    age: 30 + 8 * (i % 2) + 6 * Math.sin(i),
  }));
  const results = await run({
    samples,
    target: "group",
    sources: { x: { matrix: noise(3, 40, 5) } },
    confounds: "age",
    permutations: 0,
  });
  expect(results.confounds_alone.columns).toEqual(["age"]);
  expect(results.confounds_alone.metrics.auc).toBeGreaterThan(0.8);
});
