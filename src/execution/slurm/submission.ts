import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { InputError } from "../../problems.ts";
import { formatRanges, shardNumbers } from "../checkpoints/shards.ts";
import { MachineError } from "../failure.ts";
import { statePath, writeFileAtomically } from "../folder/files.ts";
import { logPattern, queuedJobs, type Resources, resourceOptions, sbatch } from "./client.ts";

/** All that the jobs of one run need to know. They read it from a file, so no user's text enters a job script. */
export interface Submission {
  /** The program and arguments that run a step, given its name. */
  launcher: string[];
  study: string;
  out: string;
  permutations?: number;
  /** Identifies the study file's text and the work asked for, so that another study's shards never pass as done. */
  fingerprint: string;
  shards: number;
  /** How many more times the merge step may resubmit failed shards. */
  retries: number;
  resources: Resources;
}

export interface Submitted {
  /** The shards in the job array: those that have not finished before. */
  shards: number[];
  arrayJob?: string;
  mergeJob: string;
  /** The name of all the run's jobs, for `squeue --name` and `scancel --name`. */
  jobName: string;
  /** The folder of the jobs' logs. */
  logs: string;
}

const JOB_SCRIPT = '#!/bin/sh\nexec "$@"\n';

const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 12);
const jobNameOf = (out: string): string => `brainfold-${digest(realpathSync(out))}`;
const doneFile = ({ out, fingerprint }: Submission, shard: number): string =>
  statePath(out, "slurm", "done", `${digest(fingerprint)}-${shard}`);

export const markDone = (submission: Submission, shard: number): void => writeFileSync(doneFile(submission, shard), "");

export const markUndone = (submission: Submission, shard: number): void =>
  rmSync(doneFile(submission, shard), { force: true });

/** Every job starts in the folder that holds its submission. */
export const currentSubmission = (): Submission => JSON.parse(readFileSync("submission.json", "utf8"));

export async function refuseIfQueued(out: string): Promise<void> {
  if (!existsSync(out)) return;
  const name = jobNameOf(out);
  const jobs = await queuedJobs(name);
  if (jobs.length > 0)
    throw new InputError({
      code: "folder-in-use",
      file: out,
      message: `Slurm jobs for this folder are still waiting or running: ${jobs.join(", ")}.`,
      remedy: `Wait for them, or end them with: scancel --name ${name}`,
    });
}

/** Has Slurm judge the request without queueing it. */
export async function tryRequest(resources: Resources, shards: number): Promise<void> {
  await sbatch(["--test-only", ...resourceOptions(resources), `--array=1-${shards}`, "--wrap=true"]);
}

/** Queues an array of the unfinished shards, and a merge step that follows however they end. */
export async function queue(submission: Submission): Promise<Submitted> {
  const { out, launcher, resources } = submission;
  const logs = statePath(out, "slurm");
  const script = join(logs, "job.sh");
  mkdirSync(join(logs, "done"), { recursive: true });
  writeFileAtomically(script, JOB_SCRIPT);
  writeFileAtomically(join(logs, "submission.json"), JSON.stringify(submission, null, 2));

  const jobName = jobNameOf(out);
  const step = (name: string, log: string, options: string[]): Promise<string> =>
    sbatch([
      ...resourceOptions(resources),
      ...options,
      `--job-name=${jobName}`,
      `--chdir=${logs}`,
      `--output=${logPattern(logs, log)}`,
      "--open-mode=append",
      script,
      ...launcher,
      name,
    ]);
  const shards = shardNumbers(submission.shards).filter((shard) => !existsSync(doneFile(submission, shard)));
  const arrayJob =
    shards.length > 0 ? await step("shard", "shard-%a.log", [`--array=${formatRanges(shards)}`]) : undefined;
  const mergeJob = await step("merge", "merge.log", arrayJob ? [`--dependency=afterany:${arrayJob}`] : []).catch(
    (error: Error) => {
      // A limit on a user's jobs can admit the array and refuse the one job after it.
      if (!arrayJob) throw error;
      const advice = `The shards are queued as job ${arrayJob}, but nothing to merge them. When they have ended, give the same command again.`;
      throw new MachineError(`${error.message}\n${advice}`, { cause: error });
    },
  );
  return { shards, arrayJob, mergeJob, jobName, logs };
}
