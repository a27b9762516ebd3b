// Householder tridiagonalisation (Golub & Van Loan, §8.3.1), on the lower triangle of a row-major float64 matrix with
// even sides. The reflector of row i has i values, and begins at i (i − 1) / 2. Addresses and lengths are in bytes.
import { addMultiple, sumOfLanes } from "./vector.as";

function dot(a: usize, b: usize, length: usize): f64 {
  let sums = f64x2.splat(0);
  const paired = length & ~15;
  for (let k: usize = 0; k < paired; k += 16) sums = f64x2.add(sums, f64x2.mul(v128.load(a + k), v128.load(b + k)));
  return sumOfLanes(sums) + (paired < length ? load<f64>(a + paired) * load<f64>(b + paired) : 0);
}

/** Takes vᵢ w + wᵢ v from two values of row i, and returns them. */
function updated(at: usize, vi: v128, wi: v128, v: v128, w: v128): v128 {
  const values = f64x2.sub(v128.load(at), f64x2.add(f64x2.mul(vi, w), f64x2.mul(wi, v)));
  v128.store(at, values);
  return values;
}

/**
 * A −= v wᵀ + w vᵀ, and then p = A u, in one pass over the first `length` / 8 rows, two at a time. The four vectors are
 * interleaved at `vectors`, two values of each in turn.
 */
function updateAndMultiply(a: usize, stride: usize, vectors: usize, length: usize): void {
  for (let own = vectors; own < vectors + 4 * length; own += 64, a += 2 * stride) {
    const v0 = v128.load64_splat(own);
    const v1 = v128.load64_splat(own, 8);
    const w0 = v128.load64_splat(own, 16);
    const w1 = v128.load64_splat(own, 24);
    const u0 = v128.load64_splat(own, 32);
    const u1 = v128.load64_splat(own, 40);
    let sums0 = f64x2.splat(0);
    let sums1 = sums0;
    let row = a;
    for (let at = vectors; at < own; at += 64, row += 16) {
      const v = v128.load(at);
      const w = v128.load(at, 16);
      const upper = updated(row, v0, w0, v, w);
      const lower = updated(row + stride, v1, w1, v, w);
      const u = v128.load(at, 32);
      sums0 = f64x2.add(sums0, f64x2.mul(upper, u));
      sums1 = f64x2.add(sums1, f64x2.mul(lower, u));
      v128.store(at, f64x2.add(v128.load(at, 48), f64x2.add(f64x2.mul(upper, u0), f64x2.mul(lower, u1))), 48);
    }
    const lower = updated(row + stride, v1, w1, v128.load(own), v128.load(own, 16));
    const upper = v128.shuffle<f64>(updated(row, v0, w0, v128.load(own), v128.load(own, 16)), lower, 0, 2);
    const onDiagonal = f64x2.add(f64x2.mul(upper, u0), f64x2.mul(lower, u1));
    v128.store(own, f64x2.add(f64x2(sumOfLanes(sums0), sumOfLanes(sums1)), onDiagonal), 48);
  }
}

/** Where value i of the first of the interleaved vectors lies. */
function slot(vectors: usize, i: i32): usize {
  return vectors + (i >> 1) * 64 + (i & 1) * 8;
}

/** From the last row up. `vectors` is 4 × `stride` bytes of zeros, and the reflectors start as zeros. */
export function reduce(
  a: usize,
  stride: usize,
  size: i32,
  vectors: usize,
  diagonal: usize,
  beside: usize,
  reflectors: usize,
): void {
  for (let i = size - 1; i >= 0; i--) {
    const row = a + i * stride;
    const vi = v128.load64_splat(slot(vectors, i));
    const wi = v128.load64_splat(slot(vectors, i), 16);
    for (let k = 0; k <= i; k += 2)
      updated(row + k * 8, vi, wi, v128.load(vectors + k * 32), v128.load(vectors + k * 32, 16));
    store<f64>(diagonal + i * 8, load<f64>(row + i * 8));
    const norm = sqrt(dot(row, row, i * 8));
    const reflector = reflectors + <usize>i * (i - 1) * 4;
    if (norm > 0) {
      const last = load<f64>(row + i * 8 - 8);
      store<f64>(beside + i * 8, last > 0 ? -norm : norm);
      store<f64>(row + i * 8 - 8, last - load<f64>(beside + i * 8));
      addMultiple(reflector, 1 / sqrt(norm * (norm + abs(last))), row, i * 8);
    }
    for (let j = 0; j < i; j++) store<f64>(slot(vectors, j), load<f64>(reflector + j * 8), 32);
    store<f64>(slot(vectors, i), 0, 32);
    updateAndMultiply(a, stride, vectors, i * 8);
    // This row's update waits for the next pass: v = u, and w = p − (u · p / 2) u.
    const end = vectors + i * 32;
    let sums = f64x2.splat(0);
    for (let at = vectors; at < end; at += 64) sums = f64x2.add(sums, f64x2.mul(v128.load(at, 32), v128.load(at, 48)));
    const half = f64x2.splat(sumOfLanes(sums) / 2);
    for (let at = vectors; at < end; at += 64) {
      v128.store(at, v128.load(at, 32));
      v128.store(at, f64x2.sub(v128.load(at, 48), f64x2.mul(half, v128.load(at, 32))), 16);
    }
  }
}

/** Applies the reflections of rows `first`, `first + step`, … to x, `count` in all. */
export function reflect(x: usize, reflectors: usize, first: i32, step: i32, count: i32): void {
  for (let i = first; count > 0; i += step, count--) {
    const reflector = reflectors + <usize>i * (i - 1) * 4;
    addMultiple(x, -dot(reflector, x, i * 8), reflector, i * 8);
  }
}
