// Sequential minimal optimisation with second-order working-set selection (Fan, Chen & Lin 2005, JMLR 6:1889).
// The state is seven float64 arrays of `length` bytes each: β, its gradient, its lower and upper bounds, the kernel's
// diagonal, and then two penalties that hide a variable which cannot rise, or cannot fall.

const HIDDEN: f64 = 1e200;
const INDEX_BITS: i64 = 0xffff;

/** Puts each lane's index in the last bits of its value, so that one maximum also tells where it was. */
function tagged(values: v128, index: v128): v128 {
  return v128.or(v128.andnot(values, i64x2.splat(INDEX_BITS)), index);
}

function indexOfLarger(pair: v128): usize {
  return <usize>(i64x2.extract_lane(f64x2.pmax(pair, v128.shuffle<f64>(pair, pair, 1, 0)), 0) & INDEX_BITS);
}

function setCoefficient(at: usize, length: usize, value: f64): void {
  store<f64>(at, value);
  store<f64>(at + 5 * length, value < load<f64>(at + 3 * length) ? 0 : HIDDEN);
  store<f64>(at + 6 * length, value > load<f64>(at + 2 * length) ? 0 : HIDDEN);
}

/** Takes at most `steps` steps. True once no pair of variables violates optimality by more than `tolerance`. */
export function optimise(
  kernel: usize,
  size: i32,
  state: usize,
  length: usize,
  leastCurvature: f64,
  tolerance: f64,
  steps: i32,
): bool {
  const gradient = state + length;
  const diagonal = state + 4 * length;
  const cannotRise = state + 5 * length;
  const cannotFall = state + 6 * length;
  for (let k: usize = 0; k < length; k += 8) setCoefficient(state + k, length, load<f64>(state + k));
  let rowI = kernel;
  let rowJ = kernel;
  let moved = f64x2.splat(0);
  for (let taken = 0; taken <= steps; taken++) {
    let index = i64x2(0, 1);
    let highest = f64x2.splat(-HIDDEN);
    for (let k: usize = 0; k < length; k += 16) {
      const change = f64x2.mul(moved, f64x2.sub(v128.load(rowI + k), v128.load(rowJ + k)));
      const slope = f64x2.sub(v128.load(gradient + k), change);
      v128.store(gradient + k, slope);
      highest = f64x2.pmax(highest, tagged(f64x2.sub(slope, v128.load(cannotRise + k)), index));
      index = i64x2.add(index, i64x2.splat(2));
    }
    const i = indexOfLarger(highest) * 8;
    if (load<f64>(cannotRise + i) > 0) return true;
    if (taken === steps) break;
    rowI = kernel + i * size;
    const slopeI = v128.load64_splat(gradient + i);
    const diagonalI = v128.load64_splat(diagonal + i);
    const floor = f64x2.splat(leastCurvature);
    let widest = f64x2.splat(0);
    let best = widest;
    index = i64x2(0, 1);
    for (let k: usize = 0; k < length; k += 16) {
      const gap = f64x2.pmax(
        f64x2.splat(0),
        f64x2.sub(f64x2.sub(slopeI, v128.load(gradient + k)), v128.load(cannotFall + k)),
      );
      const shared = v128.load(rowI + k);
      const curvature = f64x2.sub(f64x2.add(diagonalI, v128.load(diagonal + k)), f64x2.add(shared, shared));
      best = f64x2.pmax(best, tagged(f64x2.div(f64x2.mul(gap, gap), f64x2.pmax(floor, curvature)), index));
      widest = f64x2.pmax(widest, gap);
      index = i64x2.add(index, i64x2.splat(2));
    }
    if (f64x2.extract_lane(widest, 0) < tolerance && f64x2.extract_lane(widest, 1) < tolerance) return true;
    const j = indexOfLarger(best) * 8;
    rowJ = kernel + j * size;
    const curvature = load<f64>(diagonal + i) + load<f64>(diagonal + j) - 2 * load<f64>(rowI + j);
    const ceiling = load<f64>(state + 3 * length + i);
    const bottom = load<f64>(state + 2 * length + j);
    const roomI = ceiling - load<f64>(state + i);
    const roomJ = load<f64>(state + j) - bottom;
    let step =
      (load<f64>(gradient + i) - load<f64>(gradient + j)) / (curvature > leastCurvature ? curvature : leastCurvature);
    if (roomI < step) step = roomI;
    if (roomJ < step) step = roomJ;
    setCoefficient(state + i, length, step === roomI ? ceiling : load<f64>(state + i) + step);
    setCoefficient(state + j, length, step === roomJ ? bottom : load<f64>(state + j) - step);
    moved = f64x2.splat(step);
  }
  return false;
}
