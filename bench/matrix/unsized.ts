// The commands whose work does not depend on a cohort.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { median } from "d3-array";
import { cohortFolder } from "../data/cache.ts";
import { figure } from "../markdown.ts";
import { CLI, timeProcess } from "../process.ts";
import { workloads } from "../race/workloads.ts";
import { throughBoth } from "./cell.ts";
import { inScratchFolder } from "./scratch.ts";

const STARTS = 11;
const LIMIT_SECONDS = 60;

async function help(): Promise<string> {
  const [bare, ours]: number[][] = [[], []];
  for (let start = 0; start < STARTS; start++) {
    bare.push((await timeProcess([process.execPath, "-e", ""])).seconds);
    ours.push((await timeProcess([process.execPath, CLI, "--help"])).seconds);
  }
  const [node, brainfold] = [bare, ours].map((times) => median(times) as number);
  return `${figure(brainfold)}, which is ${figure(brainfold / node)}× the ${figure(node)} of \`node -e ""\``;
}

const demo = (): Promise<string> =>
  throughBoth((call) => inScratchFolder((out) => call("demo", ["patient-control"], { out }, LIMIT_SECONDS)));

async function glm(seed: number): Promise<string> {
  const cohort = workloads.glm.cohort(1);
  const spec = join(await cohortFolder(cohort, seed), "defaults.json");
  const { bold, events, confounds, confound_columns, mask, contrasts } = workloads.glm.study as Record<string, unknown>;
  const inputs = { samples: "participants.tsv", bold, events, confounds, confound_columns, mask, contrasts };
  await writeFile(spec, JSON.stringify(inputs));
  const times = await throughBoth((call) => inScratchFolder((out) => call("glm", [spec], { out }, LIMIT_SECONDS)));
  return `${times} for ${cohort.people} runs of ${cohort.bold?.volumes} volumes at ${cohort.voxelMm} mm`;
}

export const unsized: Record<string, (seed: number) => Promise<string>> = { help, demo, glm };
