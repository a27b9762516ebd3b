// Float64 kernels on padded matrices, for `in-place.ts`. Addresses and strides are in bytes.

/** out = −diag(weights) A. */
export function negateScaledRows(out: usize, a: usize, stride: usize, rows: i32, weights: usize): void {
  for (let i = 0; i < rows; i++) {
    const weight = f64x2.neg(v128.load64_splat(weights + i * 8));
    for (let k = i * stride; k < (i + 1) * stride; k += 16) v128.store(out + k, f64x2.mul(weight, v128.load(a + k)));
  }
}

/** b ← (UᵀU)⁻¹ b, by forward and back substitution. `size` is even. */
export function substitute(u: usize, stride: usize, size: i32, b: usize): void {
  const end = <usize>size * 8;
  for (let i: usize = 0; i < end; i += 16) {
    const upper = u + (i / 8) * stride;
    const lower = upper + stride;
    const first = load<f64>(b + i) / load<f64>(upper + i);
    const second = (load<f64>(b + i, 8) - first * load<f64>(upper + i, 8)) / load<f64>(lower + i, 8);
    v128.store(b + i, f64x2(first, second));
    for (let k = i + 16; k < end; k += 16) {
      const ofUpper = f64x2.mul(f64x2.splat(first), v128.load(upper + k));
      const ofLower = f64x2.mul(f64x2.splat(second), v128.load(lower + k));
      v128.store(b + k, f64x2.sub(v128.load(b + k), f64x2.add(ofUpper, ofLower)));
    }
  }
  for (let i = end; i > 0;) {
    i -= 16;
    const upper = u + (i / 8) * stride;
    const lower = upper + stride;
    let ofUpper = f64x2.splat(0);
    let ofLower = ofUpper;
    for (let k = end - 16; k > i; k -= 16) {
      ofUpper = f64x2.add(ofUpper, f64x2.mul(v128.load(upper + k), v128.load(b + k)));
      ofLower = f64x2.add(ofLower, f64x2.mul(v128.load(lower + k), v128.load(b + k)));
    }
    const sums = f64x2.add(v128.shuffle<f64>(ofUpper, ofLower, 0, 2), v128.shuffle<f64>(ofUpper, ofLower, 1, 3));
    const rest = f64x2.sub(v128.load(b + i), sums);
    const second = f64x2.extract_lane(rest, 1) / load<f64>(lower + i, 8);
    const first = (f64x2.extract_lane(rest, 0) - second * load<f64>(upper + i, 8)) / load<f64>(upper + i);
    v128.store(b + i, f64x2(first, second));
  }
}
