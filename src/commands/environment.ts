import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { planBudget, selectThreadCount } from "../execution/budget.ts";
import { Checkpoints } from "../execution/checkpoints/durable.ts";
import { explainFailure } from "../execution/failure.ts";
import { type Origin, type Output, OutputFolder } from "../execution/folder/output.ts";
import { badOption, parseShard } from "../execution/option-values.ts";
import { SpillFolder } from "../execution/spill.ts";
import { createMainThreadRunner } from "../execution/threads/main-thread-runner.ts";
import { ThreadPool } from "../execution/threads/pool.ts";
import { startEarly, workerFile } from "../execution/threads/start.ts";
import type { LoadOptions } from "../study/types.ts";
import { versions } from "../version.ts";
import type { Progress, Runner } from "../work.ts";

export type { Output };

export interface CommandOptions {
  /** The output folder. `false` writes nothing, and keeps no checkpoints. */
  out?: string | false;
  /** Threads. Default: the cores that this process is allowed. */
  jobs?: number;
  /** Bytes, or text such as `4G`. Default: most of what this process is allowed. */
  memory?: number | string;
  /** `3/8`: do the third of eight parts of the permutations, for `merge` to finish. */
  shard?: string;
  onProgress?: (progress: Progress) => void;
  onNote?: (text: string) => void;
  /** Told the absolute path of each output file, once the command has succeeded. */
  onWrite?: (file: string) => void;
  /** Stops the command, which then rejects with the signal's reason. Finished work is kept. */
  signal?: AbortSignal;
}

export interface EnvironmentOptions extends CommandOptions {
  /** Whose files these are: one command never replaces or removes another's. Default: `run`. */
  command?: string;
  /** Set by `merge`: `durable` evaluates nothing, and names the shards that it lacks. */
  merging?: boolean;
  origin?: Origin;
  /** Set by `demo`, whose output is incomplete until the commands that follow have succeeded too. */
  keepMarker?: boolean;
  /** Set by `submit`, which loads a study without an output directory and writes to one later. */
  onInputFiles?: LoadOptions["onInputFiles"];
}

export interface Environment {
  runner: Runner;
  loadOptions: LoadOptions;
  /** What each thread may keep between units. */
  cacheBytes: number;
  output: Output;
  /**
   * A runner that journals each unit's result under `key`, a fingerprint of the inputs and settings, and replays what
   * is already there. Units are whole numbers. In a shard it evaluates and yields only that shard's units.
   */
  durable(key: string): Runner;
  /** A shard's `output.write` does nothing. */
  isShard: boolean;
  progress(progress: Progress): void;
  /** Passes each text on once, however many values of `each` give it. */
  note(text: string): void;
}

/**
 * `results` beside `study.yaml`, and `results-other` beside `other.yaml`, so that no two files share a folder. A study
 * given as an object is not written anywhere unasked.
 */
export function defaultOut(study: unknown, folder = "results", usualFile = "study.yaml"): string | false {
  if (typeof study !== "string") return false;
  return join(dirname(study), basename(study) === usualFile ? folder : `${folder}-${basename(study, ".yaml")}`);
}

const NO_OUTPUT: Output = {
  folder: undefined,
  write: async () => {},
  reserve: () => {},
  publishInterim: async () => undefined,
};

/** The worker names its chunks by their contents, so this changes with any code that computes a result. */
function codeFingerprint(): string {
  const worker = workerFile ? readFileSync(workerFile) : "";
  return `${versions.brainfold} ${createHash("sha256").update(worker).digest("hex")}`;
}

/** Gives a command its threads, memory budget, output folder and checkpoints, and clears them away afterwards. */
export async function withEnvironment<Result>(
  options: EnvironmentOptions,
  command: (environment: Environment) => Promise<Result>,
): Promise<Result> {
  const { out, signal, merging, origin, onWrite, onProgress = () => {}, onNote } = options;
  signal?.throwIfAborted();
  const noted = new Set<string>();
  function note(text: string): void {
    if (!noted.has(text)) onNote?.(text);
    noted.add(text);
  }
  const { threads, workerCount, featureBytes, cacheBytes } = planBudget(options);
  if (threads < selectThreadCount(options))
    note(`The limit on virtual memory (ulimit -v) reduces the number of threads to ${threads}.`);
  const shard = options.shard === undefined ? undefined : parseShard(options.shard);
  if (out === "" || (!out && (shard || merging))) throw badOption("out", out ?? "", "Name the output folder.");
  if (!workerFile && (options.jobs ?? 1) > 1) throw new Error("Threads need the built package.");
  const output = out
    ? new OutputFolder(out, options.command ?? "run", { shard, signal, note, onWrite, origin })
    : undefined;

  // Even one thread is a worker, which leaves this one free to show progress, hold the lock and hear Ctrl-C.
  if (workerFile) startEarly(workerFile, workerCount);
  const pool = workerFile && workerCount > 0 ? new ThreadPool(workerFile, workerCount) : undefined;
  const runner = pool ?? createMainThreadRunner(signal);
  const checkpoints = output && new Checkpoints({ runner, output, shard, merging, note, code: codeFingerprint() });
  const spill = new SpillFolder();
  const abort = (): void => pool?.stop(signal?.reason);
  signal?.addEventListener("abort", abort);

  function progress(state: Progress): void {
    signal?.throwIfAborted();
    onProgress(state);
  }

  const onInputFiles = options.onInputFiles ?? ((files) => output?.protectInputs(files));

  try {
    const result = await command({
      runner,
      loadOptions: { runner, featureBytes, spillFolder: () => spill.path(), onProgress: progress, onInputFiles },
      cacheBytes,
      output: output ?? NO_OUTPUT,
      durable: (key) => checkpoints?.durable(key) ?? runner,
      isShard: shard !== undefined,
      progress,
      note,
    });
    checkpoints?.finish();
    if (output?.hasWrites) await output.commit(options.keepMarker);
    return result;
  } catch (error) {
    throw explainFailure(error);
  } finally {
    signal?.removeEventListener("abort", abort);
    pool?.stop(new Error("The command has ended, and so have its threads."));
    await Promise.all([output?.close(), pool?.waitForExit()]);
    spill.remove();
  }
}
