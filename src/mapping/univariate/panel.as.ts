// Kernels on a panel: a few thousand columns of every observation, one row each. Addresses and strides are in bytes.

/** target += factor × source², element by element. */
export function addSquares(target: usize, source: usize, factor: f32, width: i32): void {
  const scale = f32x4.splat(factor);
  for (const end = target + width * 4; target < end; target += 16, source += 16) {
    const value = v128.load(source);
    v128.store(target, f32x4.add(v128.load(target), f32x4.mul(scale, f32x4.mul(value, value))));
  }
}

/** values = (values × scales)², element by element. */
export function squareScaled(values: usize, scales: usize, width: i32): void {
  for (const end = values + width * 4; values < end; values += 16, scales += 16) {
    const value = f32x4.mul(v128.load(values), v128.load(scales));
    v128.store(values, f32x4.mul(value, value));
  }
}

/** Four scaled values, rounded to whole numbers in the low 16 bits of each lane. */
function rounded(values: usize, scales: usize): v128 {
  // Adding 1.5 × 2²³ leaves the nearest whole number, in two's complement, in the low bits of the mantissa.
  return f32x4.add(f32x4.mul(v128.load(values), v128.load(scales)), f32x4.splat(12582912));
}

function interleaved(first: usize, second: usize, scales: usize): v128 {
  return v128.shuffle<i16>(rounded(first, scales), rounded(second, scales), 0, 8, 2, 10, 4, 12, 6, 14);
}

/**
 * Scales each column and stores it as int16, in tiles of 8 columns. Within a tile, each pair of rows takes 32 bytes,
 * with the two values of a column side by side, as the dot-product instruction wants them.
 */
export function packColumns(packed: usize, panel: usize, stride: usize, pairs: i32, width: i32, scales: usize): void {
  // A cache line of each row at a time, so that the tiles are written in order.
  for (let column = 0; column < width; column += 16) {
    const scale = scales + column * 4;
    let row = panel + column * 4;
    let tile = packed + column * pairs * 4;
    for (let pair = 0; pair < pairs; pair++, row += 2 * stride, tile += 32) {
      v128.store(tile, interleaved(row, row + stride, scale));
      v128.store(tile, interleaved(row + 16, row + stride + 16, scale + 16), 16);
      v128.store(tile + pairs * 32, interleaved(row + 32, row + stride + 32, scale + 32));
      v128.store(tile + pairs * 32, interleaved(row + 48, row + stride + 48, scale + 48), 16);
    }
  }
}

/** The products of one tile of 8 columns with 4 regressors: 32 int32, regressor by regressor. */
function multiplyTile(products: usize, tile: usize, regressors: usize, pairs: i32): void {
  let left0 = i32x4.splat(0);
  let right0 = left0;
  let left1 = left0;
  let right1 = left0;
  let left2 = left0;
  let right2 = left0;
  let left3 = left0;
  let right3 = left0;
  const end = tile + pairs * 32;
  do {
    const left = v128.load(tile);
    const right = v128.load(tile, 16);
    let factor = v128.load32_splat(regressors);
    left0 = i32x4.add(left0, i32x4.dot_i16x8_s(left, factor));
    right0 = i32x4.add(right0, i32x4.dot_i16x8_s(right, factor));
    factor = v128.load32_splat(regressors, 4);
    left1 = i32x4.add(left1, i32x4.dot_i16x8_s(left, factor));
    right1 = i32x4.add(right1, i32x4.dot_i16x8_s(right, factor));
    factor = v128.load32_splat(regressors, 8);
    left2 = i32x4.add(left2, i32x4.dot_i16x8_s(left, factor));
    right2 = i32x4.add(right2, i32x4.dot_i16x8_s(right, factor));
    factor = v128.load32_splat(regressors, 12);
    left3 = i32x4.add(left3, i32x4.dot_i16x8_s(left, factor));
    right3 = i32x4.add(right3, i32x4.dot_i16x8_s(right, factor));
    tile += 32;
    regressors += 16;
  } while (tile < end);
  v128.store(products, left0);
  v128.store(products, right0, 16);
  v128.store(products, left1, 32);
  v128.store(products, right1, 48);
  v128.store(products, left2, 64);
  v128.store(products, right2, 80);
  v128.store(products, left3, 96);
  v128.store(products, right3, 112);
}

/**
 * Multiplies the packed columns by `count` packed regressors, and keeps only what inference needs. `peaks` holds a
 * vector for each regressor, whose lanes rise to the largest absolute product. Each product whose absolute value
 * reaches `cutoff` is appended to `hits` as three int32: regressor, column, product. Returns the number of hits.
 */
