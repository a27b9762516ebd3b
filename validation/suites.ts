/** The evidence that stands in test suites, each of which holds its own expected values and tolerances. */
import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { checksOf, type Section } from "./section.ts";

const root = fileURLToPath(new URL("..", import.meta.url));

const testsOfReferences = (): string[] =>
  readdirSync(join(root, "src"), { recursive: true, encoding: "utf8" })
    .map((path) => join("src", path))
    .filter((path) => path.endsWith(".test.ts"))
    .filter((path) => /\b(reference|casesOf)\(/.test(readFileSync(join(root, path), "utf8")));

const runs: Record<string, { script: string; files(): string[]; env?: Record<string, string> }> = {
  "Agreement with independent tools": { script: "test", files: testsOfReferences },
  "Voxel-wise tests": {
    script: "test",
    files: () => ["src/mapping/univariate/calibration.test.ts"],
    env: { BRAINFOLD_NULL_DATA_SETS: "200" },
  },
  Recipes: { script: "test:browser", files: () => ["test/browser/recipes.test.ts"] },
};

export const suites: Section = {
  header: ["Suite", "Tests", "Passed"],
  checks: checksOf(runs, async (name, { script, files, env }, { scratch }) => {
    const report = join(scratch, `${name}.json`);
    const { status } = spawnSync(
      "npm",
      ["run", script, "--", ...files(), "--reporter=json", `--outputFile=${report}`],
      {
        cwd: root,
        env: { ...process.env, ...env },
        stdio: ["ignore", "ignore", "inherit"],
      },
    );
    const { numTotalTests, numPassedTests } = JSON.parse(readFileSync(report, "utf8"));
    return [{ cells: [name, numTotalTests, numPassedTests], holds: status === 0 && numPassedTests > 0 }];
  }),
};
