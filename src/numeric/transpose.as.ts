/** Stores the transpose of four vectors of four 32-bit values, with `stride` bytes between its rows. */
export function storeTransposed(to: usize, stride: usize, a: v128, b: v128, c: v128, d: v128): void {
  const earlyAB = v128.shuffle<f32>(a, b, 0, 4, 1, 5);
  const earlyCD = v128.shuffle<f32>(c, d, 0, 4, 1, 5);
  const lateAB = v128.shuffle<f32>(a, b, 2, 6, 3, 7);
  const lateCD = v128.shuffle<f32>(c, d, 2, 6, 3, 7);
  v128.store(to, v128.shuffle<f64>(earlyAB, earlyCD, 0, 2));
  v128.store(to + stride, v128.shuffle<f64>(earlyAB, earlyCD, 1, 3));
  v128.store(to + 2 * stride, v128.shuffle<f64>(lateAB, lateCD, 0, 2));
  v128.store(to + 3 * stride, v128.shuffle<f64>(lateAB, lateCD, 1, 3));
}