export function screenProducts(
  packed: usize,
  width: i32,
  regressors: usize,
  count: i32,
  pairs: i32,
  cutoff: i32,
  products: usize,
  peaks: usize,
  hits: usize,
): i32 {
  let found = 0;
  for (let column = 0; column < width; column += 8) {
    for (let first = 0; first < count; first += 4) {
      multiplyTile(products + first * 32, packed + column * pairs * 4, regressors + first * pairs * 4, pairs);
    }
    for (let regressor = 0; regressor < count; regressor++) {
      const eight = products + regressor * 32;
      const largest = i32x4.max_s(i32x4.abs(v128.load(eight)), i32x4.abs(v128.load(eight, 16)));
      v128.store(peaks + regressor * 16, i32x4.max_s(largest, v128.load(peaks + regressor * 16)));
      if (!v128.any_true(i32x4.gt_s(largest, i32x4.splat(cutoff - 1)))) continue;
      for (let lane = 0; lane < 8; lane++) {
        const product = load<i32>(eight + lane * 4);
        if (abs(product) < cutoff) continue;
        const hit = hits + 12 * found++;
        store<i32>(hit, regressor);
        store<i32>(hit, column + lane, 4);
        store<i32>(hit, product, 8);
      }
    }
  }
  return found;
}

function loadScaled(products: usize, scale: v128): v128 {
  return f32x4.mul(f32x4.convert_i32x4_s(v128.load(products)), scale);
}

/**
 * t × |t| at four columns e, for a regressor x with variance weights w and fitted values f. With b = x·e, the variance
 * Σ w (e − b f)² is w·e² − b (2 w f)·e + b² w·f². `products` holds x·e, (2 w f)·e and w·e², at steps of 128 bytes.
 * `constants` holds five vectors: the units of those products, w·f², and the weight of the pooled lower bound.
 */
function computeSignedSquare(products: usize, constants: usize, squareUnits: usize): v128 {
  const effect = loadScaled(products, v128.load(constants));
  const cross = loadScaled(products + 128, v128.load(constants, 16));
  const squares = loadScaled(products + 256, f32x4.mul(v128.load(constants, 32), v128.load(squareUnits)));
  const variance = f32x4.add(squares, f32x4.mul(effect, f32x4.sub(f32x4.mul(effect, v128.load(constants, 48)), cross)));
  const pooled = f32x4.mul(v128.load(constants, 64), f32x4.sub(f32x4.splat(1), f32x4.mul(effect, effect)));
  const bounded = f32x4.pmax(f32x4.pmax(variance, pooled), f32x4.splat(1e-12));
  return f32x4.div(f32x4.mul(effect, f32x4.abs(effect)), bounded);
}

/**
 * `screenProducts` for a t whose variance is a weighted sum of squared residuals. Each group of 4 regressors is packed
 * as x, then 2 w f, then w. `peaks`, `cutoff` and the third field of a hit are t × |t| in float32.
 */
export function screenWeighted(
  packed: usize,
  packedSquares: usize,
  squareUnits: usize,
  width: i32,
  regressors: usize,
  constants: usize,
  count: i32,
  pairs: i32,
  cutoff: f32,
  products: usize,
  peaks: usize,
  hits: usize,
): i32 {
  let hitCount = 0;
  for (let column = 0; column < width; column += 8) {
    for (let first = 0; first < count; first += 4) {
      const group = regressors + first * pairs * 12;
      multiplyTile(products, packed + column * pairs * 4, group, pairs);
      multiplyTile(products + 128, packed + column * pairs * 4, group + pairs * 16, pairs);
      multiplyTile(products + 256, packedSquares + column * pairs * 4, group + pairs * 32, pairs);
      for (let regressor = first; regressor < min(first + 4, count); regressor++) {
        const eight = products + (regressor - first) * 32;
        const left = computeSignedSquare(eight, constants + regressor * 80, squareUnits + column * 4);
        const right = computeSignedSquare(eight + 16, constants + regressor * 80, squareUnits + column * 4 + 16);
        const largest = f32x4.pmax(f32x4.abs(left), f32x4.abs(right));
        v128.store(peaks + regressor * 16, f32x4.pmax(largest, v128.load(peaks + regressor * 16)));
        if (!v128.any_true(f32x4.ge(largest, f32x4.splat(cutoff)))) continue;
        v128.store(eight, left);
        v128.store(eight, right, 16);
        for (let lane = 0; lane < 8; lane++) {
          const signedSquare = load<f32>(eight + lane * 4);
          if (abs(signedSquare) < cutoff) continue;
          const hit = hits + 12 * hitCount++;
          store<i32>(hit, regressor);
          store<i32>(hit, column + lane, 4);
          store<f32>(hit, signedSquare, 8);
        }
      }
    }
  }
  return hitCount;
}
