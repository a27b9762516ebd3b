import { float32sAt, int32sAt, reserve, withScratch } from "../../numeric/scratch.ts";
import type { Placement } from "./batches.ts";
import { isUsable } from "./coverage.ts";
import { countAndSum } from "./scan.wasm.ts";

export interface Scan {
  /** How many of the voxels have no usable value. */
  lacking: number;
  /** Equal for equal values. Undefined for an empty binary map, which many people can have. */
  fingerprint?: string;
  /** The largest magnitude of a usable value. */
  largest: number;
}

/** Two people may well agree on fewer voxels than this, so the whole image is then compared. */
const TELLING_VOXELS = 256;

function summarise(values: Float32Array, missing: number): Scan {
  return withScratch(() => {
    const vectors = Math.ceil(values.length / 4);
    const [sums, at] = [reserve(64), reserve(16 * vectors)];
    float32sAt(at, 4 * vectors)
      .fill(Number.NaN, values.length)
      .set(values);
    const padding = 4 * vectors - values.length;
    return {
      lacking: countAndSum(at, vectors, missing, sums) - padding,
      fingerprint: int32sAt(sums, 12).join(),
      largest: Math.max(...float32sAt(sums + 48, 4)),
    };
  });
}

/** `gathered` holds the values of `data` at the voxels that matter. */
export function scan(gathered: Float32Array, data: Float32Array, { missing, isBinary }: Placement): Scan {
  const found = summarise(gathered, missing);
  if (!isBinary && gathered.length >= TELLING_VOXELS) return found;
  const { fingerprint, largest } = summarise(data, missing);
  return { ...found, fingerprint: largest ? fingerprint : undefined };
}

/** What is wrong with an image that says nothing at these voxels, if it is one. */
export function blankness(data: Float32Array, voxels: Int32Array, missing: number): string | undefined {
  let first: number | undefined;
  for (let i = 0; i < voxels.length; i++) {
    const value = data[voxels[i]];
    if (!isUsable(value, missing)) continue;
    first ??= value;
    if (value !== first) return undefined;
  }
  const whole = data.every((value) => !isUsable(value, 0) || value === first);
  const where = whole ? "" : " where it is used";
  if (first === undefined) return `is empty${where}: it has only zeros or NaN`;
  // In a region of a few voxels, or after smoothing, equal values can be chance.
  if (voxels.length < TELLING_VOXELS && !whole) return undefined;
  return first === 0
    ? `is empty${where}: it has only zeros or NaN`
    : `is constant${where}: its only value is ${Number(first.toPrecision(7))}`;
}
