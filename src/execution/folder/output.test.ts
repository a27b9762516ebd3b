import { createHash } from "node:crypto";
import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, symlinkSync, writeFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { temporaryFolder } from "../../../test/support/cli.ts";
import { outputsOf } from "../../../test/support/small-study.ts";
import { withEnvironment } from "../../commands/environment.ts";
import { InputError } from "../../problems.ts";

vi.mock("node:fs/promises", async (original) => {
  const actual = await original<typeof import("node:fs/promises")>();
  return { ...actual, writeFile: vi.fn(actual.writeFile) };
});

vi.mock("node:fs", async (original) => {
  const actual = await original<typeof import("node:fs")>();
  return { ...actual, renameSync: vi.fn(actual.renameSync) };
});
const { renameSync: renameFile } = await vi.importActual<typeof import("node:fs")>("node:fs");
afterEach(() => vi.mocked(renameSync).mockImplementation(renameFile));

const writeAll = (out, files, options = {}) =>
  withEnvironment({ out, ...options }, async ({ output }) => {
    for (const [path, text] of Object.entries(files)) await output.write(path, await text);
  });
const listing = (out) =>
  readdirSync(out, { recursive: true })
    .filter((path) => !path.startsWith(".brainfold"))
    .sort();
const read = (out, path) => readFileSync(join(out, path), "utf8");

test("a refused first run leaves no directory, even after a write", async () => {
  const out = join(temporaryFolder(), "new/results");
  const refused = withEnvironment({ out }, async ({ output }) => {
    await output.write("maps/a", "1");
    throw new InputError({ code: "x", message: "Bad." });
  });
  await expect(refused).rejects.toThrow("Bad.");
  expect(existsSync(join(out, ".."))).toBe(false);
});

test("a second run replaces and clears the first one's files, and leaves everything else", async () => {
  const out = temporaryFolder();
  await writeAll(out, { a: "1", "maps/old": "1", "sub/figures/old": "1" });
  await writeAll(out, { "maps/effect": "glm" }, { command: "glm" });
  writeFileSync(join(out, "maps/mine"), "mine");
  await writeAll(out, { a: "2" });
  expect(listing(out)).toEqual(["a", "maps", "maps/effect", "maps/mine"]);
  expect(read(out, "a")).toBe("2");
});

test("a foreign or other command's file is refused by name, and survives", async () => {
  const out = temporaryFolder();
  await writeAll(out, { other: "mine" }, { command: "predict" });
  writeFileSync(join(out, "foreign"), "mine");
  const paths = ["foreign", "other"];
  const error = await withEnvironment({ out }, async ({ output }) => output.reserve([...paths, "new"])).catch((e) => e);
  expect(error.problems.map(({ file }) => file)).toEqual(paths.map((path) => join(out, path)));
  for (const path of [...paths, "foreign/inside"])
    await expect(writeAll(out, { new: "2", [path]: "2" })).rejects.toThrow(InputError);
  expect(outputsOf(out)).toEqual({ foreign: "mine", other: "mine" });
});

test("an edited file is refused before the command starts, even if it would not be overwritten", async () => {
  const out = temporaryFolder();
  await writeAll(out, { a: "1", "figures/b": "1" });
  writeFileSync(join(out, "figures/b"), "mine");
  const command = vi.fn();
  await expect(withEnvironment({ out }, command)).rejects.toThrow(join(out, "figures/b"));
  expect(command).not.toHaveBeenCalled();
});

test.each(["a", "stale", "new"])("a change to %s during the run is refused, and nothing is replaced", async (path) => {
  const out = temporaryFolder();
  await writeAll(out, { a: "1", b: "1", stale: "1" });
  const refused = withEnvironment({ out }, async ({ output }) => {
    for (const name of ["b", "a", "new"]) await output.write(name, "2");
    writeFileSync(join(out, path), "mine");
  });
  await expect(refused).rejects.toThrow(join(out, path));
  expect(outputsOf(out)).toEqual({ a: "1", b: "1", stale: "1", [path]: "mine" });
});

test("a failed run changes nothing", async () => {
  const out = temporaryFolder();
  await writeAll(out, { a: "1", b: "1" });
  await expect(writeAll(out, { a: "2", c: "2", "..": "" })).rejects.toThrow();
  expect(outputsOf(out)).toEqual({ a: "1", b: "1" });
});

