// Float64 vectors of any length, for other kernels. Addresses and lengths are in bytes.

export function sumOfLanes(pair: v128): f64 {
  return f64x2.extract_lane(pair, 0) + f64x2.extract_lane(pair, 1);
}

/** to += factor × from. */
export function addMultiple(to: usize, factor: f64, from: usize, length: usize): void {
  const paired = length & ~15;
  for (let k: usize = 0; k < paired; k += 16) {
    v128.store(to + k, f64x2.add(v128.load(to + k), f64x2.mul(f64x2.splat(factor), v128.load(from + k))));
  }
  if (paired < length) store<f64>(to + paired, load<f64>(to + paired) + factor * load<f64>(from + paired));
}
