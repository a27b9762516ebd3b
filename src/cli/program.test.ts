import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { brainfold, temporaryFolder } from "../../test/support/cli.ts";
import { writeSmallStudy } from "../../test/support/small-study.ts";

test("the manual has a section for every command, and names every option of run", async () => {
  const manual = ["commands", "clusters"].map((page) => readFileSync(`docs/${page}.md`, "utf8")).join();
  const [top, run] = await Promise.all([brainfold(["--help"]), brainfold(["run", "--help"])]);
  const commands = [...top.stdout.matchAll(/^ {2}(\w+) \[options\]/gm)].map(([, name]) => name);
  expect(commands.sort()).toEqual(["check", "demo", "glm", "init", "merge", "predict", "run", "univariate"]);
  for (const name of commands) expect(manual).toContain(`\`brainfold ${name}`);
  for (const option of run.stdout.match(/--[a-z]+/g)) expect(manual).toContain(option);
});

test.each([
  [["rnu"], "Did you mean run?"],
  [["run"], "missing required argument"],
  [["run", "study.yaml", "--jobs", "two"], "whole number"],
  [["run", "study.yaml", "--memory", "4"], "--memory"],
  [["run", "study.yaml", "--partition", "short"], "needs --executor slurm"],
  [["run", "absent\u001b[2J.yaml"], "absent\\u001b[2J.yaml"],
])("%j gives status 2 and a plain message, and writes nothing", async (args, message) => {
  const cwd = temporaryFolder();
  const { status, stdout, stderr } = await brainfold(args, { cwd });
  expect({ status, stdout }).toEqual({ status: 2, stdout: "" });
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/^\s+at /m);
  expect(readdirSync(cwd)).toEqual([]);
});

test("a run prints its finding and where the report is", async () => {
  const cwd = temporaryFolder();
  writeSmallStudy(cwd, {}, 9);
  const { status, stdout } = await brainfold(["run", "study.yaml", "--permutations", "19"], { cwd });
  expect(status).toBe(0);
  // The groups are far apart, so no relabelling does as well: p = 1 / (19 + 1).
  expect(stdout).toMatch(/^scores +balanced accuracy 1\.00 \(95% CI .+\), p = 0\.050, AUC 1\.00\n/);
  expect(stdout).toContain(`Report: ${join("results", "report.html")}\n`);
});

test("a fault of the machine gives status 1", async () => {
  const cwd = temporaryFolder();
  writeSmallStudy(cwd);
  writeFileSync(join(cwd, "sbatch"), "#!/bin/sh\necho Unable to contact slurm controller >&2; exit 1", { mode: 0o755 });
  const { status, stderr } = await brainfold(["run", "study.yaml", "--executor", "slurm"], { cwd, env: { PATH: cwd } });
  expect(status).toBe(1);
  expect(stderr).toBe("Slurm is not answering.\nUnable to contact slurm controller\n");
});
