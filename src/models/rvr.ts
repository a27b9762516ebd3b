/**
 * Relevance vector regression (Tipping 2001, §2). The evidence has many local maxima, so the schedule is part of the
 * method. This is PRoNTo's: first one precision for all kernel columns, as in ridge regression, and then one each.
 */
import { diagonal, type Matrix, times, transpose } from "../numeric/matrix.ts";
import { crossProduct } from "../numeric/product.ts";
import { dot, indices, mean, sum } from "../numeric/vector.ts";
import { standardDeviation } from "../stats/descriptive.ts";
import { constantFit } from "./constant.ts";
import type { Learner } from "./learner.ts";
import { withIntercept } from "./logistic-mode.ts";
import { leastPrecision, type Posterior, precisionFor, withPosterior } from "./relevance/posterior.ts";

const SHARED_ROUNDS = 10;
const MOST_ROUNDS = 200;
/** A column goes once its precision is so many times the least. */
const PRUNE_RATIO = 1e9;
/** A target of unit variance that is fitted exactly has this noise precision, and not an infinite one. */
const MOST_BETA = 1e12;

/** Φ = [K / rms(K), 1], and what follows from it without the target. */
export interface Basis {
  scale: number;
  /** Φᵀ. */
  columns: Matrix;
  product: Matrix;
}

export function basisOf(kernel: Matrix): Basis {
  const scale = kernel.rows / Math.sqrt(dot(kernel.data, kernel.data));
  const phi = withIntercept(kernel, scale);
  return { scale, columns: transpose(phi), product: crossProduct(phi) };
}

function squaredResidual(
  { data }: Matrix,
  y: Float64Array,
  { active, mean: w }: Posterior,
  count: number,
  rest: Float64Array,
): number {
  const n = y.length;
  rest.set(y);
  let k = 0;
  // Two columns at a time, which halves the traffic to `rest`.
  for (; k < count; k += 2) {
    const first = active[k] * n;
    const second = k + 1 < count ? active[k + 1] * n : first;
    const firstWeight = w[k];
    const secondWeight = k + 1 < count ? w[k + 1] : 0;
    for (let i = 0; i < n; i++) rest[i] -= firstWeight * data[first + i] + secondWeight * data[second + i];
  }
  return dot(rest, rest);
}

/** Drops the columns whose precision has run away, and says how many are left. */
function prune(active: Int32Array, alpha: Float64Array, count: number): number {
  let least = alpha[0];
  for (let k = 1; k < count; k++) least = Math.min(least, alpha[k]);
  let kept = 0;
  for (let k = 0; k < count; k++) {
    if (!(alpha[k] < PRUNE_RATIO * least)) continue;
    active[kept] = active[k];
    alpha[kept++] = alpha[k];
  }
  return kept;
}

/** prediction = Σ weights · k + bias. The starting values suit a target whose variance is near 1. */
export function fitRelevanceRegression(
  { scale, columns, product }: Basis,
  y: Float64Array,
  degreesOfFreedom = y.length,
): { weights: Float64Array; bias: number; noiseSd: number } {
  const n = y.length;
  const projections = times(columns, y);
  const norms = diagonal(product);
  const [determined, rest, weights] = [new Float64Array(n + 1), new Float64Array(n), new Float64Array(n + 1)];
  let beta = 1e6;
  withPosterior(product, (posterior) => {
    const { active, precision: alpha, pull, mean: w, variance } = posterior;
    active.set(indices(n + 1));
    alpha.fill(1 / n);
    let count = n + 1;
    for (let round = -SHARED_ROUNDS; round < MOST_ROUNDS; round++) {
      if (round >= 0) count = prune(active, alpha, count);
      let trace = 0;
      for (let k = 0; k < count; k++) trace += norms[active[k]];
      for (let k = 0; k < count; k++) {
        alpha[k] = Math.max(alpha[k], leastPrecision(beta * trace));
        pull[k] = beta * projections[active[k]];
      }
      posterior.update(count, beta);
      let freedom = degreesOfFreedom;
      let growth = 1;
      for (let k = 0; k < count; k++) {
        determined[k] = 1 - alpha[k] * variance[k];
        freedom -= determined[k];
        const next = precisionFor(determined[k], w[k] * w[k]);
        growth = Math.max(growth, next / alpha[k], alpha[k] / next);
        alpha[k] = next;
      }
      if (round < 0) alpha.fill(precisionFor(sum(determined.subarray(0, n)), dot(w.subarray(0, n), w)), 0, n);
      const before = beta;
      beta = Math.min(MOST_BETA, precisionFor(freedom, squaredResidual(columns, y, posterior, count, rest)));
      if (round >= 0 && Math.log(Math.max(growth, beta / before)) < 1e-6 * n) break;
    }
    for (let k = 0; k < count; k++) weights[active[k]] = w[k];
  });
  return { weights: weights.slice(0, n).map((weight) => weight * scale), bias: weights[n], noiseSd: beta ** -0.5 };
}

export const rvr: Learner = {
  task: "regression",
  parameters: ["kernel", "gamma"],
  kernels: ["linear", "rbf"],
  fit({ view, labels }) {
    const [centre, spread] = [mean(labels), standardDeviation(labels)];
    if (view.meanSquare === 0 || !(spread > 0)) return constantFit(view, centre);
    const basis = view.remember("rvr basis", () => basisOf(view.gram()));
    const { weights, bias, noiseSd } = fitRelevanceRegression(
      basis,
      labels.map((y) => (y - centre) / spread),
      // The mean has taken one. Counted as a residual of exactly 0, it would drive the noise to nothing.
      view.size - 1,
    );
    return {
      decisions: [{ basis: "samples", coefficients: weights.map((w) => w * spread), bias: centre + bias * spread }],
      choices: { relevance_vectors: weights.filter(Boolean).length, noise_sd: noiseSd * spread },
    };
  },
};
