import { cutForLargest, keepLargest, keepReaching } from "./largest.wasm.ts";
import { heap, int32sAt, reserve, withScratch } from "./scratch.ts";

const SAMPLE_SIZE = 2048;

/** From a sample: a value that somewhat more than `count` of the values should reach. */
function guessCut(values: number, length: number, count: number): number {
  const expected = (SAMPLE_SIZE * count) / length;
  const rank = Math.ceil(expected + 3 * Math.sqrt(expected) + 3);
  if (length < 4 * SAMPLE_SIZE || rank >= SAMPLE_SIZE) return -Infinity;
  const sample = reserve(4 * SAMPLE_SIZE);
  const { f32 } = heap;
  for (let i = 0; i < SAMPLE_SIZE; i++) f32[sample / 4 + i] = f32[values / 4 + Math.floor((i * length) / SAMPLE_SIZE)];
  return cutForLargest(sample, SAMPLE_SIZE, rank);
}

/**
 * For ascending counts: the indices of the largest of some finite float32 values in scratch memory, in bands, so that
 * bands 0 to k together hold the `counts[k]` largest. Each band is in index order, and ties go to the lower index.
 * `guess` is a value that the largest are thought to reach, and changes only the time.
 */
export function largestInBands(address: number, length: number, counts: number[], guess?: number): Int32Array[] {
  return withScratch(() => {
    const [values, list, rest] = [0, 0, 0].map(() => reserve(4 * (length + 4)));
    const shortlist = (cut: number): number => keepReaching(address, length, cut, values, list);
    const most = counts.at(-1) as number;
    let size = shortlist(guess ?? guessCut(address, length, most));
    if (size < most) size = shortlist(-Infinity);
    const dropped = counts.toReversed().map((count) => {
      keepLargest(values, list, size, count, rest);
      const band = int32sAt(rest, size - count).slice();
      size = count;
      return band;
    });
    return [int32sAt(list, size).slice(), ...dropped.slice(1).reverse()];
  });
}
