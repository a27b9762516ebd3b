import { copyFileSync, cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { library, temporaryFolder } from "../support/cli.ts";
import { noise } from "../support/plan.ts";
import { outputsOf, writeSmallStudy } from "../support/small-study.ts";

const folder = temporaryFolder();
const at = (path) => join(folder, path);
const options = { jobs: 1 };
const ids = Array.from({ length: 30 }, (_, i) => `p${i}`);
let first;

beforeAll(async () => {
  const { run } = await library();
  const quick = { model: "lda", validation: { repeats: 1 }, permutations: 5 };
  copyFileSync(writeSmallStudy(folder, { ...quick, where: { participant_id: ids } }), at("part.yaml"));
  await run(writeSmallStudy(folder, quick), options);
  first = outputsOf(at("results"));
  await run(at("part.yaml"), options);
});

test("two study files in one folder keep their own results", () => {
  expect(outputsOf(at("results"))).toEqual(first);
  expect(JSON.parse(readFileSync(at("results-part/results.json"), "utf8")).design.samples).toBe(30);
});

test("another model's predictions are replaced only where the folder is named", async () => {
  const { predict } = await library();
  const using = (results, out) => predict(at(`${results}/model.brainfold`), at("study.yaml"), { ...options, out });
  await using("results");
  await using("results");
  await expect(using("results-part")).rejects.toThrow("it holds the results of results");
  await using("results-part", at("predictions"));
});

test("a model replaces its predictions after it has moved, and so does a new model at the same path", async () => {
  const { predict } = await library();
  copyFileSync(at("study.yaml"), at("moved.yaml"));
  const predictWith = (original, copy) => {
    copyFileSync(at(`${original}/model.brainfold`), at(copy));
    return predict(at(copy), at("moved.yaml"), options);
  };
  const readPredictions = () => readFileSync(at("predictions-moved/predictions.tsv"), "utf8");
  await predictWith("results", "first.brainfold");
  await predictWith("results", "second.brainfold");
  const previous = readPredictions();
  await expect(predictWith("results-part", "first.brainfold")).rejects.toThrow("results of second.brainfold");
  await predictWith("results-part", "second.brainfold");
  expect(readPredictions()).not.toBe(previous);
});

test("outputs that were copied without `.brainfold` are refused with that cause", async () => {
  cpSync(at("results"), at("copy"), { recursive: true, filter: (path) => !/[\\/]\.brainfold$/.test(path) });
  const { run } = await library();
  await expect(run(at("study.yaml"), { ...options, out: at("copy") })).rejects.toThrow("no hidden `.brainfold`");
});

test("samples that trained a model are never validated as new, but others with their ids are", async () => {
  const { predict } = await library();
  const validated = async (results, study) => {
    const found = await predict(at(`${results}/model.brainfold`), study, { ...options, out: false });
    const { design, same_sample, models } = found.results;
    return [found.predictions.length, design.samples, same_sample, models.scores.p_value !== null];
  };
  expect(await validated("results", at("study.yaml"))).toEqual([40, 40, true, false]);
  expect(await validated("results-part", at("study.yaml"))).toEqual([40, 10, undefined, true]);
  const samples = noise(1, 40, 3).map(([a, b, c], i) => ({
    participant_id: `p${i}`,
    group: i % 2 ? "patient" : "control",
    a,
    b,
    c,
  }));
  const strangers = { samples, sources: { scores: { columns: ["a", "b", "c"] } } };
  expect(await validated("results", strangers)).toEqual([40, 40, undefined, true]);
});

test("training people are recognised in another samples table by the data file that it shares", async () => {
  const { predict, run } = await library();
  const own = temporaryFolder();
  const sources = { scores: { table: at("people.tsv"), columns: ["a", "b"] } };
  await run(writeSmallStudy(own, { sources, model: "lda", permutations: 0 }), options);
  writeFileSync(join(own, "people.tsv"), "participant_id\tgroup\np3\tpatient\np0\tcontrol\n");
  const { results } = await predict(join(own, "results/model.brainfold"), join(own, "study.yaml"), options);
  expect(results.same_sample).toBe(true);
});

test("a person's other rows are new to a model only where it decodes within people", async () => {
  const { predict, run } = await library();
  const samples = Array.from({ length: 48 }, (_, i) => ({
    participant_id: `p${i >> 3}`,
    run: (i >> 1) % 4,
    mood: i % 2 ? "sad" : "calm",
    x: Math.sin(i * i) + (i % 2),
  }));
  const study = { samples, target: "mood", sources: { x: { columns: "x" } }, model: "lda", permutations: 0 };
  const isSame = async (leave_out) => {
    const { model } = await run({ ...study, where: { run: [0, 1, 2] }, validation: { leave_out } }, options);
    return (await predict(model, { ...study, where: { run: 3 } }, options)).results.same_sample;
  };
  expect([await isSame("run"), await isSame("participant_id")]).toEqual([undefined, true]);
});
