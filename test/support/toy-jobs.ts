import { threadId } from "node:worker_threads";
import { serve } from "../../src/execution/threads/serve.ts";
import { InputError } from "../../src/problems.ts";
import type { Job } from "../../src/work.ts";

/** The slots of the shared counters. */
export const PREPARED = 0;
export const STARTED = 1;
export const GATE = 2;

export interface ToyContext {
  counters: Int32Array;
  /** What particular units do instead of returning at once. */
  special: Record<number, keyof typeof BEHAVIOURS>;
}

const BEHAVIOURS = {
  wait: (counters: Int32Array) => Atomics.wait(counters, GATE, 0),
  open: (counters: Int32Array) => Atomics.store(counters, GATE, 1) && Atomics.notify(counters, GATE),
  refuse: () => Promise.reject(new InputError({ code: "toy", message: "Refused.", file: "a.tsv", line: 3 })),
  throw: () => Promise.reject(Object.assign(new RangeError("Thrown."), { code: "ENOSPC" })),
  exit: () => process.exit(7),
  crash: () => new Promise(() => setTimeout(() => JSON.parse("{"))),
  exhaust: () => {
    for (const kept = []; ;) kept.push(new Array(100_000).fill(0.5));
  },
};

export const toyJob: Job<ToyContext, number, { square: number; thread: number }> = {
  name: "toy",
  prepare({ counters, special }) {
    Atomics.add(counters, PREPARED, 1);
    return async (unit) => {
      Atomics.add(counters, STARTED, 1);
      if (special[unit]) await BEHAVIOURS[special[unit]](counters);
      return { square: unit * unit, thread: threadId };
    };
  },
};

if (import.meta.url.endsWith("worker.mjs")) serve([toyJob]);
