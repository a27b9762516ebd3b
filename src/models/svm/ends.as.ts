// The start and the end of the dual that smo.as.ts describes, on the same state.
import { multiplyVector } from "../../numeric/dense.as";

/** The largest multiple of β within the bounds. */
function mostScale(size: i32, state: usize, length: usize): f64 {
  let most = Infinity;
  for (let at = state; at < state + size * 8; at += 8) {
    const value = load<f64>(at);
    if (value !== 0) most = min(most, load<f64>(at + (value > 0 ? 3 : 2) * length) / value);
  }
  return most;
}

/**
 * Turns the target into the gradient at β. With `rescale`, β is first replaced by its best multiple within the bounds,
 * unless that would lift variables off bounds that they still belong on.
 */
export function startFrom(kernel: usize, size: i32, state: usize, length: usize, rescale: bool): void {
  const products = state + 5 * length;
  multiplyVector(products, kernel, size, size, state);
  let scale: f64 = 1;
  if (rescale) {
    let slope: f64 = 0;
    let curvature: f64 = 1e-300;
    for (let k: usize = 0; k < <usize>size * 8; k += 8) {
      slope += load<f64>(state + k) * load<f64>(state + length + k);
      curvature += load<f64>(state + k) * load<f64>(products + k);
    }
    const most = mostScale(size, state, length);
    const best = max(0, slope / curvature);
    scale = most === 1 && best > 0.5 ? 1 : min(best, most);
  }
  for (let at = state; at < state + size * 8; at += 8) {
    const value = scale * load<f64>(at);
    const bound = load<f64>(at + (value > 0 ? 3 : 2) * length);
    store<f64>(at, value !== 0 && abs(value) > abs(bound) * (1 - 1e-12) ? bound : value);
    store<f64>(at + length, load<f64>(at + length) - scale * load<f64>(at + 5 * length));
  }
}

/** Copies the kernel's diagonal into the state, and returns its mean. */
export function takeDiagonal(kernel: usize, size: i32, state: usize, length: usize): f64 {
  let trace: f64 = 0;
  for (let i = 0; i < size; i++) {
    const value = load<f64>(kernel + i * (size + 1) * 8);
    store<f64>(state + 4 * length + i * 8, value);
    trace += value;
  }
  return trace / size;
}

/** The gradient at the free variables or, without any, the middle of the range that the others allow. */
export function biasOf(size: i32, state: usize, length: usize): f64 {
  let free = 0;
  let total: f64 = 0;
  let atLeast = -Infinity;
  let atMost = Infinity;
  for (let at = state; at < state + size * 8; at += 8) {
    const slope = load<f64>(at + length);
    const canRise = load<f64>(at) < load<f64>(at + 3 * length);
    const canFall = load<f64>(at) > load<f64>(at + 2 * length);
    if (canRise && canFall) {
      free++;
      total += slope;
    } else if (canRise) atLeast = max(atLeast, slope);
    else if (canFall) atMost = min(atMost, slope);
  }
  if (free) return total / free;
  return atLeast > -Infinity ? (atLeast + atMost) / 2 : atMost;
}
