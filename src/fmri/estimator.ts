import { type Matrix, rowOf, transpose } from "../numeric/matrix.ts";
import { crossProduct, multiply } from "../numeric/product.ts";
import { fitVoxels, type Noise, noiseModels, withNeighbours } from "./ar1.ts";
import type { Basis } from "./basis.ts";
import type { Moments } from "./moments.ts";

/** Turns each voxel's series into a few numbers. */
export interface Estimator {
  /** Scans × probes: what `estimate` needs the series' products with. */
  probes: Matrix;
  /** Both are estimates × voxels. */
  estimate(moments: Moments): { effects: Matrix; variances?: Matrix };
}

/** A model that is fitted from moments, by its name, or the pooled AR(p) model of arp/, by its order. */
export type NoiseModel = Noise | { order: number };

export interface Contrasts<Model = NoiseModel> {
  kind: "contrasts";
  basis: Basis;
  noise: Model;
  /** Contrasts × regressors; each must be estimable. */
  weights: Matrix;
  withVariances: boolean;
}

export function contrastEstimator({ basis, noise, weights, withVariances }: Contrasts<Noise>): Estimator {
  const inBasis = multiply(weights, basis.change);
  const tested = Array.from({ length: withVariances ? weights.rows : 0 }, (_, c) => rowOf(inBasis, c));
  const columns = transpose(inBasis);
  return {
    probes: withNeighbours(basis.design),
    estimate(moments) {
      const { coefficients, variances } = fitVoxels(basis, moments, noiseModels[noise], tested);
      return { effects: crossProduct(columns, transpose(coefficients)), ...(withVariances && { variances }) };
    },
  };
}
