/** Minimises |w|² / 2 + C Σ weight · log(1 + exp(∓score)), with a free intercept, as scikit-learn does. */
import { solverInPlace, timesInPlace } from "../numeric/in-place.ts";
import type { Matrix } from "../numeric/matrix.ts";
import { pad, paddedZeros } from "../numeric/padded.ts";
import { heap, withScratch } from "../numeric/scratch.ts";
import { dot, sum } from "../numeric/vector.ts";
import { constantFit } from "./constant.ts";
import type { Decision, Learner } from "./learner.ts";
import { findMode, linearModel, type Outcomes, type PenalisedModel, withIntercept } from "./logistic-mode.ts";

/** The default C times the mean squared row: a prior standard deviation of about 3 for the log odds. */
const RELATIVE_C = 10;
/** In log odds. The steps shrink at least fivefold each, so the error left is smaller still. */
const TOLERANCE = 1e-9;

/** The best constant score. */
export function logOdds({ labels, weights }: Outcomes): number {
  const totals = [0, 0];
  for (let i = 0; i < labels.length; i++) totals[labels[i]] += weights[i];
  if (totals.includes(0)) throw new Error("the training rows hold one class only");
  return Math.log(totals[1] / totals[0]);
}

/** scores = K α + b, where the parameters are α and then b. At the mode α = C w (y − p), which sums to 0. */
function kernelModel(gram: Matrix, C: number): PenalisedModel {
  const n = gram.rows;
  const [kernel, system] = [pad(gram), paddedZeros(n, n)];
  const [ones, side] = [new Float64Array(n).fill(1), new Float64Array(n)];
  return {
    scores(parameters) {
      const scores = timesInPlace(kernel, parameters.subarray(0, n), n);
      for (let i = 0; i < n; i++) scores[i] += parameters[n];
      return scores;
    },
    penalty: (parameters, scores) => dot(scores, parameters) / (2 * C),
    newton(curvature) {
      const noise = curvature.map((value) => 1 / (C * value));
      heap.u8.copyWithin(system.address, kernel.address, kernel.address + kernel.rows * kernel.stride);
      const solve = solverInPlace(system, noise);
      const perIntercept = solve(ones);
      return (parameters, residuals) => {
        for (let i = 0; i < n; i++) side[i] = noise[i] * (C * residuals[i] - parameters[i]);
        const free = solve(side);
        const step = new Float64Array(n + 1);
        step[n] = (sum(free) + dot(ones, parameters)) / sum(perIntercept);
        for (let i = 0; i < n; i++) step[i] = free[i] - step[n] * perIntercept[i];
        return step;
      };
    },
  };
}

function fitModel(makeModel: () => PenalisedModel, size: number, outcomes: Outcomes): Omit<Decision, "basis"> {
  const start = new Float64Array(size + 1).fill(logOdds(outcomes), size);
  const { parameters } = withScratch(() => findMode(makeModel(), outcomes, start, TOLERANCE));
  return { coefficients: parameters.slice(0, size), bias: parameters[size] };
}

/** `labels` are 0 or 1, and `weights` holds one for each row. The result's `weights` are the columns'. */
export function fitLogistic(
  x: Matrix,
  labels: ArrayLike<number>,
  weights: ArrayLike<number>,
  C: number,
): { weights: Float64Array; intercept: number } {
  const precision = new Float64Array(x.columns + 1).fill(1 / C, 0, x.columns);
  const model = (): PenalisedModel => linearModel(withIntercept(x), precision);
  const { coefficients, bias } = fitModel(model, x.columns, { labels, weights });
  return { weights: coefficients, intercept: bias };
}

export const logistic: Learner = {
  task: "classification",
  parameters: ["C", "kernel", "gamma"],
  kernels: ["linear", "rbf"],
  link: "logit",
  fit(lesson) {
    const { view, labels, weights, parameters } = lesson;
    if (view.meanSquare === 0) return constantFit(view, logOdds(lesson));
    const C = parameters.C ?? RELATIVE_C / view.meanSquare;
    if (view.width >= view.size) {
      const gram = view.gram();
      return { decisions: [{ basis: "samples", ...fitModel(() => kernelModel(gram, C), view.size, lesson) }] };
    }
    const fitted = fitLogistic(view.features(), labels, weights, C);
    return { decisions: [{ basis: "features", coefficients: fitted.weights, bias: fitted.intercept }] };
  },
};
