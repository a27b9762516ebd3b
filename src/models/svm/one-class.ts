import type { Learner } from "../learner.ts";
import { type Dual, solveDual } from "./smo.ts";

/**
 * The one-class SVM (Schölkopf et al. 2001), which describes the negative class; the score rises outside it.
 * It has no linear form here: on centred data that has w = 0.
 */
export const oneClass: Learner = {
  task: "classification",
  parameters: ["kernel", "gamma", "nu"],
  kernels: ["rbf"],
  oneClass: true,
  ignoresClassWeights: true,
  fit({ view, labels, parameters: { nu = 0.5 }, tolerance }) {
    let unspent = nu * labels.filter((label) => label === 0).length;
    const start = labels.map((label) => {
      const share = label === 0 ? Math.min(1, unspent) : 0;
      unspent -= share;
      return share;
    });
    const describe: Dual["describe"] = (_target, _lower, upper) => {
      for (let i = 0; i < labels.length; i++) upper[i] = 1 - labels[i];
    };
    const { coefficients, bias } = solveDual({ kernel: view.gram(), describe, start }, tolerance);
    return { decisions: [{ basis: "samples", coefficients: coefficients.map((value) => -value), bias: -bias }] };
  },
};
