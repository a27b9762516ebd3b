import { largestInBands } from "../../numeric/largest.ts";
import { cutForLargest } from "../../numeric/largest.wasm.ts";
import { wholeTiles } from "../../numeric/padded.ts";
import { copyIn, float32sAt, heap, int32sAt, reserve, withScratch } from "../../numeric/scratch.ts";
import { dot, sum } from "../../numeric/vector.ts";
import { dropAt, listWithin, renewKeys, startBounds } from "./bounds.wasm.ts";
import type { ColumnStore } from "./column-store.ts";
import { subtractSquares } from "./columns.wasm.ts";

/** Up to this many columns stay in the cache, and are all computed. */
const FEW_COLUMNS = 8192;
/** So many columns are fetched together, and then stay in the cache for every projection. */
const BATCH_COLUMNS = 256;
/** Taken off each bound, as a share of the column's length, for rounding. */
const SLACK = 1e-4;

/**
 * The columns of a store that are still in play. It lives within one `withScratch`.
 *
 * Reading every column in every round is what makes elimination slow, and most are far from being dropped. By
 * Cauchy–Schwarz, |c · x| has fallen since it was last computed by at most |x| times the distance that c has drifted.
 * So a round computes only the columns whose bound lets them be among the weakest, and drops exactly the same ones.
 */
export class Survivors {
  count: number;
  /** A word for each column, and the origin of their lengths: see `bounds.as.ts`. */
  private readonly bounds: number;
  private readonly shortest: number;
  private readonly list: number;
  private readonly scores: number;
  private readonly table = reserve(256);
  private readonly addresses = reserve(4 * BATCH_COLUMNS);
  /** The survivors, once they are so few that it is quicker to list them than to search the bounds. */
  few?: Int32Array;
  private drift = 0;
  /** The largest |c · x| that the last round dropped. */
  private strongestDropped = 0;
  /** How far that rose for each dropped column, in the last round and the one before. */
  private spacings: number[] = [];
  private previous?: Float64Array[];

  constructor(
    private readonly store: ColumnStore,
    private readonly width: number,
  ) {
    const lengths = store.lengths();
    const room = 4 * (wholeTiles(width) + 4);
    this.count = width;
    [this.bounds, this.list, this.scores] = [0, 0, 0].map(() => reserve(room));
    float32sAt(this.bounds, room / 4)
      .fill(Number.NaN, width)
      .set(lengths);
    this.shortest = startBounds(this.bounds, width);
  }

  private listUpTo(limit: number): number {
    if (this.few) {
      heap.i32.set(this.few, this.list / 4);
      return this.few.length;
    }
    return listWithin(this.list, this.table, this.bounds, this.shortest, this.width, this.drift + SLACK, limit);
  }

  columns(): Int32Array {
    return this.few ?? int32sAt(this.list, this.listUpTo(Infinity)).slice();
  }

  /** Writes −Σ (c · x)² for the first `size` listed columns. */
  private score(size: number, vectors: number[]): void {
    const { store, addresses } = this;
    heap.f32.fill(0, this.scores / 4, this.scores / 4 + wholeTiles(size));
    for (let first = 0; first < size; first += BATCH_COLUMNS) {
      const count = Math.min(BATCH_COLUMNS, size - first);
      store.locate(addresses, this.list + 4 * first, count, wholeTiles(count));
      for (const vector of vectors) subtractSquares(this.scores + 4 * first, addresses, store.height, count, vector);
    }
  }

  /** From the last two rounds: a score that somewhat more than `count` survivors should reach. */
  private guessCut(count: number): number {
    const [last, before = last] = this.spacings;
    if (this.few || !(last > 0)) return -Infinity;
    const spacing = last * Math.min(2, Math.max(1, last / before));
    return -((this.strongestDropped + spacing * (1.05 * count + 6 * Math.sqrt(count) + 10)) ** 2);
  }

  private dropHighest(size: number, count: number, guess?: number): Int32Array {
    const [positions] = largestInBands(this.scores, size, [count], guess);
    return withScratch(() => {
      const dropped = copyIn(positions);
      const strongest = Math.sqrt(-dropAt(dropped, count, this.list, this.scores, this.bounds));
      this.spacings = [(strongest - this.strongestDropped) / count, ...this.spacings.slice(0, 1)];
      this.strongestDropped = strongest;
      this.count -= count;
      const { f32 } = heap;
      if (this.count < FEW_COLUMNS) this.few = this.columns().filter((j) => !Number.isNaN(f32[this.bounds / 4 + j]));
      return int32sAt(dropped, count).slice();
    });
  }

  /** Drops the `count` columns of least Σ (c · x)², where each c has a value for each of `rows`, and sums to zero. */
  dropByProjection(projections: Float64Array[], rows: Int32Array, count: number): Int32Array {
    const norm = Math.sqrt(sum(projections.map((c) => dot(c, c)))) || 1;
    const units = projections.map((c) => c.map((value) => value / norm));
    const moves = units.map((c, r) => c.map((value, i) => value - (this.previous?.[r][i] ?? value)));
    this.drift += Math.sqrt(sum(moves.map((move) => dot(move, move))));
    this.previous = units;
    return withScratch(() => {
      const vectors = units.map((c) => {
        const spread = new Float32Array(this.store.height / 4);
        for (let i = 0; i < rows.length; i++) spread[rows[i]] = c[i];
        return copyIn(spread);
      });
      for (let cut = this.guessCut(count); ;) {
        const size = this.listUpTo(Math.sqrt(-cut));
        this.score(size, vectors);
        const reaching = renewKeys(this.bounds, this.shortest, this.list, this.scores, size, this.drift, cut);
        if (cut === -Infinity) return this.dropHighest(size, count);
        if (reaching >= count) return this.dropHighest(size, count, cut);
        // The guess was too strict. Enough of the columns just computed reach this one.
        cut = size >= count ? cutForLargest(this.scores, size, count) : -Infinity;
      }
    });
  }

  /** Drops the `count` columns with the least values, which are given for the survivors in order. */
  dropByValue(values: Float32Array, count: number): Int32Array {
    const size = this.listUpTo(Infinity);
    heap.f32.set(
      values.map((value) => -value),
      this.scores / 4,
    );
    return this.dropHighest(size, count);
  }
}
