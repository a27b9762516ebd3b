import type { Job } from "../../work.ts";

/** Prepared contexts can hold large caches, so only the last few outlive their `map`. */
const IDLE_CONTEXTS = 3;

export interface ContextEntry {
  id: number;
  job: Job<never, never, unknown>;
  context: unknown;
  users: number;
}

/** Recognises a job and context object that an earlier `map` has used, so that they are not prepared again. */
export class Contexts {
  /** The least recently used first. */
  private readonly entries = new Set<ContextEntry>();
  private count = 0;

  constructor(private readonly onForget: (id: number) => void) {}

  acquire(job: ContextEntry["job"], context: unknown): ContextEntry {
    const known = [...this.entries].find((entry) => entry.job === job && entry.context === context);
    const entry = known ?? { id: this.count++, job, context, users: 0 };
    entry.users++;
    this.entries.add(entry);
    return entry;
  }

  release(entry: ContextEntry): void {
    entry.users--;
    this.entries.delete(entry);
    this.entries.add(entry);
    for (const old of [...this.entries].filter(({ users }) => users === 0).slice(0, -IDLE_CONTEXTS)) {
      this.entries.delete(old);
      this.onForget(old.id);
    }
  }
}
