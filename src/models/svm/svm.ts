import { meanDiagonal } from "../../numeric/matrix.ts";
import { mean } from "../../numeric/vector.ts";
import type { Learner } from "../learner.ts";
import { type Dual, solveDual } from "./smo.ts";

/** The soft-margin support vector classifier (Cortes & Vapnik 1995), with libsvm's meaning of C. */
export const svm: Learner = {
  task: "classification",
  parameters: ["kernel", "C", "gamma"],
  kernels: ["linear", "rbf"],
  fit({ view, labels, weights, parameters, previous, tolerance }) {
    const kernel = view.gram();
    const unit = meanDiagonal(kernel);
    if (!(unit > 0)) {
      // Between equally weighted classes every bias from −1 to 1 is optimal, and the solver would pick by rounding.
      const bias = mean(weights.map((weight, i) => weight * (2 * labels[i] - 1)));
      return { decisions: [{ basis: "samples", coefficients: new Float64Array(view.size), bias }] };
    }
    const C = parameters.C ?? 1 / unit;
    const describe: Dual["describe"] = (target, lower, upper) => {
      for (let i = 0; i < labels.length; i++) {
        target[i] = 2 * labels[i] - 1;
        lower[i] = (labels[i] - 1) * C * weights[i];
        upper[i] = labels[i] * C * weights[i];
      }
    };
    return { decisions: [solveDual({ kernel, describe, guess: previous?.decisions[0].coefficients }, tolerance)] };
  },
};
