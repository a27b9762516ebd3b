// Column-wise work on float32 rows. Arrays have room up to the next multiple of 4. Addresses are in bytes.

function difference(row: usize, shift: usize): v128 {
  return f64x2.sub(f64x2.promote_low_f32x4(v128.load64_zero(row)), f64x2.promote_low_f32x4(v128.load64_zero(shift)));
}

/** Adds a row's differences from `shift`, and their squares, to float64 sums. */
export function addMoments(sums: usize, squares: usize, row: usize, shift: usize, width: i32): void {
  for (let k: usize = 0; k < <usize>width * 4; k += 8) {
    const value = difference(row + k, shift + k);
    v128.store(sums + 2 * k, f64x2.add(v128.load(sums + 2 * k), value));
    v128.store(squares + 2 * k, f64x2.add(v128.load(squares + 2 * k), f64x2.mul(value, value)));
  }
}

/** Writes a row less the float64 `means`, as float64. It may write one value too many. */
export function widenCentred(out: usize, row: usize, means: usize, width: i32): void {
  for (let k: usize = 0; k < <usize>width * 4; k += 8) {
    v128.store(out + 2 * k, f64x2.sub(f64x2.promote_low_f32x4(v128.load64_zero(row + k)), v128.load(means + 2 * k)));
  }
}

/** Adds two multiples of a row's differences from `shift` to two float64 sums. */
export function addMultiples(
  sums: usize,
  others: usize,
  row: usize,
  shift: usize,
  width: i32,
  weight: f64,
  otherWeight: f64,
): void {
  const factor = f64x2.splat(weight);
  const otherFactor = f64x2.splat(otherWeight);
  for (let k: usize = 0; k < <usize>width * 4; k += 8) {
    const value = difference(row + k, shift + k);
    v128.store(sums + 2 * k, f64x2.add(v128.load(sums + 2 * k), f64x2.mul(factor, value)));
    v128.store(others + 2 * k, f64x2.add(v128.load(others + 2 * k), f64x2.mul(otherFactor, value)));
  }
}

export function scaleRow(row: usize, centre: usize, factors: usize, width: i32): void {
  for (let k: usize = 0; k < <usize>width * 4; k += 16) {
    v128.store(row + k, f32x4.mul(f32x4.sub(v128.load(row + k), v128.load(centre + k)), v128.load(factors + k)));
  }
}

export function capRow(row: usize, lowest: usize, highest: usize, width: i32): void {
  for (let k: usize = 0; k < <usize>width * 4; k += 16) {
    v128.store(row + k, f32x4.pmin(f32x4.pmax(v128.load(row + k), v128.load(lowest + k)), v128.load(highest + k)));
  }
}

/** Writes, as int32, the indices at which a row is outside its limits, and returns their count. */
export function findOutsideLimits(out: usize, row: usize, lowest: usize, highest: usize, width: i32): i32 {
  let count = 0;
  for (let j = 0; j < width; j += 4) {
    const values = v128.load(row + 4 * j);
    const below = f32x4.lt(values, v128.load(lowest + 4 * j));
    let mask = i32x4.bitmask(v128.or(below, f32x4.gt(values, v128.load(highest + 4 * j))));
    while (mask !== 0) {
      const index = j + ctz(mask);
      if (index < width) store<i32>(out + 4 * count++, index);
      mask &= mask - 1;
    }
  }
  return count;
}
