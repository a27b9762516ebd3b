import type { Features } from "./features.ts";
import { wholeTiles } from "./padded.ts";
import { addRowPair } from "./panel.wasm.ts";
import { copiedPanels, type RowPanels } from "./row-panels.ts";
import { copyIn, float32sAt, heap, reserve, withScratch } from "./scratch.ts";
import { mean } from "./vector.ts";

/** Σ weight × x over some rows, or Σ weight × x², for every column, with x measured from `originOf` the matrix. */
export interface RowSum {
  weights: ArrayLike<number>;
  /** Only the first sum can be. */
  squared?: boolean;
}

export interface SumOptions {
  /** What each sum begins at, if not zero. */
  starts?: Float32Array[];
  /** A quicker way to the same rows. */
  panels?: RowPanels;
}

/** A panel of finished sums in scratch memory: sum k begins at `address + k × stride`. */
export interface SumPanel {
  address: number;
  stride: number;
  first: number;
  width: number;
}

/** Reads each row once for all the sums, and hands them over panel by panel. */
export function forEachSumPanel(
  features: Features,
  rows: ArrayLike<number>,
  sums: RowSum[],
  options: SumOptions,
  use: (panel: SumPanel) => void,
): void {
  withScratch(() => {
    const { starts, panels = copiedPanels(features) } = options;
    const [count, squared] = [sums.length, Number(sums[0].squared ?? false)];
    const stride = 4 * Math.min(panels.columns, wholeTiles(features.columns));
    const address = reserve(count * stride);
    // An odd row is paired with itself, at no weight.
    const paired = new Float32Array(count * (rows.length + 1));
    for (const [k, { weights }] of sums.entries()) {
      for (let i = 0; i < rows.length; i++) paired[(i & ~1) * count + 2 * k + (i & 1)] = weights[i];
    }
    const weights = copyIn(paired);
    const held = starts && panels.hold?.(starts);
    for (let first = 0; first < features.columns; first += panels.columns) {
      const width = Math.min(panels.columns, features.columns - first);
      for (let k = 0; !held && k < count; k++) {
        const at = (address + k * stride) / 4;
        if (starts) heap.f32.set(starts[k].subarray(first, first + width), at);
        else heap.f32.fill(0, at, at + width);
      }
      let from = held ? held.address + 4 * first : address;
      let fromStride = held ? held.stride : stride;
      const origin = panels.origin(first, width);
      for (let i = 0; i < rows.length; i += 2, from = address, fromStride = stride) {
        const one = panels.row(rows[i], 0, first, width);
        const other = i + 1 < rows.length ? panels.row(rows[i + 1], 1, first, width) : one;
        addRowPair(
          address,
          stride,
          from,
          fromStride,
          count,
          one,
          other,
          origin,
          weights + 4 * i * count,
          width,
          squared,
        );
      }
      use({ address: from, stride: fromStride, first, width });
    }
  });
}

export function rowSums(
  features: Features,
  rows: ArrayLike<number>,
  sums: RowSum[],
  options: SumOptions = {},
  totals = sums.map((): Float32Array => new Float32Array(features.columns)),
): Float32Array[] {
  forEachSumPanel(features, rows, sums, options, ({ address, stride, first, width }) => {
    for (const [k, total] of totals.entries()) total.set(float32sAt(address + k * stride, width), first);
  });
  return totals;
}

/** Σ weight × (x − the rows' mean). */
export function contrastOfRows(features: Features, rows: ArrayLike<number>, weights: Float64Array): Float32Array {
  const centre = mean(weights);
  return rowSums(features, rows, [{ weights: weights.map((weight) => weight - centre) }])[0];
}
