import { existsSync, mkdirSync, readdirSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test, vi } from "vitest";
import { execute, temporaryFolder } from "../../test/support/cli.ts";
import { createStore, openFeatures, writeRow } from "../io/feature-store.ts";
import { unlessMissing } from "../io/files.ts";
import { processTag } from "./processes.ts";
import { SpillFolder } from "./spill.ts";

test("the folder is private, and replaces those of dead runs but not of live ones", () => {
  const parent = temporaryFolder();
  vi.stubEnv("TMPDIR", parent);
  onTestFinished(() => vi.unstubAllEnvs());
  const kept = [`brainfold-spill.${processTag()}.live`, "brainfold-spill.elsewhere-1-1.x", "other"];
  for (const name of [...kept, `brainfold-spill.${processTag()}9.dead`]) mkdirSync(join(parent, name));
  const spill = new SpillFolder();
  expect(statSync(spill.path()).mode & 0o077).toBe(0);
  spill.remove();
  expect(readdirSync(parent).sort()).toEqual(kept.sort());
});

test.runIf(process.platform === "linux")("removal closes the descriptors of spilled features", () => {
  const spill = new SpillFolder();
  const store = createStore(1, 4, { featureBytes: 0, spillFolder: () => spill.path() });
  writeRow(store, 0, 0, new Float32Array(4));
  const features = openFeatures(store);
  features.read(0, 0, new Float32Array(4));
  const countDescriptors = () =>
    readdirSync("/proc/self/fd").filter((name) =>
      unlessMissing(() => readlinkSync(`/proc/self/fd/${name}`))?.startsWith(spill.path()),
    ).length;
  expect(countDescriptors()).toBe(1);
  spill.remove();
  expect(countDescriptors()).toBe(0);
  expect(() => features.read(0, 0, new Float32Array(4))).toThrow("ENOENT");
});

test("the folder goes when its process is killed", async () => {
  const parent = temporaryFolder();
  const contents = `
    const path = new (require("./src/execution/spill.ts").SpillFolder)().path();
    require("node:fs").writeFileSync(path + "/features", "1");
    require("node:fs").writeSync(1, path);
    process.kill(process.pid, "SIGKILL");`;
  const outfile = join(parent, "killed.cjs");
  buildSync({ stdin: { contents, resolveDir: "." }, bundle: true, platform: "node", outfile });
  const { signal, stdout } = await execute(process.execPath, [outfile], { env: { TMPDIR: parent } });
  expect(signal).toBe("SIGKILL");
  expect(stdout).toContain(parent);
  await vi.waitUntil(() => !existsSync(stdout), 30_000);
});
