import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { temporaryFolder } from "../../../test/support/cli.ts";
import { InputError } from "../../problems.ts";
import { MachineError } from "../failure.ts";
import { queue, refuseIfQueued, tryRequest } from "./submission.ts";

afterEach(() => vi.unstubAllEnvs());

/** An sbatch that accepts job 7, unless its arguments hold `when`. */
function sbatchRefusing(when, words) {
  const folder = temporaryFolder();
  const script = `#!/bin/sh\ncase "$*" in *${when}*) echo "sbatch: error: ${words}" >&2; exit 1;; esac\necho "7;cluster"\n`;
  writeFileSync(join(folder, "sbatch"), script, { mode: 0o755 });
  vi.stubEnv("PATH", folder);
}

test.each([
  ["Requested partition configuration not available now", InputError],
  ["Requested node configuration is not available", InputError],
  ["Unable to contact slurm controller (connect failure)", MachineError],
  ["Could not establish a configuration source", MachineError],
])("Slurm's answer %j is blamed on the right party", async (words, kind) => {
  sbatchRefusing("--test-only", words);
  await expect(tryRequest({ cpus: 1 }, 2)).rejects.toBeInstanceOf(kind);
});

test("the submitting job's allocation and squeue's defaults are withheld, and Slurm's configuration is passed", async () => {
  const directory = temporaryFolder();
  const excludedNames = ["SLURM_MEM_PER_CPU", "SLURM_CPUS_PER_TASK", "SLURM_ARRAY_TASK_ID", "SQUEUE_STATES"];
  const passedNames = ["SBATCH_ACCOUNT", "SLURM_CONF"];
  const script = `#!/bin/sh\necho ${[...excludedNames, ...passedNames].map((name) => `$${name}`).join(" ")} > "$0.log"\n`;
  for (const program of ["sbatch", "squeue"]) writeFileSync(join(directory, program), script, { mode: 0o755 });
  for (const name of [...excludedNames, ...passedNames]) vi.stubEnv(name, name);
  vi.stubEnv("PATH", directory);
  await Promise.all([tryRequest({ cpus: 1 }, 2), refuseIfQueued(directory)]);
  for (const program of ["sbatch", "squeue"])
    expect(readFileSync(join(directory, `${program}.log`), "utf8")).toBe(`${passedNames.join(" ")}\n`);
});

test("where only the merge job is refused, the message names the array that is queued", async () => {
  sbatchRefusing("--dependency=afterany:7", "QOSMaxSubmitJobPerUserLimit");
  const submission = { launcher: [], study: "s", fingerprint: "", shards: 2, retries: 0, resources: { cpus: 1 } };
  await expect(queue({ ...submission, out: temporaryFolder() })).rejects.toThrow(/PerUserLimit.*job 7.*same command/s);
});
