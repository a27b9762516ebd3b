import { cpSync, existsSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { brainfold, cliFile, execute, library, temporaryFolder } from "../support/cli.ts";
import { outputsOf } from "../support/small-study.ts";
import { TINY_GLM, TINY_STUDY, writeDocument, writeTinyInputs } from "../support/tiny-inputs.ts";

const directory = temporaryFolder();
const getPath = (path) => join(directory, path);
const writeStudy = (settings) => writeDocument(directory, "study.yaml", { ...TINY_STUDY, ...settings });
const withMask = (mask) => ({ sources: { grey: { ...TINY_STUDY.sources.grey, mask } } });
const options = { jobs: 1 };
const SELECTION_MAP = "maps/grey_selection.nii.gz";

beforeAll(async () => {
  await writeTinyInputs(directory);
  await (await library()).run(writeStudy({ select: "t-test" }), options);
});

async function expectRefusal(outputDirectory, code, command) {
  const previousFiles = outputsOf(getPath(outputDirectory));
  const error = await command(await library()).catch((rejection) => rejection);
  expect(error.problems).toMatchObject([{ code }]);
  expect(outputsOf(getPath(outputDirectory))).toEqual(previousFiles);
}

test("run refuses to remove its mask, by any path, and accepts it with another output directory", async () => {
  symlinkSync(getPath(`results/${SELECTION_MAP}`), getPath("link.nii.gz"));
  for (const mask of [`results/${SELECTION_MAP}`, "link.nii.gz"]) {
    const study = writeStudy(withMask(mask));
    await expectRefusal("results", "input-in-output", ({ run }) => run(study, options));
    await expectRefusal("results", "input-in-output", ({ run }) => run(study, { ...options, shard: "1/2" }));
  }
  await (await library()).run(getPath("study.yaml"), { ...options, out: getPath("masked") });
  expect(existsSync(getPath("masked/model.brainfold"))).toBe(true);
});

test("submit refuses such a study before it queues a job", async () => {
  const binDirectory = temporaryFolder();
  for (const program of ["sbatch", "squeue"])
    writeFileSync(join(binDirectory, program), "#!/bin/sh\n", { mode: 0o755 });
  const args = ["run", writeStudy(withMask(`results/${SELECTION_MAP}`)), "--executor", "slurm"];
  const { status, stderr } = await brainfold(args, { env: { PATH: binDirectory } });
  expect([status, stderr]).toEqual([2, expect.stringContaining("This input is an earlier output")]);
  expect(existsSync(getPath("results/.brainfold/slurm"))).toBe(false);
});

test("univariate refuses to replace its background, under each too", async () => {
  await (await library()).univariate(writeStudy({ each: "site" }), options);
  const [map] = readdirSync(getPath("univariate/south/maps"));
  const study = writeStudy({ each: "site", background: `univariate/south/maps/${map}` });
  await expectRefusal("univariate", "input-in-output", ({ univariate }) => univariate(study, options));
});

test("predict refuses to replace a table that its study names, even if the model does not read it", async () => {
  const model = getPath("results/model.brainfold");
  await (await library()).predict(model, writeStudy({}), options);
  const study = writeStudy({ sources: { ...TINY_STUDY.sources, scores: { table: "predictions/predictions.tsv" } } });
  await expectRefusal("predictions", "input-in-output", ({ predict }) => predict(model, study, options));
});

test("glm refuses to replace its samples table", async () => {
  await (await library()).glm(writeDocument(directory, "glm.yaml", TINY_GLM), options);
  const specification = writeDocument(directory, "glm.yaml", { ...TINY_GLM, samples: "first-level/runs.tsv" });
  await expectRefusal("first-level", "input-in-output", ({ glm }) => glm(specification, options));
});

test("univariate refuses to compare with a directory that is marked as incomplete", async () => {
  cpSync(getPath("results"), getPath("interrupted"), { recursive: true });
  writeFileSync(getPath("interrupted/INCOMPLETE-run.txt"), "");
  const study = writeStudy({ univariate: { compare_with: "interrupted" } });
  await expectRefusal("univariate", "incomplete-results", ({ univariate }) => univariate(study, options));
});

test("demo refuses real results, with or without an origin record, and inside its own directory", async () => {
  const runDemo = ({ demo }) => demo("severity", { ...options, out: getPath("real") });
  cpSync(getPath("results"), getPath("real"), { recursive: true });
  await expectRefusal("real", "unwritable-folder", runDemo);
  writeFileSync(getPath("real/.brainfold/demo.manifest"), "");
  await expectRefusal("real", "unwritable-folder", runDemo);
  rmSync(getPath("real/.brainfold/run.origin"));
  await expectRefusal("real", "unwritable-folder", runDemo);
});

test.runIf(process.platform === "linux")("init leaves no file where a write fails", async () => {
  const out = temporaryFolder();
  const args = ["-c", 'ulimit -f 1; exec "$@"', "sh", process.execPath, cliFile, "init", getPath("grey"), "--out", out];
  const { status, stderr } = await execute("sh", args);
  expect([status, stderr, readdirSync(out)]).toEqual([1, expect.stringContaining("disk is full"), []]);
});
