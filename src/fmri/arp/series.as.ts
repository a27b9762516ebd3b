// Kernels along the time axis of a float64 matrix of scans × series, whose column count is a multiple of 4.
// Addresses and strides are in bytes.

/** Row k of `out` receives Σₜ yₜ yₜ₋ₖ of each column, for k from 0 to `maxLag`. Both matrices have one stride. */
export function sumLagProducts(out: usize, series: usize, stride: usize, rows: i32, columns: i32, maxLag: i32): void {
  for (let lag = 0; lag <= maxLag; lag++, out += stride) {
    const distance = lag * stride;
    for (let row = lag; row < rows; row += 16) {
      const rowCount = min(16, rows - row);
      for (let offset: usize = 0; offset < <usize>columns * 8; offset += 32) {
        let left = v128.load(out + offset);
        let right = v128.load(out + offset, 16);
        for (let i = 0, value = series + row * stride + offset; i < rowCount; i++, value += stride) {
          left = f64x2.add(left, f64x2.mul(v128.load(value), v128.load(value - distance)));
          right = f64x2.add(right, f64x2.mul(v128.load(value, 16), v128.load(value - distance, 16)));
        }
        v128.store(out + offset, left);
        v128.store(out + offset, right, 16);
      }
    }
  }
}

/** Applies the result of `createWhiteningFilter` to each column in place, from the last row to the first. */
export function filterColumns(series: usize, stride: usize, rows: i32, columns: i32, filter: usize, order: i32): void {
  for (let row = rows - 1; row >= 0; row--) {
    const maxLag = min(row, order);
    const weights = filter + maxLag * (order + 1) * 8;
    const start = series + row * stride;
    for (let target = start; target < start + columns * 8; target += 32) {
      let left = f64x2.splat(0);
      let right = left;
      for (let lag = 0, value = target; lag <= maxLag; lag++, value -= stride) {
        const weight = v128.load64_splat(weights + lag * 8);
        left = f64x2.add(left, f64x2.mul(weight, v128.load(value)));
        right = f64x2.add(right, f64x2.mul(weight, v128.load(value, 16)));
      }
      v128.store(target, left);
      v128.store(target, right, 16);
    }
  }
}
