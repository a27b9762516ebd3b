// Rounds panels to 16-bit fixed point, whose multiply-add takes eight values at a time where float32 takes four.
// Each row of a panel has its own scale. Lane l of a packed vector holds columns l and 4 + l of its eight.
// Widths are multiples of 8, and addresses are in bytes.
import { storeTransposed } from "./transpose.as";

/** Below √(2³¹): by Cauchy–Schwarz, no lane's sum of products can then overflow. */
const LANE_NORM: f32 = 46000;
const LARGEST: f32 = 32767;
/** Adding 1.5 × 2²³ rounds a float32 to a whole number, which then stands in its low bits. */
const ROUNDER: f32 = 12582912;
/** Lifts the squares of all values within the input limits, 1e-18 to 1e15, into the range of float32. */
const LIFT: f32 = 128;
/** More than a lane's squares can lose by underflow. */
const UNDERFLOW: f32 = 1e-40;

function liftedSquare(values: v128): v128 {
  const lifted = f32x4.mul(values, f32x4.splat(LIFT));
  return f32x4.mul(lifted, lifted);
}

/** From a row's largest lifted square, and its largest sum of them in one lane. */
function scalesFor(peaks: v128, norms: v128): v128 {
  const floor = f32x4.splat(UNDERFLOW);
  return f32x4.pmin(
    f32x4.div(f32x4.splat(LARGEST * LIFT), f32x4.sqrt(f32x4.add(peaks, floor))),
    f32x4.div(f32x4.splat(LANE_NORM * LIFT), f32x4.sqrt(f32x4.add(norms, floor))),
  );
}

function roundPair(low: v128, high: v128, scales: v128): v128 {
  const rounder = f32x4.splat(ROUNDER);
  return v128.or(
    v128.and(f32x4.add(f32x4.mul(low, scales), rounder), i32x4.splat(0xffff)),
    i32x4.shl(f32x4.add(f32x4.mul(high, scales), rounder), 16),
  );
}

function largestInEveryLane(values: v128): v128 {
  const pairs = f32x4.pmax(values, v128.shuffle<f32>(values, values, 2, 3, 0, 1));
  return f32x4.pmax(pairs, v128.shuffle<f32>(pairs, pairs, 1, 0, 3, 2));
}

/** Rounds four rows, less the reference row, into groups of 4 rows × 8 values, and writes each row's unit as a float64. */
export function packFixed(packed: usize, units: usize, rows: usize, stride: usize, reference: usize, width: i32): void {
  for (let row = 0; row < 4; row++) {
    const from = rows + row * stride;
    let peaks = f32x4.splat(0);
    let norms = peaks;
    for (let k: usize = 0; k < <usize>width * 4; k += 32) {
      const low = liftedSquare(f32x4.sub(v128.load(from + k), v128.load(reference + k)));
      const high = liftedSquare(f32x4.sub(v128.load(from + k, 16), v128.load(reference + k, 16)));
      peaks = f32x4.pmax(peaks, f32x4.pmax(low, high));
      norms = f32x4.add(norms, f32x4.add(low, high));
    }
    const scales = scalesFor(largestInEveryLane(peaks), largestInEveryLane(norms));
    store<f64>(units + row * 8, 1 / <f64>f32x4.extract_lane(scales, 0));
    for (let k: usize = 0; k < <usize>width * 4; k += 32) {
      const low = f32x4.sub(v128.load(from + k), v128.load(reference + k));
      const high = f32x4.sub(v128.load(from + k, 16), v128.load(reference + k, 16));
      v128.store(packed + row * 16 + 2 * k, roundPair(low, high, scales));
    }
  }
}

function roundColumns(at: usize, offset: usize, scales: v128): v128 {
  return roundPair(v128.load(<usize>load<u32>(at) + offset), v128.load(<usize>load<u32>(at, 16) + offset), scales);
}

/** The same, bit for bit, for the four rows at `offset` in the columns whose addresses are listed. */
export function packFixedColumns(packed: usize, units: usize, addresses: usize, offset: usize, width: i32): void {
  const end = addresses + width * 4;
  let peaks = f32x4.splat(0);
  let norms = peaks;
  for (let lane = 0; lane < 4; lane++) {
    let norm = f32x4.splat(0);
    for (let at = addresses + lane * 4; at < end; at += 32) {
      const low = liftedSquare(v128.load(<usize>load<u32>(at) + offset));
      const high = liftedSquare(v128.load(<usize>load<u32>(at, 16) + offset));
      peaks = f32x4.pmax(peaks, f32x4.pmax(low, high));
      norm = f32x4.add(norm, f32x4.add(low, high));
    }
    norms = f32x4.pmax(norms, norm);
  }
  const scales = scalesFor(peaks, norms);
  v128.store(units, f64x2.div(f64x2.splat(1), f64x2.promote_low_f32x4(scales)));
  v128.store(units, f64x2.div(f64x2.splat(1), f64x2.promote_low_f32x4(v128.shuffle<f64>(scales, scales, 1, 1))), 16);
  for (let at = addresses; at < end; at += 32, packed += 64) {
    storeTransposed(
      packed,
      16,
      roundColumns(at, offset, scales),
      roundColumns(at + 4, offset, scales),
      roundColumns(at + 8, offset, scales),
      roundColumns(at + 12, offset, scales),
    );
  }
}
