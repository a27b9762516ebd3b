import { type Cholesky, cholesky, solve, solveMany } from "../../numeric/cholesky.ts";
import { addToDiagonal, rowOf, transpose } from "../../numeric/matrix.ts";
import { mean, sum } from "../../numeric/vector.ts";
import type { Fitted, Learner, Lesson } from "../learner.ts";
import type { View } from "../view.ts";
import { computeWeightedMean, normalEquations, penaltyByEvidence, ridgePath } from "./system.ts";

function factorAt(view: View, alpha: number): Cholesky {
  return cholesky(addToDiagonal(normalEquations(view).matrix, alpha));
}

function fit({
  view,
  labels,
  rowWeights,
  penalty: relativePenalty,
  parameters: { alpha, prior = true },
}: Lesson): Fitted {
  const { basis, side, bias, unweight } = normalEquations(view, rowWeights);
  const centre = computeWeightedMean(labels, rowWeights);
  const target = labels.map((label) => label - centre);
  const decide = (solution: Float64Array): Fitted["decisions"] => {
    const coefficients = unweight(solution);
    return [{ basis, coefficients, bias: centre + bias(coefficients) }];
  };
  if (alpha !== undefined) {
    const factor = view.remember(`cholesky ${alpha}`, () => factorAt(view, alpha));
    return { decisions: decide(solve(factor, side(target))) };
  }
  const path = ridgePath(view, [target], rowWeights);
  const unit = view.meanSquare || 1;
  const penalty = relativePenalty ? relativePenalty * unit : penaltyByEvidence(path, view.size - 1, unit, prior);
  const noise = Math.sqrt(path.misfit(penalty).residual / ((rowWeights ? sum(rowWeights) : view.size) - 1));
  return { decisions: decide(path.coefficients(penalty)[0]), choices: { alpha: penalty, noise_sd: noise } };
}

/** Ridge regression with an unpenalised intercept. Unstated, alpha is the penalty of greatest evidence. */
export const ridge: Learner = {
  task: "regression",
  parameters: ["kernel", "gamma", "alpha", "penalty"],
  kernels: ["linear", "rbf"],
  maximisesEvidence: ({ alpha }) => alpha === undefined,
  fit,
  smoother(view, { alpha }, rows) {
    if (alpha === undefined || view.width < view.size || !Number.isFinite(view.width)) return undefined;
    const smoother = transpose(solveMany(factorAt(view, alpha), transpose(view.cross(rows).products)));
    for (let i = 0; i < rows.length; i++) {
      const weights = rowOf(smoother, i);
      const shift = 1 / view.size - mean(weights);
      for (let j = 0; j < weights.length; j++) weights[j] += shift;
    }
    return smoother;
  },
};

/**
 * Gaussian process regression (Rasmussen & Williams 2006, ch. 2). On centred features the constant of its kernel
 * only models the target's mean, so its posterior mean is ridge regression at alpha = l² × the noise variance.
 */
export const gpr: Learner = {
  task: "regression",
  parameters: ["kernel", "gamma", "prior", "penalty"],
  kernels: ["linear", "rbf"],
  maximisesEvidence: () => true,
  fit,
};
