import { wholeTiles } from "../numeric/padded.ts";
import { float32sAt, int32sAt, reserve, withScratch } from "../numeric/scratch.ts";
import { largestAt, listReaching } from "./magnitudes.wasm.ts";

const CHUNK = 16384;
const SMALLEST_FLOAT32 = 2 ** -149;

function forEachChunk(values: Float32Array, scan: (address: number, count: number, first: number) => void): void {
  withScratch(() => {
    const address = reserve(4 * CHUNK);
    for (let first = 0; first < values.length; first += CHUNK) {
      const chunk = values.subarray(first, first + CHUNK);
      const count = wholeTiles(chunk.length);
      float32sAt(address, count).fill(0, chunk.length).set(chunk);
      scan(address, count, first);
    }
  });
}

export function largestMagnitude(values: Float32Array): number {
  let largest = 0;
  forEachChunk(values, (address, count) => {
    largest = Math.max(largest, largestAt(address, count));
  });
  return largest;
}

/** The ascending indices of the values that are not zero, and whose magnitude reaches `threshold` as a float32. */
export function indicesReaching(values: Float32Array, threshold: number): Int32Array {
  const list = new Int32Array(values.length);
  let length = 0;
  withScratch(() => {
    const out = reserve(4 * CHUNK);
    forEachChunk(values, (address, count, first) => {
      const found = listReaching(address, count, Math.max(threshold, SMALLEST_FLOAT32), first, out);
      list.set(int32sAt(out, found), length);
      length += found;
    });
  });
  return list.subarray(0, length);
}
