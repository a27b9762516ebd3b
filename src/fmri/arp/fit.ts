// Contrasts and trial estimates of a run under AR(p) noise.
import { solveMany } from "../../numeric/cholesky.ts";
import { type Matrix, submatrix, transpose } from "../../numeric/matrix.ts";
import { type Padded, pad, paddedZeros, unpad } from "../../numeric/padded.ts";
import { multiply } from "../../numeric/product.ts";
import { withScratch } from "../../numeric/scratch.ts";
import { indices, pickIndices } from "../../numeric/vector.ts";
import { type Basis, degreesOfFreedom } from "../basis.ts";
import type { Contrasts } from "../estimator.ts";
import type { Estimate } from "../fit-run.ts";
import type { SeparateTrials } from "../separate-trials.ts";
import { estimateNoise, type NoiseEstimate, type NoiseGroup } from "./noise-estimate.ts";
import { computeLagProducts, forEachTile, type RunSeries, subtractCrossProduct, whitenTile } from "./series.ts";
import { estimateGroupVariances } from "./variance.ts";
import {
  computeContrastWeights,
  computeTrialWeights,
  dotColumns,
  type WhitenedDesign,
  whitenDesign,
} from "./whitened-design.ts";

export type ArpEstimation = Contrasts<{ order: number }> | SeparateTrials<{ order: number }>;

/** Rank × estimates: the weights of the basis's coefficients in each contrast, or in each trial's condition. */
function getBasisContrasts(estimation: ArpEstimation): Matrix {
  const { change } = estimation.basis;
  return transpose(
    estimation.kind === "contrasts"
      ? multiply(estimation.weights, change)
      : submatrix(change, estimation.columns, indices(change.columns)),
  );
}

/** Returns a function that computes `weights`ᵀ × a tile. It lasts as long as the enclosing scratch memory. */
function createProjector(weights: Matrix): (tile: Padded) => Matrix {
  const padded = pad(weights);
  return (tile) => {
    const product = paddedZeros(weights.columns, tile.columns);
    subtractCrossProduct(product, padded, tile);
    return unpad(product, weights.columns, tile.columns, -1);
  };
}

function hasVariances(estimation: ArpEstimation): boolean {
  return estimation.kind === "contrasts" && estimation.withVariances;
}

/** One map of NaN for each estimate's effect and, where requested, its variance and degrees of freedom. */
function createEstimates(estimation: ArpEstimation, voxelCount: number): Estimate[] {
  const createMap = (): Float32Array => new Float32Array(voxelCount).fill(Number.NaN);
  const length = estimation.kind === "contrasts" ? estimation.weights.rows : estimation.trials.columns;
  const residual = degreesOfFreedom(estimation.basis);
  return Array.from({ length }, () =>
    hasVariances(estimation)
      ? { effect: createMap(), variance: createMap(), degreesOfFreedom: { residual, effective: createMap() } }
      : { effect: createMap() },
  );
}

/** Returns a function that computes the residual sum of squares of each column of a whitened tile. */
function createResidualSummer({ regressors, factor }: WhitenedDesign): (tile: Padded) => Float64Array {
  const computeProducts = createProjector(regressors);
  return (tile) => {
    const products = computeProducts(tile);
    const explainedSquares = dotColumns(products, solveMany(factor, products));
    return computeLagProducts(tile, 0).data.map((total, i) => Math.max(0, total - explainedSquares[i]));
  };
}

/** Writes the voxels of `group` in `estimates`. Must be called inside `withScratch`. */
function fitGroup(
  series: RunSeries,
  estimation: ArpEstimation,
  noise: NoiseEstimate,
  group: NoiseGroup,
  scale: number,
  estimates: Estimate[],
): void {
  const contrasts = getBasisContrasts(estimation);
  const design = whitenDesign(noise.orthonormal, group.process.parameters);
  const computeEffects = createProjector(
    estimation.kind === "contrasts"
      ? computeContrastWeights(design, contrasts)
      : computeTrialWeights(design, contrasts, estimation.trials),
  );
  const sumResiduals = createResidualSummer(design);
  const variances = hasVariances(estimation) ? estimateGroupVariances(noise, group, design, contrasts) : undefined;
  let offset = 0;
  forEachTile(series, pickIndices(noise.voxels, group.members), (tile, voxels) => {
    whitenTile(tile, series.length, design.filter);
    const effects = computeEffects(tile).data;
    const residualSquares = variances && sumResiduals(tile);
    for (const [row, { effect, variance, degreesOfFreedom: degrees }] of estimates.entries()) {
      for (let i = 0; i < voxels.length; i++) effect[voxels[i]] = scale * effects[row * tile.columns + i];
      if (!(variances && residualSquares && variance && degrees)) continue;
      for (let i = 0; i < voxels.length; i++) {
        const member = group.members[offset + i];
        variance[voxels[i]] = scale * scale * variances.computeVariance(row, member, residualSquares[i]);
        degrees.effective[voxels[i]] = variances.degreesOfFreedom[row];
      }
    }
    offset += voxels.length;
  });
}

/**
 * Returns a function that fits an estimation at `voxels`, with effects multiplied by `scale`. Other voxels are NaN.
 * Estimations that have one design share one noise estimate.
 */
export function createArpFitter(
  series: RunSeries,
  voxels: Int32Array,
  scale: number,
): (estimation: ArpEstimation) => Estimate[] {
  const noiseEstimates = new Map<Basis, NoiseEstimate>();
  return (estimation) => {
    const estimates = createEstimates(estimation, series[0].length);
    if (voxels.length === 0) return estimates;
    const noise = noiseEstimates.getOrInsertComputed(estimation.basis, ({ design, change }) =>
      estimateNoise(series, voxels, multiply(design, change), estimation.noise.order),
    );
    for (const group of noise.groups) withScratch(() => fitGroup(series, estimation, noise, group, scale, estimates));
    return estimates;
  };
}
