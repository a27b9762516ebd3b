import type { Worker } from "node:worker_threads";
import type { Job, Runner } from "../../work.ts";
import { MachineError } from "../failure.ts";
import { type ContextEntry, Contexts } from "./contexts.ts";
import { Mapping } from "./mapping.ts";
import type { Batch, Reply, Request } from "./messages.ts";
import { takeWorker } from "./start.ts";

interface Thread {
  worker: Worker;
  /** Batches that it has been sent and has not finished. */
  batches: number;
  contexts: Set<number>;
}

const send = ({ worker }: Thread, request: Request): void => worker.postMessage(request);

/**
 * Runs jobs on worker threads. Each thread has a second batch waiting, so it never idles for a message, and a thread
 * with nothing left shares the batches of the others, so all finish together.
 */
export class ThreadPool implements Runner {
  private readonly started: Thread[] = [];
  /** The least recently served first. */
  private readonly mappings = new Map<number, { mapping: Mapping; entry: ContextEntry }>();
  private readonly contexts = new Contexts((id) => {
    for (const thread of this.started) if (thread.contexts.delete(id)) send(thread, { kind: "forget", id });
  });
  private readonly terminations: Promise<number>[] = [];
  private maps = 0;
  private stopped?: { reason: unknown };

  constructor(
    private readonly workerFile: URL,
    readonly threads: number,
  ) {}

  async *map<Context, Unit, Result>(
    job: Job<Context, Unit, Result>,
    context: Context,
    units: readonly Unit[],
  ): AsyncGenerator<Result> {
    if (this.stopped) throw this.stopped.reason;
    const entry = this.contexts.acquire(job, context);
    const mapping = new Mapping(this.maps++, entry.id, units, this.threads);
    this.mappings.set(mapping.id, { mapping, entry });
    try {
      while (this.started.length < Math.min(this.threads, this.mappings.size - 1 + units.length)) this.startThread();
      this.dispatch();
      yield* mapping.results(() => this.dispatch()) as AsyncGenerator<Result>;
    } finally {
      mapping.cancel();
      this.mappings.delete(mapping.id);
      this.contexts.release(entry);
    }
  }

  /** Ends the threads, even in the middle of a unit. Every `map`, running or later, throws `reason`. */
  stop(reason: unknown): void {
    this.stopped ??= { reason };
    for (const { mapping } of this.mappings.values()) mapping.fail(reason);
    for (const { worker } of this.started.splice(0)) this.terminations.push(worker.terminate());
  }

  /** Resolves when the threads that `stop` ended have exited, and their file descriptors are closed. */
  async waitForExit(): Promise<void> {
    await Promise.all(this.terminations);
  }

  private startThread(): void {
    const thread: Thread = { worker: takeWorker(this.workerFile), batches: 0, contexts: new Set() };
    thread.worker
      .on("message", (reply: Reply) => this.receive(thread, reply))
      .on("error", (error) => this.stop(error))
      .on("messageerror", (error) => this.stop(error))
      .on("exit", (status) => this.stop(new MachineError(`A worker thread ended unexpectedly (status ${status}).`)))
      .unref();
    this.started.push(thread);
  }

  private receive(thread: Thread, reply: Reply): void {
    // A late reply must not unref a terminating thread, or the process could exit during `waitForExit`.
    if (this.stopped) return;
    this.mappings.get(reply.map)?.mapping.receive(reply);
    if (!reply.last) return;
    // Idle threads must not keep the process alive.
    if (--thread.batches === 0) thread.worker.unref();
    this.dispatch();
  }

  private dispatch(): void {
    for (const load of [0, 1])
      for (const thread of this.started) {
        if (thread.batches !== load) continue;
        if (!this.give(thread, (mapping) => mapping.nextBatch()) && load === 0)
          this.give(thread, (mapping) => mapping.unfinishedBatch());
      }
  }

  private give(thread: Thread, pick: (mapping: Mapping) => Batch | undefined): boolean {
    for (const [id, { mapping, entry }] of this.mappings) {
      const batch = pick(mapping);
      if (!batch) continue;
      this.mappings.delete(id);
      try {
        if (!thread.contexts.has(entry.id))
          send(thread, { kind: "context", id: entry.id, job: entry.job.name, context: entry.context });
        thread.contexts.add(entry.id);
        send(thread, { kind: "batch", batch });
      } catch (notCloneable) {
        mapping.fail(notCloneable);
        continue;
      }
      this.mappings.set(id, { mapping, entry });
      if (thread.batches++ === 0) thread.worker.ref();
      return true;
    }
    return false;
  }
}
