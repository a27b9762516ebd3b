import { createHash } from "node:crypto";
import type { Job, Runner } from "../../work.ts";
import { statePath } from "../folder/files.ts";
import type { OutputFolder } from "../folder/output.ts";
import type { Shard } from "../option-values.ts";
import { Journal, readJournals } from "./journal.ts";
import { pruneJournals } from "./prune.ts";
import { MissingShards, markFinished, unitsOfShard } from "./shards.ts";

export interface CheckpointOptions {
  runner: Runner;
  output: OutputFolder;
  /** Identifies the code that computes the results. */
  code: string;
  shard?: Shard;
  /** Evaluate nothing: whatever is not in the journals is an error. */
  merging?: boolean;
  note: (text: string) => void;
}

/** One command's checkpoints: a folder of journals for each key and job. */
export class Checkpoints {
  private readonly visited = new Set<string>();
  private resumed = false;

  constructor(private readonly options: CheckpointOptions) {}

  /** A runner that evaluates each unit once under `key`, however often the command is run. */
  durable(key: string): Runner {
    return { threads: this.options.runner.threads, map: this.map.bind(this, key) as Runner["map"] };
  }

  /** To be called when the command has succeeded. */
  finish(): void {
    const { shard, output } = this.options;
    if (shard) for (const journals of this.visited) markFinished(journals, shard);
    else if (this.visited.size > 0) pruneJournals(statePath(output.folder, "checkpoints"), this.visited);
  }

  private async *map(
    key: string,
    job: Job<unknown, number, unknown>,
    context: unknown,
    allUnits: readonly number[],
  ): AsyncGenerator<unknown> {
    const { runner, output, code, shard, merging, note } = this.options;
    if (!allUnits.every((unit) => Number.isSafeInteger(unit) && unit >= 0))
      throw new Error("Only whole numbers can be the units of a checkpoint.");
    if (!merging) await output.open();
    const name = createHash("sha256").update(`${code}\n${job.name}\n${key}`).digest("hex").slice(0, 32);
    const journals = statePath(output.folder, "checkpoints", name);
    const done = readJournals(journals);
    const units = unitsOfShard(allUnits, shard);
    const missing = units.filter((unit) => !done.has(unit));
    if (missing.length < units.length && !merging && !this.resumed && !this.visited.has(journals)) {
      this.resumed = true;
      note("Continuing from the checkpoints of an earlier run.");
    }
    this.visited.add(journals);

    let work: { journal: Journal; results: AsyncIterator<unknown> } | undefined;
    try {
      for (const unit of units) {
        if (done.has(unit)) {
          yield done.get(unit);
          continue;
        }
        // Work starts only here, since the caller may stop early on what is replayed.
        if (merging) throw new MissingShards(output.folder, journals, missing);
        work ??= {
          journal: new Journal(journals, shard),
          results: runner.map(job, context, missing)[Symbol.asyncIterator](),
        };
        const { value } = await work.results.next();
        work.journal.append(unit, value);
        yield value;
      }
    } finally {
      await work?.results.return?.();
      work?.journal.flush();
    }
  }
}
