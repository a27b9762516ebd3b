import type { Features } from "../../numeric/features.ts";
import { addScaled } from "../../numeric/panel.wasm.ts";
import { float32sAt, reserve } from "../../numeric/scratch.ts";
import type { LinearModel } from "./linear-model.ts";
import { addSquares } from "./panel.wasm.ts";

/** Wide enough for long reads from disk, and narrow enough to stay in the cache. */
export const PANEL_WIDTH = 1024;
/** Rows that lay a power of two apart would all compete for the same cache lines. */
export const PANEL_STRIDE = 4 * PANEL_WIDTH + 64;

/**
 * Some columns of every observation, as float32 in scratch memory. Streaming the features through one of these
 * needs no second copy of them, and serves features on disk as well.
 */
export class Panel {
  /** One spare row of zeros follows the observations, to complete their last pair. */
  readonly address: number;
  /** How many columns hold data, and that count rounded up to whole kernel tiles. The rest are zero. */
  columns = 0;
  width = 0;
  private readonly reference = reserve(PANEL_STRIDE);
  private readonly buffer = reserve(PANEL_STRIDE);

  /** Call inside `withScratch`. */
  constructor(
    private readonly features: Features,
    private readonly model: LinearModel,
  ) {
    const rows = model.observations.length + 1;
    this.address = reserve(rows * PANEL_STRIDE);
    float32sAt(this.address, (rows * PANEL_STRIDE) / 4).fill(0);
  }

  rowAddress(observation: number): number {
    return this.address + observation * PANEL_STRIDE;
  }

  load(first: number): void {
    const { observations, shiftInvariant } = this.model;
    this.columns = Math.min(PANEL_WIDTH, this.features.columns - first);
    this.width = Math.ceil(this.columns / 16) * 16;
    // Taking one image away first keeps a large mean from costing precision, and makes a constant column exactly zero.
    if (shiftInvariant) this.read(observations[0].rows[0], first, this.reference);
    for (const [i, { rows, weights }] of observations.entries()) {
      const target = this.rowAddress(i);
      const plain = rows.length === 1 && weights[0] === 1;
      if (!plain) float32sAt(target, this.width).fill(0);
      for (const [k, row] of rows.entries()) {
        const values = plain ? target : this.buffer;
        this.read(row, first, values);
        if (shiftInvariant) addScaled(values, this.reference, -1, this.width);
        if (!plain) addScaled(target, values, weights[k], this.width);
      }
    }
  }

  /** Projects a unit vector out of every column. Returns the coefficients, which last until the next call. */
  remove(axis: Float64Array): Float32Array {
    const coefficients = float32sAt(this.buffer, this.width).fill(0);
    // The indicator of a block is zero for most observations.
    for (let i = 0; i < axis.length; i++) if (axis[i]) addScaled(this.buffer, this.rowAddress(i), axis[i], this.width);
    for (let i = 0; i < axis.length; i++) if (axis[i]) addScaled(this.rowAddress(i), this.buffer, -axis[i], this.width);
    return coefficients;
  }

  /** Each column's sum of squares, weighted by observation if `weights` is given. It lasts until the next call. */
  squares(weights?: Float64Array): Float32Array {
    const sums = float32sAt(this.buffer, this.width).fill(0);
    for (let i = 0; i < this.model.observations.length; i++) {
      const weight = weights ? weights[i] : 1;
      if (weight) addSquares(this.buffer, this.rowAddress(i), weight, this.width);
    }
    return sums;
  }

  /** Divides each observation by its element of `divisors`. */
  divideRows(divisors: Float64Array): void {
    for (let i = 0; i < divisors.length; i++)
      addScaled(this.rowAddress(i), this.rowAddress(i), 1 / divisors[i] - 1, this.width);
  }

  private read(row: number, first: number, address: number): void {
    this.features.read(row, first, float32sAt(address, this.columns));
    if (this.columns < this.width) float32sAt(address, this.width).fill(0, this.columns);
  }
}
