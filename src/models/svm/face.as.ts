// An active-set step for the dual that smo.as.ts describes, on the same state. SMO finds which variables are free
// quickly, but on an ill-conditioned kernel it then crawls; this solves for all of the free ones at once.
import { factorRows, solveRows } from "../../numeric/dense.as";
import { addMultiple } from "../../numeric/vector.as";

/** Lists the byte offsets of the variables that lie strictly between their bounds, and returns their number. */
export function listFree(list: usize, state: usize, length: usize): i32 {
  let count = 0;
  for (let k: usize = 0; k < length; k += 8) {
    const value = load<f64>(state + k);
    store<i32>(list + count * 4, <i32>k);
    count += <i32>(value > load<f64>(state + 2 * length + k)) & <i32>(value < load<f64>(state + 3 * length + k));
  }
  return count;
}

/** out = Wᵀ x, where W is lower triangular, x is a column of a matrix with the same stride, and x is 0 before `first`. */
function backProject(out: usize, w: usize, stride: usize, x: usize, first: i32, count: i32): void {
  for (let k: usize = 0; k < <usize>count * 8; k += 16) {
    let sums = f64x2.splat(0);
    for (let row = max(<usize>first, k >> 3) * stride; row < <usize>count * stride; row += stride) {
      sums = f64x2.add(sums, f64x2.mul(v128.load64_splat(x + row), v128.load(w + row + k)));
    }
    v128.store(out + k, sums);
  }
}

function total(values: usize, count: i32): f64 {
  let sum: f64 = 0;
  for (let i = 0; i < count; i++) sum += load<f64>(values + i * 8);
  return sum;
}

/**
 * Factors the free variables' kernel as UᵀU, with the gradient and a column of ones beside it, and writes W = U⁻ᵀ.
 * Adding `unit` to every entry changes nothing along directions that sum to zero, and with the ridge makes it definite.
 */
function factorFace(
  u: usize,
  w: usize,
  stride: usize,
  kernel: usize,
  size: i32,
  gradient: usize,
  list: usize,
  count: i32,
  unit: f64,
): bool {
  const padded = (count + 3) & ~3;
  memory.fill(u, 0, 2 * padded * stride);
  for (let i = 0; i < count; i++) {
    const row = u + i * stride;
    const from = kernel + load<i32>(list + i * 4) * size;
    for (let j = i; j < count; j++) store<f64>(row + j * 8, load<f64>(from + load<i32>(list + j * 4)) + unit);
    v128.store(row + padded * 8, f64x2(load<f64>(gradient + load<i32>(list + i * 4)), 1));
  }
  for (let i = 0; i < padded; i++) {
    store<f64>(u + i * (stride + 8), load<f64>(u + i * (stride + 8)) + 1e-6 * unit);
    store<f64>(w + i * (stride + 8), 1);
  }
  if (!factorRows(u, stride, padded, padded + 4)) return false;
  solveRows(u, stride, padded, w, stride, padded, true);
  return true;
}

/** Moves the free variables along d as far as the bounds allow, and returns the one that stopped them, or −1. */
function advance(d: usize, moved: usize, state: usize, length: usize, list: usize, count: i32): i32 {
  let step: f64 = 1;
  let blocked = -1;
  for (let i = 0; i < count; i++) {
    const at = state + load<i32>(list + i * 4);
    const change = load<f64>(d + i * 8);
    const room = load<f64>(at + (2 + <usize>(change > 0)) * length) - load<f64>(at);
    if (abs(room) < step * abs(change)) {
      step = room / change;
      blocked = i;
    }
  }
  for (let i = 0; i < count; i++) {
    const at = state + load<i32>(list + i * 4);
    const change = load<f64>(d + i * 8);
    const bound = load<f64>(at + (2 + <usize>(change > 0)) * length);
    const before = load<f64>(at);
    const after = i === blocked || abs(step * change) > abs(bound - before) ? bound : before + step * change;
    store<f64>(at, after);
    store<f64>(moved + i * 8, load<f64>(moved + i * 8) + (after - before));
    store<f64>(d + i * 8, (1 - step) * change);
  }
  return blocked;
}

/** Undoes rounding: makes d zero at the variables that are pinned, and its sum zero. */
function tidy(d: usize, pinned: usize, pins: i32, count: i32): void {
  for (let k = 0; k < pins; k++) store<f64>(d + load<i32>(pinned + k * 4), 0);
  const excess = total(d, count) / (count - pins);
  for (let i = 0; i < count; i++) store<f64>(d + i * 8, load<f64>(d + i * 8) - excess);
  for (let k = 0; k < pins; k++) store<f64>(d + load<i32>(pinned + k * 4), 0);
}

/**
 * Moves the free variables to their joint optimum, pinning each that meets a bound on the way. A pin is one more
 * equality constraint on the Newton direction, like its zero sum, so one factorisation serves them all (the range-space
 * method: Nocedal & Wright 2006, §16.2). `work` has room for 2 × (count + 7)² values.
 */
export function solveFace(
  work: usize,
  kernel: usize,
  size: i32,
  state: usize,
  length: usize,
  list: usize,
  count: i32,
  unit: f64,
): void {
  const padded = (count + 3) & ~3;
  const bytes = <usize>padded * 8;
  const stride = bytes + 32;
  const w = work + padded * stride;
  const d = w + padded * stride;
  const alongSum = d + stride;
  const moved = alongSum + stride;
  const pinned = moved + stride;
  if (!factorFace(work, w, stride, kernel, size, state + length, list, count, unit)) return;
  memory.fill(d, 0, 3 * stride);
  backProject(d, w, stride, work + bytes, 0, count);
  backProject(alongSum, w, stride, work + bytes + 8, 0, count);
  const sumCurvature = total(alongSum, count);
  addMultiple(d, -total(d, count) / sumCurvature, alongSum, bytes);
  for (let pins = 0; pins < count - 1; pins++) {
    tidy(d, pinned, pins, count);
    const blocked = advance(d, moved, state, length, list, count);
    if (blocked < 0) break;
    // The inverse's column for that variable, under the earlier constraints. It takes the place of a row of U.
    const column = work + pins * stride;
    const at = <usize>blocked * 8;
    backProject(column, w, stride, w + at, blocked, count);
    addMultiple(column, -load<f64>(alongSum + at) / sumCurvature, alongSum, bytes);
    for (let k = 0; k < pins; k++) {
      const earlier = work + k * stride;
      addMultiple(column, -load<f64>(earlier + at) / load<f64>(earlier + load<i32>(pinned + k * 4)), earlier, bytes);
    }
    if (!(load<f64>(column + at) > 0)) break;
    addMultiple(d, -load<f64>(d + at) / load<f64>(column + at), column, bytes);
    store<i32>(pinned + pins * 4, <i32>at);
  }
  for (let i = 0; i < count; i++) {
    addMultiple(state + length, -load<f64>(moved + i * 8), kernel + load<i32>(list + i * 4) * size, length);
  }
}
