// Scans of float32 values, whose count is a multiple of 4. Addresses are in bytes. NaN never passes a comparison.

export function largestAt(values: usize, count: i32): f32 {
  let largest = f32x4.splat(0);
  for (const end = values + count * 4; values < end; values += 16)
    largest = f32x4.pmax(largest, f32x4.abs(v128.load(values)));
  largest = f32x4.pmax(largest, v128.shuffle<f32>(largest, largest, 2, 3, 0, 1));
  return max(f32x4.extract_lane(largest, 0), f32x4.extract_lane(largest, 1));
}

/** Writes `first` + the index of each value whose magnitude is at least `least`, and returns how many there are. */
export function listReaching(values: usize, count: i32, least: f32, first: i32, out: usize): i32 {
  let found = 0;
  for (let i = 0; i < count; i += 4) {
    let lanes = i32x4.bitmask(f32x4.ge(f32x4.abs(v128.load(values + i * 4)), f32x4.splat(least)));
    for (; lanes; lanes &= lanes - 1) store<i32>(out + 4 * found++, first + i + ctz(lanes));
  }
  return found;
}
