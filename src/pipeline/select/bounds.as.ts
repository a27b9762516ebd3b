// Lower bounds on |c · x| for each column x, in one word so that a scan of them all stays in the cache. The top 24 bits
// are a float32 key, rounded down: the last |c · x|, plus |x| times the drift of c until then, or NaN once x is dropped.
// The low byte is |x|, rounded up, in 16 steps to an octave above the float whose bits are `shortest`.
const LENGTH_BITS = 0xff;
const STEP_SHIFT = 19;

/** Turns the columns' lengths into words with keys of 0, and returns `shortest`. */
export function startBounds(words: usize, count: i32): i32 {
  const end = words + count * 4;
  let longest = 0;
  for (let at = words; at < end; at += 4) longest = max(longest, load<i32>(at));
  for (let at = words; at < end; at += 4)
    store<i32>(at, max(0, LENGTH_BITS - ((longest - load<i32>(at)) >> STEP_SHIFT)));
  return longest - (LENGTH_BITS << STEP_SHIFT);
}

/**
 * Lists the columns whose lower bound, key − drift × length, is at most `limit`. A key of NaN never is. `table` is
 * 256 bytes of room, for the lanes that each mask of four has set.
 */
export function listWithin(
  list: usize,
  table: usize,
  words: usize,
  shortest: i32,
  count: i32,
  drift: f32,
  limit: f32,
): i32 {
  for (let mask = 0; mask < 16; mask++) {
    for (let lane = 0; lane < 4; lane++) store<i32>(table + mask * 16 + popcnt(mask & ((1 << lane) - 1)) * 4, lane);
  }
  const moved = f32x4.splat(drift);
  const most = f32x4.splat(limit);
  let size = 0;
  for (let j = 0; j < count; j += 4) {
    const four = v128.load(words + j * 4);
    const steps = v128.and(four, i32x4.splat(LENGTH_BITS));
    const lengths = i32x4.add(i32x4.shl(steps, STEP_SHIFT), i32x4.splat(shortest));
    const bounds = f32x4.sub(v128.xor(four, steps), f32x4.mul(moved, lengths));
    const within = i32x4.bitmask(f32x4.le(bounds, most));
    v128.store(list + size * 4, i32x4.add(i32x4.splat(j), v128.load(table + within * 16)));
    size += popcnt(within);
  }
  return size;
}

/** Renews the listed columns' keys from their negated squares, and returns how many of those reach `cut`. */
export function renewKeys(
  words: usize,
  shortest: i32,
  list: usize,
  scores: usize,
  count: i32,
  drift: f32,
  cut: f32,
): i32 {
  let reaching = 0;
  for (let j = 0; j < count; j++) {
    const word = words + load<i32>(list + j * 4) * 4;
    const score = load<f32>(scores + j * 4);
    const steps = load<i32>(word) & LENGTH_BITS;
    const key = sqrt(-score) + drift * reinterpret<f32>(shortest + (steps << STEP_SHIFT));
    store<i32>(word, (reinterpret<i32>(key) & ~LENGTH_BITS) | steps);
    reaching += <i32>(score >= cut);
  }
  return reaching;
}

/** Turns positions in the list into their columns, whose keys it makes NaN, and returns their lowest score. */
export function dropAt(positions: usize, count: i32, list: usize, scores: usize, words: usize): f32 {
  let lowest = f32x4.splat(0);
  for (let at = positions; at < positions + count * 4; at += 4) {
    const offset = load<i32>(at) * 4;
    const column = load<i32>(list + offset);
    lowest = f32x4.pmin(lowest, v128.load32_splat(scores + offset));
    store<i32>(at, column);
    store<f32>(words + column * 4, NaN);
  }
  return f32x4.extract_lane(lowest, 0);
}
