// Float32 kernels on panels: rows of feature values, padded with zeros to a multiple of 4. Addresses are in bytes.

import { storeTransposed } from "./transpose.as";

/** Interleaves four rows into groups of 4 rows × 4 values, less the reference row. Their unit is 1. */
export function packRows(packed: usize, units: usize, rows: usize, stride: usize, reference: usize, width: i32): void {
  for (let row = 0; row < 4; row++) {
    store<f64>(units + row * 8, 1);
    let to = packed + row * 16;
    const from = rows + row * stride;
    for (let k: usize = 0; k < <usize>width * 4; k += 16) {
      v128.store(to, f32x4.sub(v128.load(from + k), v128.load(reference + k)));
      to += 64;
    }
  }
}

/** The same for the four rows at `offset` in the columns whose addresses are listed. */
export function packColumns(packed: usize, units: usize, addresses: usize, offset: usize, width: i32): void {
  for (let row = 0; row < 4; row++) store<f64>(units + row * 8, 1);
  for (let at = addresses; at < addresses + width * 4; at += 16, packed += 64) {
    storeTransposed(
      packed,
      16,
      v128.load(<usize>load<u32>(at) + offset),
      v128.load(<usize>load<u32>(at, 4) + offset),
      v128.load(<usize>load<u32>(at, 8) + offset),
      v128.load(<usize>load<u32>(at, 12) + offset),
    );
  }
}

/**
 * Adds rows `one` and `other`, less the reference row, to each of `count` sums at `from`, and writes them to `to`.
 * `weights` holds each sum's weight for both rows. With `squareFirst`, the first sum takes their squares.
 */
export function addRowPair(
  to: usize,
  toStride: usize,
  from: usize,
  fromStride: usize,
  count: i32,
  one: usize,
  other: usize,
  reference: usize,
  weights: usize,
  width: i32,
  squareFirst: bool,
): void {
  const end = <usize>width * 4;
  let done = 0;

  // A statistic of the labels needs these three, which then share their loads.
  if (squareFirst && count >= 3) {
    const a0 = v128.load32_splat(weights);
    const b0 = v128.load32_splat(weights, 4);
    const a1 = v128.load32_splat(weights, 8);
    const b1 = v128.load32_splat(weights, 12);
    const a2 = v128.load32_splat(weights, 16);
    const b2 = v128.load32_splat(weights, 20);
    for (let k: usize = 0; k < end; k += 16) {
      const origin = v128.load(reference + k);
      const a = f32x4.sub(v128.load(one + k), origin);
      const b = f32x4.sub(v128.load(other + k), origin);
      v128.store(to + k, addWeighted(from + k, f32x4.mul(a, a), a0, f32x4.mul(b, b), b0));
      v128.store(to + toStride + k, addWeighted(from + fromStride + k, a, a1, b, b1));
      v128.store(to + 2 * toStride + k, addWeighted(from + 2 * fromStride + k, a, a2, b, b2));
    }
    done = 3;
  }
  for (; done < count; done++) {
    const aWeight = v128.load32_splat(weights + done * 8);
    const bWeight = v128.load32_splat(weights + done * 8, 4);
    for (let k: usize = 0; k < end; k += 16) {
      const origin = v128.load(reference + k);
      let a = f32x4.sub(v128.load(one + k), origin);
      let b = f32x4.sub(v128.load(other + k), origin);
      if (squareFirst && done === 0) {
        a = f32x4.mul(a, a);
        b = f32x4.mul(b, b);
      }
      v128.store(to + done * toStride + k, addWeighted(from + done * fromStride + k, a, aWeight, b, bWeight));
    }
  }
}

function addWeighted(at: usize, a: v128, aWeight: v128, b: v128, bWeight: v128): v128 {
  return f32x4.add(v128.load(at), f32x4.add(f32x4.mul(a, aWeight), f32x4.mul(b, bWeight)));
}

/** The median of three rows: a point near the data, even where one row is far off, to measure sums from. */
export function medianOfThree(out: usize, rows: usize, stride: usize, width: i32): void {
  for (let k: usize = 0; k < <usize>width * 4; k += 16) {
    const a = v128.load(rows + k);
    const b = v128.load(rows + stride + k);
    v128.store(out + k, f32x4.pmax(f32x4.pmin(a, b), f32x4.pmin(f32x4.pmax(a, b), v128.load(rows + 2 * stride + k))));
  }
}

/** target += factor × source. */
export function addScaled(target: usize, source: usize, factor: f32, width: i32): void {
  const scale = f32x4.splat(factor);
  for (const end = target + width * 4; target < end; target += 16, source += 16) {
    v128.store(target, f32x4.add(v128.load(target), f32x4.mul(scale, v128.load(source))));
  }
}
