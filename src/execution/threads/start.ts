import { Worker } from "node:worker_threads";

/** More threads than this start only once there is work for them. */
const EARLY_THREADS = 4;

/** The build puts every chunk beside `worker.js`. Unbuilt sources have no worker. */
export const workerFile = import.meta.url.endsWith(".ts") ? undefined : new URL("./worker.js", import.meta.url);

const spare = new Map<Worker, URL>();

function spawn(file: URL): Worker {
  // The parent's options, such as --input-type or a loader, are not meant for the worker.
  const worker = new Worker(file, { execArgv: [] });
  worker.unref();
  return worker;
}

/** Starts threads for a pool that is yet to come, so that their start-up overlaps the reading of the study. */
export function startEarly(file: URL, threads: number): void {
  while (spare.size < Math.min(threads, EARLY_THREADS)) {
    const worker = spawn(file);
    // The pool then starts another, and reports the failure if it recurs.
    worker.on("error", () => spare.delete(worker));
    spare.set(worker, file);
  }
}

export function takeWorker(file: URL): Worker {
  const worker = [...spare.keys()].find((candidate) => spare.get(candidate) === file) ?? spawn(file);
  spare.delete(worker);
  return worker;
}
