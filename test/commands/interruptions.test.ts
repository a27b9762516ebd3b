import type { ChildProcess } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test, vi } from "vitest";
import { brainfold, cliFile, execute, library, temporaryFolder } from "../support/cli.ts";
import { isPermuting, outputsOf, writeSmallStudy } from "../support/small-study.ts";

const PERMUTATIONS = 20;
const study = writeSmallStudy(temporaryFolder(), { permutations: PERMUTATIONS });
const newOut = () => join(temporaryFolder(), "out");
let uninterrupted: Record<string, string>;

beforeAll(async () => {
  const out = newOut();
  await (await library()).run(study, { out, jobs: 2 });
  uninterrupted = outputsOf(out);
  expect(JSON.parse(uninterrupted["results.json"]).models.scores.permutations.count).toBe(PERMUTATIONS);
});

test.each(["SIGKILL", "SIGINT", "SIGUSR1"])("after %s, a run continues to the very same files", async (signal) => {
  const out = newOut();
  let child: ChildProcess;
  const endless = ["run", study, "--out", out, "--jobs", "1", "--permutations", "100000"];
  const ending = brainfold(endless, { onSpawn: (spawned) => (child = spawned) });
  try {
    await vi.waitUntil(() => isPermuting(out), { timeout: 60_000, interval: 10 });
    // As under nohup, a hang-up does not end a run that writes to no terminal.
    child.kill("SIGHUP");
    await expect((await library()).run(study, { out })).rejects.toThrow("Another run is using this folder");
  } finally {
    child.kill(signal);
  }
  expect((await ending).signal).toBe(signal);
  expect(JSON.parse(readFileSync(join(out, "results.json"), "utf8")).status).toBe("observed");
  expect(existsSync(join(out, "INCOMPLETE-run.txt"))).toBe(true);

  const notes = [];
  await (await library()).run(study, { out, onNote: (text) => notes.push(text) });
  expect(notes.join()).toContain("Continuing");
  expect(outputsOf(out)).toEqual(uninterrupted);
});

const runUnderLimit = (gibibytes, args) =>
  execute("sh", ["-c", `ulimit -v ${gibibytes * 2 ** 20}; exec "$@"`, "sh", process.execPath, ...args]);

test.runIf(process.platform === "linux").each([2, 16])(
  "a run needs no option under ulimit -v of %i GiB",
  async (limit) => {
    const [cliOut, libraryOut] = [newOut(), newOut()];
    const script = `const { run } = await import(process.argv[1]);
    await run(process.argv[2], { out: process.argv[3], jobs: 2 });`;
    for (const args of [
      [cliFile, "run", study, "--jobs", "2", "--out", cliOut],
      ["--input-type=module", "-e", script, join(cliFile, "../index.js"), study, libraryOut],
    ]) {
      const { status, stderr } = await runUnderLimit(limit, args);
      expect(status, stderr).toBe(0);
    }
    expect([outputsOf(cliOut), outputsOf(libraryOut)]).toEqual([uninterrupted, uninterrupted]);
  },
);

test("shards and a merge give the very same files, and the merge names the shard that it lacks", async () => {
  const out = newOut();
  const { run } = await library();
  await Promise.all(["1/3", "3/3"].map((shard) => run(study, { out, shard, jobs: 1 })));
  expect(outputsOf(out)).toEqual({});
  const early = await brainfold(["merge", study, "--out", out]);
  expect(early).toMatchObject({ status: 2, stderr: expect.stringContaining("unfinished: 2 of 3") });
  expect((await brainfold(["run", study, "--out", out, "--shard", "2/3"])).status).toBe(0);
  await (await library()).merge(study, { out });
  expect(outputsOf(out)).toEqual(uninterrupted);
});

test("changed data or settings reuse nothing, while more permutations extend a run", async () => {
  const folder = temporaryFolder();
  const { run } = await library();
  async function continues(settings, shift) {
    const notes = [];
    await run(writeSmallStudy(folder, { permutations: 3, ...settings }, shift), { onNote: (text) => notes.push(text) });
    return notes.join().includes("Continuing");
  }
  expect(await continues({})).toBe(false);
  expect(await continues({}, 0.4001)).toBe(false);
  for (const settings of [{ seed: 2 }, { model: { type: "lda" } }, { validation: { folds: 4 } }, { scale: "centre" }])
    expect(await continues(settings)).toBe(false);
  expect(await continues({ permutations: PERMUTATIONS })).toBe(true);
  expect(outputsOf(join(folder, "results"))).toEqual(uninterrupted);
});

test("someone else's file is refused before any work, and others survive a run", async () => {
  const out = newOut();
  const { run } = await library();
  mkdirSync(out);
  writeFileSync(join(out, "notes.txt"), "mine");
  await run(study, { out, permutations: 0 });
  await run(study, { out, permutations: 1 });
  expect(outputsOf(out)["notes.txt"]).toBe("mine");

  const taken = temporaryFolder();
  writeFileSync(join(taken, "report.html"), "mine");
  await expect(run(study, { out: taken })).rejects.toThrow("in the way");
  expect(outputsOf(taken)).toEqual({ "report.html": "mine" });
  expect(existsSync(join(taken, ".brainfold"))).toBe(false);
});
