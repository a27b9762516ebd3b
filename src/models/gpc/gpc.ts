import { type Matrix, matrixFrom, rowOf } from "../../numeric/matrix.ts";
import { crossProduct, multiply } from "../../numeric/product.ts";
import { copyIn, reserve, withScratch } from "../../numeric/scratch.ts";
import { indices, sum } from "../../numeric/vector.ts";
import type { Fitted, Learner } from "../learner.ts";
import type { View } from "../view.ts";
import { Propagation } from "./ep.ts";
import { whitenedSquare } from "./ep.wasm.ts";
import { featureSystem, SampleSystem } from "./system.ts";
import { tune } from "./tune.ts";

/** In cavity margins and log hyperparameters. Probabilities are then within about a third of it. */
const TOLERANCE = 1e-3;

/** Near the boundary a probit label is worth one observation of this variance, which turns a ridge penalty into l². */
const PROBIT_NOISE = Math.PI / 2;

/** Where the system of the features is the quicker one, as measured. */
const isNarrow = ({ size, width }: View): boolean => size > 40 + 2 * width;

export interface Posterior extends Fitted {
  scale: number;
  bias: number;
  cavities: Float64Array;
  /** The kernel's mean diagonal. */
  unit: number;
  inverseFactor?: Matrix;
}

export function posteriorOf(ep: Propagation, unit = 1, scoresOnly = false): Posterior {
  const { scale, bias, image, size, system } = ep;
  const coefficients = ep.alpha();
  const decision = { basis: "samples" as const, coefficients, bias: bias * sum(coefficients) };
  for (let i = 0; i < size; i++) coefficients[i] *= scale;
  return {
    decisions: [decision],
    choices: { length_scale: 1 / Math.sqrt(scale), bias },
    scale,
    bias,
    cavities: image,
    unit,
    inverseFactor: !scoresOnly && system instanceof SampleSystem ? system.inverseFactor() : undefined,
  };
}

/** The Gaussian process classifier, with K = XXᵀ / l² + b. Its score is the latent mean. */
export const gpc: Learner<Posterior> = {
  task: "classification",
  parameters: ["kernel", "gamma", "prior", "penalty"],
  kernels: ["linear", "rbf"],
  link: "probit",
  ignoresClassWeights: true,
  maximisesEvidence: () => true,
  fit({ view, labels, parameters, enclosing, previous, rowWeights, penalty, scoresOnly, tolerance = TOLERANCE }) {
    const [gram, unit] = [view.gram(), view.meanSquare || 1];
    // Only the system of the samples leaves the factor that `spread` takes.
    const features = scoresOnly && isNarrow(view) ? view.features() : undefined;
    return withScratch(() => {
      const ep = new Propagation(gram, labels, features && featureSystem(features), rowWeights);
      if (enclosing) {
        // At fixed hyperparameters the fixed point is unique, so the start changes only the number of passes.
        const { fitted, positions } = enclosing;
        const [n, outer] = [ep.size, fitted.cavities.length / 2 - 1];
        for (let i = 0; i < n; i++) {
          ep.state[i] = fitted.cavities[positions[i]];
          ep.state[n + i] = fitted.cavities[outer + positions[i]];
        }
        ep.state.set(fitted.cavities.subarray(2 * outer), 2 * n);
        ep.settle(10 * tolerance);
      } else if (penalty) {
        ep.state[2 * ep.size] = Math.log(PROBIT_NOISE / (penalty * unit));
        ep.state[2 * ep.size + 1] = 0;
        ep.settle(tolerance);
      } else {
        tune(ep, unit, parameters.prior ?? true, tolerance, previous);
      }
      return posteriorOf(ep, unit, scoresOnly);
    });
  },

  // Rasmussen & Williams, eq. 3.61 and 3.63.
  spread: ({ scale, bias, inverseFactor }, { products, own }) =>
    withScratch(() => {
      const { rows, columns, data } = inverseFactor as Matrix;
      const [w, cross, k] = [copyIn(data), copyIn(products.data), reserve(8 * rows)];
      const n = products.columns;
      const spread = new Float64Array(own.length);
      for (let i = 0; i < own.length; i++) {
        const explained = whitenedSquare(w, 8 * columns, n, cross + 8 * n * i, k, scale, bias);
        spread[i] = Math.sqrt(1 + Math.max(0, scale * own[i] + bias - explained));
      }
      return spread;
    }),

  saveSpread({ scale, bias, inverseFactor }, design) {
    const n = design.rows;
    const lower = matrixFrom(
      Array.from(indices(n), (i) =>
        rowOf(inverseFactor as Matrix, i)
          .slice(0, n)
          .fill(0, i + 1),
      ),
    );
    const kernel = matrixFrom(Array.from(indices(n), (i) => [...rowOf(design, i).map((value) => scale * value), bias]));
    return { constant: 1 + bias, slope: scale, explained: crossProduct(multiply(lower, kernel)) };
  },
};
