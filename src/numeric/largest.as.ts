// Selection among float32 values without unpredictable branches. Arrays have room up to the next multiple of 4.

function padWithNaN(values: usize, count: i32): void {
  for (let i = count; i & 3; i++) store<f32>(values + i * 4, NaN);
}

/** The float whose place in the order of all floats is `key`. */
function floatAt(key: u32): f32 {
  return reinterpret<f32>(key & 0x80000000 ? key ^ 0x80000000 : ~key);
}

function countReaching(values: usize, count: i32, cut: f32): i32 {
  const limit = f32x4.splat(cut);
  let counts = i32x4.splat(0);
  for (let k: usize = 0; k < <usize>count * 4; k += 16)
    counts = i32x4.sub(counts, f32x4.ge(v128.load(values + k), limit));
  counts = i32x4.add(counts, v128.shuffle<i32>(counts, counts, 2, 3, 0, 1));
  return i32x4.extract_lane(counts, 0) + i32x4.extract_lane(counts, 1);
}

function placeOf(value: f32): u32 {
  const bits = reinterpret<u32>(value);
  return bits & 0x80000000 ? ~bits : bits ^ 0x80000000;
}

/** The least of some values times `sign`. It passes over NaN. */
function least(values: usize, count: i32, sign: f32): f32 {
  let lanes = f32x4.splat(Infinity);
  for (let k: usize = 0; k < <usize>count * 4; k += 16) {
    lanes = f32x4.pmin(lanes, f32x4.mul(v128.load(values + k), f32x4.splat(sign)));
  }
  lanes = f32x4.pmin(lanes, v128.shuffle<f32>(lanes, lanes, 2, 3, 0, 1));
  return min(f32x4.extract_lane(lanes, 0), f32x4.extract_lane(lanes, 1));
}

/**
 * A cut that the k largest values reach, and no others but their ties. Steps of false position, which are quick on
 * smooth distributions, take turns with bisections of the order of all floats, which are sure.
 */
export function cutForLargest(values: usize, count: i32, k: i32): f32 {
  padWithNaN(values, count);
  let low = placeOf(least(values, count, 1));
  let high = placeOf(0 - least(values, count, -1)) + 1;
  let reachingLow = count;
  let reachingHigh = 0;
  for (let turn = 0; high - low > 1 && reachingLow > k; turn++) {
    const share = <f32>(reachingLow - k) / <f32>(reachingLow - reachingHigh);
    const between = placeOf(floatAt(low) + share * (floatAt(high) - floatAt(low)));
    const middle = turn % 3 < 2 && between > low && between < high ? between : low + (high - low) / 2;
    const reaching = countReaching(values, count, floatAt(middle));
    if (reaching >= k) {
      low = middle;
      reachingLow = reaching;
    } else {
      high = middle;
      reachingHigh = reaching;
    }
  }
  return floatAt(low);
}

/** One bit for each of the 16 lanes of four comparisons. */
function bitsOf(a: v128, b: v128, c: v128, d: v128): u32 {
  return i8x16.bitmask(i8x16.narrow_i16x8_s(i16x8.narrow_i32x4_s(a, b), i16x8.narrow_i32x4_s(c, d)));
}

function reachingOf16(at: usize, limit: v128): u64 {
  return bitsOf(
    f32x4.ge(v128.load(at), limit),
    f32x4.ge(v128.load(at, 16), limit),
    f32x4.ge(v128.load(at, 32), limit),
    f32x4.ge(v128.load(at, 48), limit),
  );
}

/** Copies the values that reach the cut to `kept`, lists where they were, and returns their number. */
export function keepReaching(values: usize, count: i32, cut: f32, kept: usize, list: usize): i32 {
  const limit = f32x4.splat(cut);
  let size: usize = 0;
  for (let j = 0; j < count; j += 64) {
    const at = values + j * 4;
    let bits = reachingOf16(at, limit) | (reachingOf16(at + 64, limit) << 16);
    bits |= (reachingOf16(at + 128, limit) << 32) | (reachingOf16(at + 192, limit) << 48);
    if (count - j < 64) bits &= ((<u64>1) << (count - j)) - 1;
    for (; bits; bits &= bits - 1, size += 4) {
      const i = j + <i32>ctz(bits);
      store<f32>(kept + size, load<f32>(values + i * 4));
      store<i32>(list + size, i);
    }
  }
  return <i32>(size >> 2);
}

/** Keeps the `k` largest at the front of both arrays, ties to the earliest, and lists the others in `rest`. */
export function keepLargest(values: usize, list: usize, count: i32, k: i32, rest: usize): void {
  const cut = cutForLargest(values, count, k);
  const surplus = countReaching(values, count, cut) - k;
  // The last of the ties lose their place.
  for (let at = values + count * 4 - 4, left = surplus; left > 0; at -= 4) {
    if (load<f32>(at) !== cut) continue;
    store<f32>(at, NaN);
    left--;
  }
  let kept: usize = 0;
  for (let at: usize = 0; at < <usize>count * 4; at += 4) {
    const value = load<f32>(values + at);
    const index = load<i32>(list + at);
    store<f32>(values + kept, value);
    store<i32>(list + kept, index);
    store<i32>(rest + at - kept, index);
    kept += <usize>(value >= cut) * 4;
  }
}
