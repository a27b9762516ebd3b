/** What an earlier release left on disk. A failure here is a broken promise, so the fixtures are never rewritten. */
import { createHash } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { toJSONSchema } from "zod/mini";
import { modelSchema } from "../../src/io/model-file/schema.ts";
import { library, temporaryFolder } from "../support/cli.ts";
import { expectClose } from "../support/reference.ts";
import { storedPeople } from "../support/stored-people.ts";

const FOLDER = "test/fixtures/models";
/** Each was trained on `storedPeople(0, 30)`. */
const stored = readdirSync(FOLDER).flatMap((file) => (file.endsWith(".tsv") ? join(FOLDER, file.slice(0, -4)) : []));

function columnsOf(file) {
  const [header, ...rows] = readFileSync(file, "utf8")
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split("\t"));
  return Object.fromEntries(header.map((name, j) => [name, rows.map((row) => row[j])]));
}

test.each(stored)("%s predicts what it did when it was saved", async (name) => {
  const out = temporaryFolder();
  await (await library()).predict(`${name}.brainfold`, { ...storedPeople(100, 12), permutations: 0 }, { out, jobs: 1 });
  const now = columnsOf(join(out, "predictions.tsv"));
  const words = (cells) => cells.map((cell) => (Number.isNaN(Number(cell)) ? cell : "a number"));
  const numbers = (cells) => cells.map((cell) => Number(cell) || 0);
  for (const [column, then] of Object.entries(columnsOf(`${name}.tsv`))) {
    expect(words(now[column]), column).toEqual(words(then));
    expectClose(numbers(now[column]), numbers(then), 1e-5, column);
  }
});

test("the stored models hold every kind of step, rule and link that a file may have", () => {
  const wanted = new Set(['"gaussian":', '"spread":', '"join":', '"knots":', '"regression":{']);
  JSON.stringify(toJSONSchema(modelSchema, { unrepresentable: "any" }), (key, value) => {
    if (key === "kind" || key === "link")
      for (const one of value.enum ?? [value.const]) wanted.add(`"${key}":"${one}"`);
    return value;
  });
  expect(wanted).toContain('"kind":"cap"');
  const files = stored.map((name) => readFileSync(`${name}.brainfold`, "latin1")).join();
  expect([...wanted].filter((text) => !files.includes(text))).toEqual([]);
});

test("a model of format 2 recognises its people by a few columns of another table", async () => {
  const { samples, sources } = storedPeople(0, 40);
  const study = { samples, sources: { clinic: sources.clinic }, permutations: 0 };
  const { results } = await (await library()).predict(join(FOLDER, "format-2-profile.brainfold"), study, { jobs: 1 });
  expect(results.design.people).toBe(10);
});

test("a results folder of the first release is known as Brainfold's own, and can be run into again", async () => {
  const out = temporaryFolder();
  mkdirSync(join(out, ".brainfold"));
  writeFileSync(join(out, "results.json"), "{}");
  const digest = createHash("sha256").update("{}").digest("hex");
  writeFileSync(join(out, ".brainfold/run.manifest"), `${digest}  results.json\n`);
  const study = { ...storedPeople(0, 30), target: "severity", permutations: 0, validation: { folds: 2, repeats: 1 } };
  await (await library()).run(study, { out, jobs: 1 });
  expect(JSON.parse(readFileSync(join(out, "results.json"), "utf8")).status).toBe("complete");
});
