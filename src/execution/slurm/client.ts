import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { errorCode } from "../../io/files.ts";
import { InputError } from "../../problems.ts";
import { MachineError } from "../failure.ts";

/** What each job asks of the cluster. Whatever is unstated is left to the cluster's defaults. */
export interface Resources {
  partition?: string;
  /** In any form that Slurm takes, such as `30` (minutes), `2:00:00` or `1-12`. */
  time?: string;
  account?: string;
  qos?: string;
  constraint?: string;
  cpus: number;
  bytes?: number;
}

/** Slurm's words for a fault of its own. Anything else that it refuses is a fault of the request. */
const CLUSTER_FAULT = /unable to contact|timed out|configuration (source|file)|authentication|temporarily/i;

/**
 * Submitting from inside a job, as from an interactive one, would pass its allocation on: Slurm overwrites only the
 * variables that the new job sets. `SQUEUE_*` changes which jobs are listed, and `SBATCH_ARRAY_INX` would make the
 * merge job an array.
 */
const EXCLUDED_VARIABLES = /^(SLURM_(MEM_PER_|CPUS_|TRES_PER_TASK|ARRAY_)|SQUEUE_|SBATCH_ARRAY_INX$)/;

/** No shell stands between us and Slurm, so every argument stays text. */
async function call(program: string, args: string[]): Promise<string> {
  const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !EXCLUDED_VARIABLES.test(name)));
  try {
    return (await promisify(execFile)(program, args, { env })).stdout.trim();
  } catch (error) {
    if (errorCode(error) === "ENOENT")
      throw new InputError({
        code: "no-slurm",
        key: "--executor",
        message: `Slurm's ${program} is not on the PATH.`,
        remedy: "Submit from the cluster's login node, or use --shard with another scheduler.",
      });
    const said = (error as { stderr?: string }).stderr?.trim() || String(error);
    if (CLUSTER_FAULT.test(said)) throw new MachineError(`Slurm is not answering.\n${said}`);
    const remedy = /job array specification/i.test(said)
      ? "Give fewer --shards than the cluster's MaxArraySize, which `scontrol show config` prints."
      : undefined;
    throw new InputError({ code: "slurm-refused", message: `Slurm refused the job.\n${said}`, remedy });
  }
}

export function resourceOptions({ partition, time, account, qos, constraint, cpus, bytes }: Resources): string[] {
  const mem = bytes && `${Math.ceil(bytes / 2 ** 20)}M`;
  return Object.entries({ ntasks: 1, "cpus-per-task": cpus, mem, partition, time, account, qos, constraint })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `--${name}=${value}`);
}

/**
 * Slurm reads the whole path of a log as a pattern, folder and all. A backslash anywhere turns its `%` codes off, and
 * then the tasks share one log: sbatch(1), "filename pattern".
 */
export const logPattern = (folder: string, name: string): string =>
  `${folder.replaceAll(folder.includes("\\") ? "\\" : "%", "$&$&")}/${name}`;

/** Returns the job's id. On a federation, the cluster's name follows it after a semicolon. */
export async function sbatch(args: string[]): Promise<string> {
  const lastLine = (await call("sbatch", ["--parsable", ...args])).split("\n").pop() as string;
  return lastLine.split(";")[0];
}

/** The ids of the jobs with this name that are waiting or running. */
export async function queuedJobs(name: string): Promise<string[]> {
  const printed = await call("squeue", ["--noheader", "--all", `--name=${name}`, "--format=%F"]);
  return [...new Set(printed.match(/^\d+$/gm))];
}
