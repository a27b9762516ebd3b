import type { Features } from "../../numeric/features.ts";
import { float32sAt, heap, WORKBENCH } from "../../numeric/scratch.ts";
import { capRow, scaleRow } from "./columnwise.wasm.ts";

export interface ScaleStep {
  kind: "scale";
  centre: Float32Array;
  factors?: Float32Array;
}

export interface CapStep {
  kind: "cap";
  lowest: Float32Array;
  highest: Float32Array;
}

/** The workbench holds part of a row, and two operands each for a cap and a scaling. */
const COLUMNS = WORKBENCH.bytes / 5 / 4;
const placeOf = (k: number): number => WORKBENCH.address + 4 * k * COLUMNS;

/** What applies a kernel to a row in place, with two operands for each column. The second is 1 unless given. */
function columnwise(
  kernel: typeof scaleRow,
  place: number,
): (one: Float32Array, other?: Float32Array) => Features["read"] {
  const [row, ones, others] = [0, place, place + 1].map(placeOf);
  // Rows are mostly read panel by panel, so the operands stay for many calls.
  let laidOut = { one: {}, first: 0, width: 0 };
  return (one, other) => {
    function layOut(first: number, width: number): void {
      if (laidOut.one === one && laidOut.first === first && laidOut.width === width) return;
      heap.f32.set(one.subarray(first, first + width), ones / 4);
      if (other) heap.f32.set(other.subarray(first, first + width), others / 4);
      else heap.f32.fill(1, others / 4, others / 4 + width);
      laidOut = { one, first, width };
    }
    return (_, first, into) => {
      for (let done = 0; done < into.length; done += COLUMNS) {
        const values = into.length <= COLUMNS ? into : into.subarray(done, done + COLUMNS);
        layOut(first + done, values.length);
        heap.f32.set(values, row / 4);
        kernel(row, ones, others, values.length);
        values.set(float32sAt(row, values.length));
      }
    };
  };
}

/** (x − centre) × factors. */
export const scaling = columnwise(scaleRow, 1);

/** x, or the nearer of its two limits. */
export const capping = columnwise(capRow, 3);
