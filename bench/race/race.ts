import { mkdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { cohortFolder } from "../data/cache.ts";
import { BENCH, CLI, lastLineAsJson, timeProcess } from "../process.ts";
import type { Verdict } from "./agreement.ts";
import { workloads } from "./workloads.ts";

export interface Conditions {
  runs: number;
  seed: number;
  size: number;
  python?: string;
}

export interface Lap {
  /** Includes the time that a peer extrapolated. */
  seconds: number;
  mebibytes: number;
  printed: Record<string, number>;
}

export interface Race {
  name: string;
  ours: Lap[];
  peer: Lap[];
  verdict?: Verdict;
}

async function lap(command: string[], folder: string, out: string): Promise<Lap> {
  // Otherwise Brainfold would replay its checkpoints.
  await rm(join(folder, out), { recursive: true, force: true });
  await mkdir(join(folder, out));
  // Linux starts a child's peak memory at its parent's size, so a small shell has to be the parent.
  const finished = await timeProcess(["sh", "-c", '"$@"; exit $?', "sh", ...command], folder);
  const printed = lastLineAsJson<Lap["printed"]>(finished);
  return { seconds: finished.seconds + (printed.extrapolated_seconds ?? 0), mebibytes: printed.mebibytes, printed };
}

/** The two take turns, so that a busy spell on the machine slows both. */
export async function race(name: string, { runs, seed, size, python }: Conditions): Promise<Race> {
  const { command = "run", cohort, study, judge } = workloads[name];
  const folder = await cohortFolder(cohort(size), seed);
  await writeFile(join(folder, "study.json"), JSON.stringify({ samples: "participants.tsv", ...study }, null, 2));
  const brainfold = [process.execPath, "--require", join(BENCH, "race/peak-memory.cjs"), CLI];
  const script = join(BENCH, "peers", `${name.replace("-", "_")}.py`);
  const [ours, peer]: Lap[][] = [[], []];
  for (let run = 1; run <= runs; run++) {
    console.error(`${name}: run ${run} of ${runs}`);
    ours.push(await lap([...brainfold, command, "study.json", "--out", "out"], folder, "out"));
    if (python) peer.push(await lap([python, script], folder, "peer"));
  }
  return { name, ours, peer, verdict: python ? await judge(folder, peer[0].printed) : undefined };
}
