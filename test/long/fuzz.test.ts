import { join } from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { execute, temporaryFolder } from "../support/cli.ts";

const ROUNDS = 2000;
const MOST_MIB = 512;
const MOST_MILLISECONDS = 150_000;

test("10,000 mutated images, models, tables, studies and contrasts each give a result or an InputError", async () => {
  const folder = temporaryFolder();
  const program = join(folder, "fuzz.mjs");
  await build({
    entryPoints: ["test/long/fuzz-child.ts"],
    outfile: program,
    bundle: true,
    format: "esm",
    platform: "node",
    banner: { js: 'const require = (await import("node:module")).createRequire(import.meta.url);' },
  });
  const onSpawn = (child) => {
    const timer = setTimeout(() => child.kill("SIGKILL"), MOST_MILLISECONDS);
    child.on("close", () => clearTimeout(timer));
  };
  const args = [`--max-old-space-size=${MOST_MIB / 2}`, program, folder, String(ROUNDS)];
  const { status, signal, stdout, stderr } = await execute(process.execPath, args, { onSpawn });
  expect({ status, signal }, stderr).toEqual({ status: 0, signal: null });

  const { counts, faults, peakMiB } = JSON.parse(stdout);
  expect(faults).toEqual([]);
  expect(peakMiB).toBeLessThan(MOST_MIB);
  expect(Object.keys(counts)).toHaveLength(5);
  // Damage that is always fatal, or never, would test little.
  for (const [kind, { accepted, refused }] of Object.entries(counts))
    expect(Math.min(accepted, refused), kind).toBeGreaterThan(ROUNDS / 50);
});
