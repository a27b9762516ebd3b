import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DEMO_ORIGIN } from "../../src/commands/demo-directory.ts";
import { withEnvironment } from "../../src/commands/environment.ts";
import { brainfold, temporaryFolder } from "../support/cli.ts";

test("with no arguments, the demo finds its planted effect in the left hippocampus, and says that it is simulated", async () => {
  const cwd = temporaryFolder();
  const { status, stderr } = await brainfold(["demo"], { cwd });
  expect(status, stderr).toBe(0);
  const read = (path) => readFileSync(join(cwd, "brainfold-demo", path), "utf8");
  expect(JSON.parse(read("results.json")).models.grey.p_value).toBeLessThan(0.01);
  expect(read("clusters.tsv").split("\n")[1]).toContain("left hippocampus");
  expect(read("report.html")).toMatch(/<h1>[^<]*simulated/);
  expect(stderr).toContain("simulated");
});

test("an unknown recipe is refused with the nearest name, and nothing is written", async () => {
  const cwd = temporaryFolder();
  const { status, stderr } = await brainfold(["demo", "severty"], { cwd });
  expect([status, readdirSync(cwd)]).toEqual([2, []]);
  expect(stderr).toContain('Did you mean "severity"?');
});

test("somebody's own study file is never overwritten", async () => {
  const out = temporaryFolder();
  writeFileSync(join(out, "study.yaml"), "mine");
  expect((await brainfold(["demo", "--out", out])).status).toBe(2);
  expect([readdirSync(out), readFileSync(join(out, "study.yaml"), "utf8")]).toEqual([["study.yaml"], "mine"]);
});

test("the command line runs the given recipe in the given directory, and removes an earlier demo's glm outputs", async () => {
  const out = temporaryFolder();
  const glmOptions = { out: join(out, "first-level"), command: "glm", origin: DEMO_ORIGIN };
  await withEnvironment(glmOptions, ({ output }) => output.write("samples.tsv", "of an earlier demo"));
  expect(await brainfold(["demo", "severity", "--out", out])).toMatchObject({ status: 0 });
  expect(JSON.parse(readFileSync(join(out, "results.json"), "utf8")).models.grey.metrics.rmse).toBeGreaterThan(0);
  for (const path of ["first-level/samples.tsv", "INCOMPLETE-demo.txt"])
    expect(existsSync(join(out, path))).toBe(false);
});