test.each([1, 2, 3, 4, 5, 6])("EPERM at rename %i names the file and is rolled back", async (failingIndex) => {
  const out = temporaryFolder();
  const previous = { a: "1", "old/b": "1", c: "1" };
  await writeAll(out, previous);
  let renameCount = 0;
  vi.mocked(renameSync).mockImplementation((source, destination) => {
    if (++renameCount === failingIndex) throw Object.assign(new Error("not permitted"), { code: "EPERM" });
    renameFile(source, destination);
  });
  const error = await writeAll(out, { a: "2", "new/b": "2", c: "2" }).catch((e) => e);
  const expectedPath = ["c", "old/b", "a", "a", "new/b", "c"][failingIndex - 1];
  expect(error.problems).toMatchObject([{ code: "unwritable-file", file: join(out, expectedPath) }]);
  expect([outputsOf(out), listing(out)]).toEqual([previous, ["a", "c", "old", "old/b"]]);
});

test("interim files are published with a marker, but never replace a complete analysis", async () => {
  const out = temporaryFolder();
  const failAfterInterim = (text) =>
    withEnvironment({ out }, async ({ output }) => {
      await output.write("a", text);
      throw new Error(read(await output.publishInterim(), "a"));
    });
  for (const text of ["first", "second"]) {
    await expect(failAfterInterim(text)).rejects.toThrow(text);
    expect(outputsOf(out)).toEqual({ a: text, "INCOMPLETE-run.txt": expect.stringContaining("brainfold run") });
  }
  await writeAll(out, { b: "complete" });
  await expect(failAfterInterim("third")).rejects.toThrow("third");
  expect(outputsOf(out)).toEqual({ b: "complete" });
});

test("no path, link or doctored manifest leads outside the folder", async () => {
  const parent = temporaryFolder();
  const out = join(parent, "out");
  for (const path of ["../x", "/x", "a/../../x", "..\\x", "", ".brainfold/x", "a\nb"])
    await expect(writeAll(out, { [path]: "" })).rejects.toThrow("not a path inside");
  await writeAll(out, { a: "1" });
  writeFileSync(join(parent, "precious"), "1");
  symlinkSync(parent, join(out, "maps"));
  await expect(writeAll(out, { "maps/x": "" })).rejects.toThrow("in the way");
  const digest = createHash("sha256").update("1").digest("hex");
  appendFileSync(join(out, ".brainfold/run.manifest"), `${digest}  ../precious\n${digest}  maps/precious\n`);
  await writeAll(out, { a: "2" });
  expect(readdirSync(parent).sort()).toEqual(["out", "precious"]);
});

test.each(["file", "file/below", "dangling", "dangling/below", "loop", "x".repeat(300)])(
  "the output directory %s is refused before the command starts",
  async (path) => {
    const parent = temporaryFolder();
    writeFileSync(join(parent, "file"), "");
    symlinkSync("unmounted/scratch", join(parent, "dangling"));
    symlinkSync("loop", join(parent, "loop"));
    const error = await withEnvironment({ out: join(parent, path) }, async () => {}).catch((e) => e);
    expect(error.problems).toMatchObject([{ code: "unwritable-folder" }]);
  },
);

test("a full disk is named, and leaves the earlier file whole", async () => {
  const out = temporaryFolder();
  await writeAll(out, { a: "whole" });
  vi.mocked(writeFile).mockImplementationOnce(async (path) => {
    writeFileSync(path, "ha");
    throw Object.assign(new Error("no space left on device"), { code: "ENOSPC" });
  });
  await expect(writeAll(out, { a: "half" })).rejects.toThrow(`quota is used up (writing ${join(out, "a")})`);
  expect(read(out, "a")).toBe("whole");
  expect(existsSync(join(out, ".brainfold/partial"))).toBe(false);
});

test("a shard neither writes nor clears results", async () => {
  const out = temporaryFolder();
  await writeAll(out, { a: "1" });
  await writeAll(out, { b: "1" }, { shard: "1/2" });
  expect(listing(out)).toEqual(["a"]);
});
