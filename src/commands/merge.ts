import type { Study } from "../study/study.ts";
import type { EnvironmentOptions } from "./environment.ts";
import { type RunOptions, type RunResult, run } from "./run.ts";

/** Finishes a run from the checkpoints that its shards left in `out`. Throws an InputError that names any it lacks. */
export function merge(study: string | Study, options: Omit<RunOptions, "shard"> = {}): Promise<RunResult> {
  const merging: RunOptions & EnvironmentOptions = { ...options, shard: undefined, merging: true };
  return run(study, merging);
}
