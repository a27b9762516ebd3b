/**
 * A kind of work that can move between threads, processes and machines. The context, the units and the results
 * are plain data; SharedArrayBuffers inside the context are shared between threads, not copied.
 */
export interface Job<Context, Unit, Result> {
  /** Unique among the jobs that the worker serves. */
  name: string;
  /** Called once per thread and context. A unit's result must not depend on which units came before it. */
  prepare(context: Context): (unit: Unit) => Result | Promise<Result>;
}

export interface Runner {
  readonly threads: number;
  /** Results in the order of `units`. Leaving the loop early cancels the units that have not started. */
  map<Context, Unit, Result>(
    job: Job<Context, Unit, Result>,
    context: Context,
    units: readonly Unit[],
  ): AsyncIterable<Result>;
}

/** Runs every unit on the calling thread. */
export const inlineRunner: Runner = {
  threads: 1,
  async *map(job, context, units) {
    const evaluate = job.prepare(context);
    for (const unit of units) yield await evaluate(unit);
  },
};

/** How far one stage of a command has come. */
export interface Progress {
  stage: string;
  done: number;
  total: number;
  /** Under `each` or `classes: pairwise`: how many of the run's analyses have ended. */
  analyses?: { done: number; total: number };
}
