import { mkdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { MOST_THREADS } from "../execution/budget.ts";
import { MissingShards } from "../execution/checkpoints/shards.ts";
import { statePath } from "../execution/folder/files.ts";
import { OutputFolder } from "../execution/folder/output.ts";
import { badOption, MOST_SHARDS, parseMemory, wholeNumber } from "../execution/option-values.ts";
import type { Resources } from "../execution/slurm/client.ts";
import {
  currentSubmission,
  markDone,
  markUndone,
  queue,
  refuseIfQueued,
  type Submitted,
  tryRequest,
} from "../execution/slurm/submission.ts";
import { check } from "./check.ts";
import { type CommandOptions, defaultOut, type EnvironmentOptions } from "./environment.ts";
import { RUN_FILES } from "./members.ts";
import { merge } from "./merge.ts";
import { MOST_PERMUTATIONS, type RunResult, run } from "./run.ts";

export interface SubmitOptions extends Omit<CommandOptions, "shard">, Omit<Resources, "cpus" | "bytes"> {
  permutations?: number;
  /** Tasks in the job array, each with `jobs` cores (default 1) and `memory`. Default: 10. */
  shards?: number;
  /** How often failed shards are resubmitted unasked. Default: 2. */
  retries?: number;
}

/** Checks a study here, then queues it on Slurm. Submitting it again queues only what has not finished. */
export async function submit(study: string, options: SubmitOptions = {}): Promise<Submitted> {
  const { jobs = 1, memory, permutations, partition, time, account, qos, constraint, signal } = options;
  const shards = wholeNumber("shards", options.shards ?? 10, 1, MOST_SHARDS);
  const retries = wholeNumber("retries", options.retries ?? 2, 0, 100);
  if (permutations !== undefined) wholeNumber("permutations", permutations, 0, MOST_PERMUTATIONS);
  wholeNumber("jobs", jobs, 1, MOST_THREADS);
  const bytes = memory === undefined ? undefined : parseMemory(memory);
  const out = options.out ?? defaultOut(study);
  if (!out) throw badOption("out", out, "Name a folder that every node can reach.");

  const output = new OutputFolder(out, "run", { signal, note: options.onNote ?? (() => {}) });
  output.reserve(RUN_FILES);
  await refuseIfQueued(output.folder);
  const resources = { partition, time, account, qos, constraint, cpus: jobs, bytes };
  await tryRequest(resources, shards);
  // `jobs` and `memory` describe the cluster's nodes, not this machine.
  const onInputFiles = (files: string[]): void => output.protectInputs(files);
  const checkOptions: EnvironmentOptions = {
    onProgress: options.onProgress,
    onNote: options.onNote,
    signal,
    onInputFiles,
  };
  await check(study, checkOptions);
  // The lock is released before the jobs are queued, since they may start at once.
  try {
    await output.open();
    mkdirSync(statePath(output.folder, "slurm"), { recursive: true });
  } finally {
    await output.close();
  }

  return queue({
    launcher: [process.execPath, fileURLToPath(new URL("./cli.js", import.meta.url)), "slurm-step"],
    study: resolve(study),
    out: output.folder,
    permutations,
    fingerprint: JSON.stringify([readFileSync(study, "utf8"), permutations, shards]),
    shards,
    retries,
    resources,
  });
}

/** What a task of the job array does. */
export async function runShardStep(options: CommandOptions): Promise<void> {
  const submission = currentSubmission();
  const { study, out, permutations, shards } = submission;
  const shard = Number(process.env.SLURM_ARRAY_TASK_ID);
  await run(study, { ...options, out, permutations, shard: `${shard}/${shards}` });
  markDone(submission, shard);
}

/** What the job after the array does: finish the run, or queue the shards that failed and another such job. */
export async function runMergeStep(options: CommandOptions): Promise<RunResult | Submitted> {
  const submission = currentSubmission();
  const { study, out, permutations, shards, retries } = submission;
  try {
    return await merge(study, { ...options, out, permutations });
  } catch (error) {
    if (!(error instanceof MissingShards)) throw error;
    for (const shard of error.lacking(shards)) markUndone(submission, shard);
    if (retries === 0) throw error;
    return queue({ ...submission, retries: retries - 1 });
  }
}
