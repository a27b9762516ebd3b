// The steps of `posterior.ts` that lie around the factorisation. Addresses and strides are in bytes.
import { sumOfLanes } from "../../numeric/vector.as";

/**
 * Fills the square at h with scale × product[active, active] + diag(precision), on and above the diagonal tiles, and
 * the square at l with the identity. Both have `size` rows, the last of which pad `count` with the identity.
 */
export function assemble(
  h: usize,
  l: usize,
  stride: usize,
  size: i32,
  product: usize,
  productStride: usize,
  active: usize,
  count: i32,
  scale: f64,
  precision: usize,
): void {
  for (let i = 0; i < size; i++) {
    const row = h + i * stride;
    let j = i & ~3;
    if (i < count) {
      const source = product + load<i32>(active + i * 4) * productStride;
      for (; j < count; j++) store<f64>(row + j * 8, scale * load<f64>(source + load<i32>(active + j * 4) * 8));
    }
    for (; j < size; j++) store<f64>(row + j * 8, 0);
    store<f64>(row + i * 8, i < count ? load<f64>(row + i * 8) + load<f64>(precision + i * 8) : 1);
    for (let k = 0; k < size; k += 2) v128.store(l + i * stride + k * 8, f64x2.splat(0));
    store<f64>(l + i * stride + i * 8, 1);
  }
}

/** With Σ = Lᵀ L for the lower triangle at l: Σ b and the diagonal of Σ, added to what `mean` and `variance` hold. */
export function summarise(l: usize, stride: usize, count: i32, b: usize, mean: usize, variance: usize): void {
  for (let i = 0; i < count; i++) {
    const row = l + i * stride;
    let products = f64x2.splat(0);
    for (let at = 0; at <= i * 8; at += 16)
      products = f64x2.add(products, f64x2.mul(v128.load(row + at), v128.load(b + at)));
    const along = f64x2.splat(sumOfLanes(products));
    for (let at = 0; at <= i * 8; at += 16) {
      const values = v128.load(row + at);
      v128.store(mean + at, f64x2.add(v128.load(mean + at), f64x2.mul(along, values)));
      v128.store(variance + at, f64x2.add(v128.load(variance + at), f64x2.mul(values, values)));
    }
  }
}
