/** Exact changes to one precision at a time (Tipping & Faul 2003, "Fast marginal likelihood maximisation", §3). */
import type { Matrix } from "../../numeric/matrix.ts";

/** A Gaussian posterior of some weights, with the prior precisions that it rests on. Infinity has removed a weight. */
interface Weights {
  precision: Float64Array;
  mean: Float64Array;
  /** Only its upper triangle is kept up. */
  covariance: Matrix;
}

/** Twice the log evidence. Below this, a gain is lost in rounding. */
const LEAST_GAIN = 1e-12;

/** The weight whose best precision adds most to the evidence, that precision, and twice the gain. */
function bestChange({ precision, mean, covariance }: Weights, least: number): [number, number, number] {
  let best: [number, number, number] = [-1, 0, 0];
  for (let k = 0; k < mean.length; k++) {
    const alpha = precision[k];
    const variance = covariance.data[k * (mean.length + 1)];
    if (alpha === Infinity || !(variance > 0)) continue;
    // What the data say of this weight once the others have had their share: its "sparsity" and "quality".
    const s = 1 / variance - alpha;
    const q = mean[k] / variance;
    const next = s > 0 && q * q > s ? Math.max(least, (s * s) / (q * q - s)) : Infinity;
    const change = 1 / next - 1 / alpha;
    const [shrunkS, shrunkQ] = [s * alpha * variance, alpha * mean[k]];
    const gain = (shrunkQ * shrunkQ * change) / (1 + shrunkS * change) - Math.log1p(shrunkS * change);
    // A weight that makes no difference goes too.
    const merit = next === Infinity ? Math.max(gain, 2 * LEAST_GAIN) : gain;
    if (merit > best[2]) best = [k, next, merit];
  }
  return best;
}

function setPrecision({ precision, mean, covariance: { data } }: Weights, k: number, next: number): void {
  const n = mean.length;
  const column = data.slice(k * n, (k + 1) * n);
  for (let i = 0; i < k; i++) column[i] = data[i * n + k];
  const kappa = 1 / (column[k] + 1 / (next - precision[k]));
  const own = mean[k];
  precision[k] = next;
  for (let i = 0; i < n; i++) {
    const factor = kappa * column[i];
    mean[i] -= factor * own;
    if (precision[i] < Infinity) for (let j = i; j < n; j++) data[i * n + j] -= factor * column[j];
  }
}

/**
 * Makes the best change again and again, in place, with no precision below `least`. It stops once a change gains a
 * small share of what the first did, since the posterior is itself an approximation. False if nothing was to be gained.
 */
export function improvePrecisions(weights: Weights, least: number): boolean {
  let floor = LEAST_GAIN;
  for (let step = 0; step < 2 * weights.mean.length + 20; step++) {
    const [k, next, gain] = bestChange(weights, least);
    if (gain <= floor) return step > 0;
    if (step === 0) floor = Math.max(floor, gain / 1000);
    setPrecision(weights, k, next);
  }
  return true;
}
