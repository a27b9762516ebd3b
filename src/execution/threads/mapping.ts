import { type Batch, type Outcome, type Reply, unpackError } from "./messages.ts";

/** Long enough to hide the cost of a message, short enough that results arrive nearly in order. */
const BATCH_MILLISECONDS = 40;
/** How many batches per thread may be sent before the caller has taken their results. */
const BATCHES_AHEAD = 8;
/** One quick unit says little about the next thousand. */
const BATCH_GROWTH = 4;

/** The state of one call of `map`: which units have been sent, and which results wait for their turn. */
export class Mapping {
  private readonly taken: Int32Array;
  private readonly outcomes = new Map<number, Outcome>();
  /** Batches whose results the caller has not all taken, in order. */
  private readonly open: Batch[] = [];
  private sent = 0;
  private batchSize = 1;
  private failure?: { error: unknown };
  private wake?: () => void;

  constructor(
    readonly id: number,
    readonly context: number,
    private readonly units: readonly unknown[],
    private readonly threads: number,
  ) {
    this.taken = new Int32Array(new SharedArrayBuffer(4 * units.length));
  }

  nextBatch(): Batch | undefined {
    if (this.sent === this.units.length || this.open.length >= BATCHES_AHEAD * this.threads) return undefined;
    const start = this.sent;
    const fairShare = Math.ceil((this.units.length - start) / this.threads);
    this.sent += Math.min(this.batchSize, fairShare);
    const units = this.units.slice(start, this.sent);
    const batch = { map: this.id, context: this.context, start, units, taken: this.taken };
    this.open.push(batch);
    return batch;
  }

  /** The earliest batch with units that no thread has started, which an idle thread can help with. */
  unfinishedBatch(): Batch | undefined {
    return this.open.find(({ start, units }) => Atomics.load(this.taken, start) < units.length);
  }

  receive({ outcomes, milliseconds }: Reply): void {
    if (outcomes.length === 0) return;
    for (const outcome of outcomes) this.outcomes.set(outcome.position, outcome);
    const fitting = Math.floor((BATCH_MILLISECONDS * outcomes.length) / milliseconds);
    this.batchSize = Math.max(1, Math.min(fitting, BATCH_GROWTH * this.batchSize));
    this.wake?.();
  }

  fail(error: unknown): void {
    this.failure ??= { error };
    this.wake?.();
  }

  /** Leaves the threads no unit to start. */
  cancel(): void {
    for (const { start, units } of this.open) Atomics.store(this.taken, start, units.length);
  }

  /** A unit's error is thrown in its turn, so the error reported does not depend on the number of threads. */
  async *results(onRoom: () => void): AsyncGenerator<unknown> {
    for (let position = 0; position < this.units.length; position++) {
      while (!this.failure && !this.outcomes.has(position))
        await new Promise<void>((resolve) => {
          this.wake = resolve;
        });
      if (this.failure) throw this.failure.error;
      const outcome = this.outcomes.get(position) as Outcome;
      this.outcomes.delete(position);
      if ("failure" in outcome) throw unpackError(outcome.failure);
      if (position + 1 === this.open[0].start + this.open[0].units.length) {
        this.open.shift();
        onRoom();
      }
      yield outcome.result;
    }
  }
}
