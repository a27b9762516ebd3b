import { submatrix } from "../../numeric/matrix.ts";
import { dot, indices, mean } from "../../numeric/vector.ts";
import type { Learner } from "../learner.ts";
import { type Dual, solveDual } from "./smo.ts";

/** ε-insensitive support vector regression (Smola & Schölkopf 2004). Unstated, C and ε follow the target's spread. */
export const svr: Learner = {
  task: "regression",
  parameters: ["kernel", "C", "gamma", "epsilon"],
  kernels: ["linear", "rbf"],
  fit({ view, labels, parameters, tolerance = 1e-3 }) {
    const n = view.size;
    const centre = mean(labels);
    const deviations = labels.map((label) => label - centre);
    const sd = Math.sqrt(dot(deviations, deviations) / n) || 1;
    const { C = sd / (view.meanSquare || 1), epsilon = 0.1 * sd } = parameters;
    // Each row has two variables: one for lying above the tube, and one for lying below it.
    const twice = indices(2 * n).map((i) => i % n);
    const dual: Dual = {
      kernel: view.remember("doubled kernel", () => submatrix(view.gram(), twice, twice)),
      describe(target, lower, upper) {
        for (let i = 0; i < 2 * n; i++) target[i] = deviations[i % n] + (i < n ? -epsilon : epsilon);
        upper.fill(C, 0, n);
        lower.fill(-C, n);
      },
    };
    const { coefficients: both, bias } = solveDual(dual, tolerance * sd);
    const coefficients = labels.map((_, i) => both[i] + both[n + i]);
    return { decisions: [{ basis: "samples", coefficients, bias: bias + centre }] };
  },
};
