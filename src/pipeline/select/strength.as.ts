/**
 * From a panel's sums (Σx², Σx, then Σ b x for each basis vector b of the labels), writes each column's sum of
 * squares between the labels, or with `relative` its share R² of the total. `terms` holds each basis vector's mean
 * and weight. A column whose total is lost in the rounding of Σx² gets 0.
 */
export function explained(
  out: usize,
  sums: usize,
  stride: usize,
  width: i32,
  terms: usize,
  count: i32,
  rows: f32,
  relative: bool,
): void {
  const end = <usize>width * 4;
  const inverseRows = f32x4.splat(1 / rows);
  const resolution = f32x4.splat(1e-5);
  for (let r = 0; r < count; r++) {
    const products = sums + (2 + r) * stride;
    const mean = v128.load32_splat(terms + r * 8);
    const weight = v128.load32_splat(terms + r * 8, 4);
    for (let k: usize = 0; k < end; k += 16) {
      const sum = v128.load(sums + stride + k);
      const along = f32x4.sub(v128.load(products + k), f32x4.mul(sum, mean));
      let between = f32x4.mul(f32x4.mul(along, along), weight);
      if (r > 0) between = f32x4.add(between, v128.load(out + k));
      if (r === count - 1) {
        const squares = v128.load(sums + k);
        const total = f32x4.sub(squares, f32x4.mul(f32x4.mul(sum, sum), inverseRows));
        if (relative) between = f32x4.div(between, total);
        between = v128.and(between, f32x4.gt(total, f32x4.pmax(f32x4.splat(0), f32x4.mul(squares, resolution))));
      }
      v128.store(out + k, between);
    }
  }
}
