/**
 * Subtracts each voxel's baseline from a batch of scans, in place, and adds the batch to the voxel's sums.
 * `state` holds five rows: baseline, last, sum, squares and lagged. All rows are `stride` bytes of float64.
 */
export function centreBatch(batch: usize, scans: i32, stride: usize, state: usize): void {
  for (let at: usize = 0; at < stride; at += 16) {
    const own = state + at;
    const baseline = v128.load(own);
    let last = v128.load(own + stride);
    let sum = v128.load(own + 2 * stride);
    let squares = v128.load(own + 3 * stride);
    let lagged = v128.load(own + 4 * stride);
    for (let scan = 0, value = batch + at; scan < scans; scan++, value += stride) {
      const y = f64x2.sub(v128.load(value), baseline);
      v128.store(value, y);
      sum = f64x2.add(sum, y);
      squares = f64x2.add(squares, f64x2.mul(y, y));
      lagged = f64x2.add(lagged, f64x2.mul(y, last));
      last = y;
    }
    v128.store(own + stride, last);
    v128.store(own + 2 * stride, sum);
    v128.store(own + 3 * stride, squares);
    v128.store(own + 4 * stride, lagged);
  }
}
