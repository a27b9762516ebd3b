import { parentPort } from "node:worker_threads";
import type { Job } from "../../work.ts";
import { type Batch, type Outcome, packError, type Reply, type Request } from "./messages.ts";

type Evaluate = (unit: never) => unknown;

/** Results wait this long for company, so that tiny units do not cost a message each. */
const REPLY_MILLISECONDS = 10;

const reply = (message: Reply): void => parentPort?.postMessage(message);

async function runBatch({ map, start, units, taken }: Batch, prepared: () => Evaluate): Promise<void> {
  let outcomes: Outcome[] = [];
  let since = performance.now();
  const send = (last: boolean): void => {
    const now = performance.now();
    reply({ map, outcomes, milliseconds: now - since, last });
    outcomes = [];
    since = now;
  };
  for (let i = Atomics.add(taken, start, 1); i < units.length; i = Atomics.add(taken, start, 1)) {
    try {
      outcomes.push({ position: start + i, result: await prepared()(units[i] as never) });
    } catch (error) {
      outcomes.push({ position: start + i, failure: packError(error) });
      break;
    }
    if (performance.now() - since > REPLY_MILLISECONDS && Atomics.load(taken, start) < units.length) send(false);
  }
  send(true);
}

/** Makes this worker thread evaluate units of the given jobs, one at a time, for a `ThreadPool`. */
export function serve(jobs: readonly Job<never, never, unknown>[]): void {
  const contexts = new Map<number, () => Evaluate>();

  function prepareOnce(name: string, context: unknown): () => Evaluate {
    let evaluate: Evaluate | undefined;
    return () => {
      evaluate ??= jobs.find((job) => job.name === name)?.prepare(context as never);
      if (!evaluate) throw new Error(`The worker serves no job named ${name}.`);
      return evaluate;
    };
  }

  async function handle(request: Request): Promise<void> {
    if (request.kind === "context") contexts.set(request.id, prepareOnce(request.job, request.context));
    else if (request.kind === "forget") contexts.delete(request.id);
    else await runBatch(request.batch, contexts.get(request.batch.context) as () => Evaluate);
  }

  let queue = Promise.resolve();
  parentPort?.on("message", (request: Request) => {
    queue = queue.then(() => handle(request));
  });
}
