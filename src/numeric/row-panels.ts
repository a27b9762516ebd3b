import type { Features } from "./features.ts";
import { wholeTiles } from "./padded.ts";
import { addScaled, medianOfThree } from "./panel.wasm.ts";
import { copyIn, float32sAt, heap, type Lease, reserve, resident, withScratch } from "./scratch.ts";

const origins = new WeakMap<Features, Float32Array>();

/** The point that sums are measured from, so that a large mean costs no precision. */
export function originOf(features: Features): Float32Array {
  const { rows, columns } = features;
  return origins.getOrInsertComputed(features, () =>
    withScratch(() => {
      const stride = 4 * wholeTiles(columns);
      const address = reserve(3 * stride);
      for (let i = 0; i < 3; i++) features.read(i % rows, 0, float32sAt(address + i * stride, columns));
      medianOfThree(address, address, stride, columns);
      return float32sAt(address, columns).slice();
    }),
  );
}

/** Puts columns [first, first + width) of a row where a kernel can read them, and returns their address. */
export interface RowPanels {
  /** The width at which panels are quickest. */
  columns: number;
  origin(first: number, width: number): number;
  /** It lasts until the same `slot`, 0 or 1, is used again. */
  row(row: number, slot: number, first: number, width: number): number;
  /** Keeps some further rows, `stride` bytes apart, until others are given. Not if there is no room for them. */
  hold?(rows: Float32Array[]): { address: number; stride: number } | undefined;
}

/** Wide enough to repay the calls that copy it. A power of two would make rows compete for the same cache lines. */
const COPIED_COLUMNS = 4080;
/** A few rows of this width stay in the first-level cache. */
const RESIDENT_COLUMNS = 1008;
const MOST_HELD_ROWS = 3;

/** For use within one `withScratch`. */
export function copiedPanels(features: Features): RowPanels {
  const origin = originOf(features);
  const stride = 4 * Math.min(COPIED_COLUMNS, wholeTiles(features.columns));
  const address = reserve(3 * stride);
  return {
    columns: COPIED_COLUMNS,
    origin(first, width) {
      heap.f32.set(origin.subarray(first, first + width), (address + 2 * stride) / 4);
      return address + 2 * stride;
    },
    row(row, slot, first, width) {
      features.read(row, first, float32sAt(address + slot * stride, width));
      return address + slot * stride;
    },
  };
}

/** From a copy of the whole matrix in scratch memory. Copying a row in takes longer than summing it. */
export function residentPanels(features: Features, lease: Lease): RowPanels {
  const origin = originOf(features);
  function make(): RowPanels {
    const { rows, columns } = features;
    const stride = 4 * wholeTiles(columns);
    const [address, spare] = [rows, MOST_HELD_ROWS].map((count) => reserve(count * stride));
    // The rows are kept less their origin, so one panel of zeros stands for it.
    const zeros = copyIn(new Float32Array(RESIDENT_COLUMNS));
    heap.f32.set(origin, spare / 4);
    for (let row = 0; row < rows; row++) {
      features.read(row, 0, float32sAt(address + row * stride, columns));
      addScaled(address + row * stride, spare, -1, columns);
    }
    let held: Float32Array[] | undefined;
    return {
      columns: RESIDENT_COLUMNS,
      origin: () => zeros,
      row: (row, _, first) => address + row * stride + 4 * first,
      hold(others) {
        if (others.length > MOST_HELD_ROWS) return undefined;
        if (others !== held) for (const [k, values] of others.entries()) heap.f32.set(values, (spare + k * stride) / 4);
        held = others;
        return { address: spare, stride };
      },
    };
  }
  return resident(origin, make, lease);
}
