/**
 * Recognises a wide row, such as an image, after rounding or a change of data type. A sketch is the signs of 128 sparse
 * random projections (Charikar 2002): at most one bit for two of the row's features, which is too little to restore any of them.
 * Saved models depend on every detail here.
 */
import type { Column } from "../../numeric/column.ts";
import { stream } from "../../numeric/random.ts";
import type { ColumnProfile } from "../../results/input-profile.ts";

export const SKETCH_WORDS = 4;
const BIT_COUNT = 32 * SKETCH_WORDS;
const MIN_COLUMN_COUNT = 2 * BIT_COUNT;
/** Each bit sums this many differences of two features, which a row's overall level does not affect. */
const PAIR_COUNT = 4;
/** Sketches that differ in at most this many bits match. That is a correlation of about 0.99. */
const MATCH_RADIUS = 6;
/** A sketch with another subject's this near could match a stranger too, and is not kept. */
const MIN_SEPARATION = 4 * MATCH_RADIUS;

/** An image needs this many profiled voxels outside its background. */
const MIN_VOXEL_COUNT = 64;

/** `SKETCH_WORDS` words for each row. Empty where the columns are too few. */
export function computeSketches(columns: Column[], profiles: ColumnProfile[], isTable: boolean): Int32Array {
  const usable = columns.flatMap(({ values }, c) =>
    profiles[c].values ? [{ rows: values, ...profiles[c].values }] : [],
  );
  if (columns.length < MIN_COLUMN_COUNT || usable.length < (isTable ? MIN_COLUMN_COUNT : MIN_VOXEL_COUNT))
    return new Int32Array();
  const random = stream(0, "sketch");
  const projection = new Float64Array(usable[0].rows.length);
  const sketches = new Int32Array(projection.length * SKETCH_WORDS);
  for (let bit = 0; bit < BIT_COUNT; bit++) {
    projection.fill(0);
    for (let term = 0; term < 2 * PAIR_COUNT; term++) {
      const { rows, mean, sd } = usable[random.below(usable.length)];
      const factor = (term % 2 ? -1 : 1) / sd;
      // Without a mask, a voxel that was rounded to 0 is read as missing.
      const fill = isTable ? mean : 0;
      for (let row = 0; row < rows.length; row++)
        projection[row] += factor * ((Number.isNaN(rows[row]) ? fill : rows[row]) - mean);
    }
    for (let row = 0; row < projection.length; row++)
      if (projection[row] > 0) sketches[row * SKETCH_WORDS + (bit >> 5)] |= 1 << (bit & 31);
  }
  return sketches;
}

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** Whether the Hamming distance between sketch `i` of `a` and sketch `j` of `b` is at most `radius`. */
function isWithin(a: Int32Array, i: number, b: Int32Array, j: number, radius: number): boolean {
  let distance = 0;
  for (let k = 0; k < SKETCH_WORDS && distance <= radius; k++)
    distance += countBits(a[i * SKETCH_WORDS + k] ^ b[j * SKETCH_WORDS + k]);
  return distance <= radius;
}

/** The sketches that are far from those of all other `owners`, sorted so that their order tells nothing. */
export function selectDistinctSketches(sketches: Int32Array, owners: ArrayLike<number>): Int32Array {
  const isCrowded = new Uint8Array(sketches.length / SKETCH_WORDS);
  for (let i = 0; i < isCrowded.length; i++) {
    for (let j = 0; j < i; j++) {
      if (owners[i] !== owners[j] && isWithin(sketches, i, sketches, j, MIN_SEPARATION - 1))
        isCrowded[i] = isCrowded[j] = 1;
    }
  }
  const kept = [...isCrowded.keys()].filter((i) => !isCrowded[i]);
  const rows = kept.map((i) => [...sketches.subarray(i * SKETCH_WORDS, (i + 1) * SKETCH_WORDS)]);
  return Int32Array.from(rows.sort((a, b) => a[0] - b[0]).flat());
}

/** The rows whose sketch matches one of `saved`. */
export function matchSketches(sketches: Int32Array, saved: Int32Array): number[] {
  const rows: number[] = [];
  for (let row = 0; row < sketches.length / SKETCH_WORDS; row++) {
    let j = 0;
    while (j < saved.length / SKETCH_WORDS && !isWithin(sketches, row, saved, j, MATCH_RADIUS)) j++;
    if (j < saved.length / SKETCH_WORDS) rows.push(row);
  }
  return rows;
}
