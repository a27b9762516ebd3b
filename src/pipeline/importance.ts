import type { Decision } from "../models/learner.ts";
import { rowOf, times } from "../numeric/matrix.ts";
import { contrastOfRows } from "../numeric/row-sums.ts";
import { dot, mean, sum } from "../numeric/vector.ts";
import { decisionsOf, type Learnt } from "./learn.ts";
import { GaussianView } from "./view.ts";

/**
 * Vectors c over the training rows, such that feature j matters by Σ (c · xⱼ)². For a linear model c · xⱼ is the
 * weight. For a Gaussian kernel it is the slope of the score at one training row, and the sum is the sensitivity map
 * of Rasmussen et al. (2011, NeuroImage 55:1120). Only for decisions whose basis is the samples.
 */
export function projectionsOf(learnt: Learnt): Float64Array[] {
  const { view } = learnt;
  return decisionsOf(learnt).flatMap(({ coefficients }) => {
    if (!(view instanceof GaussianView)) {
      const centre = mean(coefficients);
      return [coefficients.map((value) => value - centre)];
    }
    const factor = (2 * view.gamma) / Math.sqrt(view.size);
    return Array.from({ length: view.size }, (_, row) => {
      const slopes = rowOf(view.gram(), row).map((kernel, i) => factor * kernel * coefficients[i]);
      slopes[row] -= sum(slopes);
      return slopes;
    });
  });
}

/** A saved model and its map are the same pass over the features. */
const weightsMade = new WeakMap<Float64Array, Float32Array>();

/** A linear decision's weight for each column of its space. */
export function weightsOf({ linear }: Learnt, { basis, coefficients }: Decision): Float32Array {
  if (basis === "features") return new Float32Array(coefficients);
  return weightsMade.getOrInsertComputed(coefficients, () =>
    contrastOfRows(linear.space.features(), linear.rows, coefficients),
  );
}

/** |w|, in the space of the kernel. */
export function weightNorm({ view }: Learnt, { basis, coefficients }: Decision): number {
  return Math.sqrt(dot(coefficients, basis === "features" ? coefficients : times(view.gram(), coefficients)));
}
