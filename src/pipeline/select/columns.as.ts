// Kernels on a float32 matrix stored column by column, each padded to a multiple of 4 rows. `list` holds column indices.

/** Copies four rows of `width` values into their places in the columns. */
export function scatterRows(columns: usize, height: usize, rows: usize, stride: usize, width: i32): void {
  for (let j = 0; j < width; j++) {
    const from = rows + j * 4;
    let values = v128.load32_zero(from);
    values = v128.load32_lane(from + stride, values, 1);
    values = v128.load32_lane(from + 2 * stride, values, 2);
    v128.store(columns + j * height, v128.load32_lane(from + 3 * stride, values, 3));
  }
}

/**
 * Writes the addresses of the listed columns. It also reads a value from each of their cache lines, four columns at a
 * time, so that their loads from memory overlap.
 */
export function locate(addresses: usize, columns: usize, height: usize, list: usize, count: i32): i32 {
  for (let j = 0; j < count; j++)
    store<u32>(addresses + j * 4, <u32>(columns + <usize>load<i32>(list + j * 4) * height));
  let touched = 0;
  for (let at = addresses; at + 16 <= addresses + count * 4; at += 16) {
    const a = <usize>load<u32>(at);
    const b = <usize>load<u32>(at, 4);
    const c = <usize>load<u32>(at, 8);
    const d = <usize>load<u32>(at, 12);
    const last = height - 4;
    for (let k: usize = 0; k < last; k += 64)
      touched ^= load<i32>(a + k) ^ load<i32>(b + k) ^ load<i32>(c + k) ^ load<i32>(d + k);
    touched ^= load<i32>(a + last) ^ load<i32>(b + last) ^ load<i32>(c + last) ^ load<i32>(d + last);
  }
  return touched;
}

/** The length of each column about its own mean, over the first `rows` values. */
export function measureColumns(out: usize, columns: usize, height: usize, rows: i32, count: i32): void {
  for (let j = 0; j < count; j++) {
    let sum: f64 = 0;
    let squares: f64 = 0;
    for (let i = 0; i < rows; i++) {
      const value = <f64>load<f32>(columns + j * height + i * 4);
      sum += value;
      squares += value * value;
    }
    // The small share of the uncentred length allows for rounding in products with the column.
    store<f32>(out + j * 4, <f32>(sqrt(max(0, squares - (sum * sum) / rows)) + 0.01 * sqrt(squares) + 1e-30));
  }
}

function pairSums(a: v128, b: v128): v128 {
  return f32x4.add(v128.shuffle<f32>(a, b, 0, 2, 4, 6), v128.shuffle<f32>(a, b, 1, 3, 5, 7));
}

/** out −= (c · column)² for the column at each address. They are read to the next multiple of 4. */
export function subtractSquares(out: usize, addresses: usize, height: usize, count: i32, c: usize): void {
  for (let j: usize = 0; j < <usize>count * 4; j += 16) {
    const first = <usize>load<u32>(addresses + j);
    const second = <usize>load<u32>(addresses + j, 4);
    const third = <usize>load<u32>(addresses + j, 8);
    const fourth = <usize>load<u32>(addresses + j, 12);
    let s0 = f32x4.splat(0);
    let s1 = s0;
    let s2 = s0;
    let s3 = s0;
    for (let k: usize = 0; k < height; k += 16) {
      const weights = v128.load(c + k);
      s0 = f32x4.add(s0, f32x4.mul(weights, v128.load(first + k)));
      s1 = f32x4.add(s1, f32x4.mul(weights, v128.load(second + k)));
      s2 = f32x4.add(s2, f32x4.mul(weights, v128.load(third + k)));
      s3 = f32x4.add(s3, f32x4.mul(weights, v128.load(fourth + k)));
    }
    const sums = pairSums(pairSums(s0, s1), pairSums(s2, s3));
    v128.store(out + j, f32x4.sub(v128.load(out + j), f32x4.mul(sums, sums)));
  }
}
