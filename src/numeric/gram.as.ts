// The Gram matrix of a packed panel, in float32 or in 16-bit fixed point. Four rows are interleaved, one vector of
// each in turn, so that one pointer walks a tile. `units` holds a float64 for each row. Addresses are in bytes.

function multiplyAdd<T>(sums: v128, a: v128, b: v128): v128 {
  return isFloat<T>() ? f32x4.add(sums, f32x4.mul(a, b)) : i32x4.add(sums, i32x4.dot_i16x8_s(a, b));
}

function widen<T>(sums: v128): v128 {
  return isFloat<T>() ? f64x2.promote_low_f32x4(sums) : f64x2.convert_low_i32x4_s(sums);
}

/** Adds the lanes of two sums, times their units, to two neighbouring float64 values. */
function addPair<T>(at: usize, left: v128, right: v128, units: v128): void {
  const early = v128.shuffle<i32>(left, right, 0, 4, 1, 5);
  const late = v128.shuffle<i32>(left, right, 2, 6, 3, 7);
  const halves = f64x2.add(widen<T>(early), widen<T>(late));
  const others = f64x2.add(
    widen<T>(v128.shuffle<i32>(early, early, 2, 3, 2, 3)),
    widen<T>(v128.shuffle<i32>(late, late, 2, 3, 2, 3)),
  );
  v128.store(at, f64x2.add(v128.load(at), f64x2.mul(f64x2.add(halves, others), units)));
}

/** Adds the inner products of 2 packed rows at a with the 4 at b to the float64 tile at out. */
function addTile<T>(out: usize, stride: usize, a: usize, b: usize, width: i32, aUnits: usize, bUnits: usize): void {
  let s00 = i32x4.splat(0);
  let s01 = s00;
  let s02 = s00;
  let s03 = s00;
  let s10 = s00;
  let s11 = s00;
  let s12 = s00;
  let s13 = s00;
  for (const end = b + width * 4 * sizeof<T>(); b < end; b += 64) {
    const first = v128.load(a);
    const second = v128.load(a, 16);
    let other = v128.load(b);
    s00 = multiplyAdd<T>(s00, first, other);
    s10 = multiplyAdd<T>(s10, second, other);
    other = v128.load(b, 16);
    s01 = multiplyAdd<T>(s01, first, other);
    s11 = multiplyAdd<T>(s11, second, other);
    other = v128.load(b, 32);
    s02 = multiplyAdd<T>(s02, first, other);
    s12 = multiplyAdd<T>(s12, second, other);
    other = v128.load(b, 48);
    s03 = multiplyAdd<T>(s03, first, other);
    s13 = multiplyAdd<T>(s13, second, other);
    a += 64;
  }
  const upper = v128.load64_splat(aUnits);
  const lower = v128.load64_splat(aUnits, 8);
  addPair<T>(out, s00, s01, f64x2.mul(upper, v128.load(bUnits)));
  addPair<T>(out + 16, s02, s03, f64x2.mul(upper, v128.load(bUnits, 16)));
  addPair<T>(out + stride, s10, s11, f64x2.mul(lower, v128.load(bUnits)));
  addPair<T>(out + stride + 16, s12, s13, f64x2.mul(lower, v128.load(bUnits, 16)));
}

/** Adds rows [first, last) of the lower triangle of a packed panel's Gram matrix to out, whose row 0 is `first`. */
function addRows<T>(out: usize, stride: usize, packed: usize, width: i32, first: i32, last: i32, units: usize): void {
  for (let j = 0; j < last; j += 4) {
    for (let i = max(first, j); i < last; i += 2) {
      const a = packed + (i >> 2) * width * 4 * sizeof<T>() + (i & 3) * 16;
      addTile<T>(
        out + (i - first) * stride + j * 8,
        stride,
        a,
        packed + j * width * sizeof<T>(),
        width,
        units + i * 8,
        units + j * 8,
      );
    }
  }
}

export function addFloatRows(
  out: usize,
  stride: usize,
  packed: usize,
  width: i32,
  first: i32,
  last: i32,
  units: usize,
): void {
  addRows<f32>(out, stride, packed, width, first, last, units);
}

export function addFixedRows(
  out: usize,
  stride: usize,
  packed: usize,
  width: i32,
  first: i32,
  last: i32,
  units: usize,
): void {
  addRows<i16>(out, stride, packed, width, first, last, units);
}
