import { setImmediate } from "node:timers/promises";
import { inlineRunner, type Runner } from "../../work.ts";

/** Runs every unit on the calling thread, and lets timers and signal handlers run between units. */
export function createMainThreadRunner(signal?: AbortSignal): Runner {
  return {
    threads: 1,
    async *map(job, context, units) {
      for await (const result of inlineRunner.map(job, context, units)) {
        yield result;
        await setImmediate();
        signal?.throwIfAborted();
      }
    },
  };
}
