/**
 * The regressors of the null distribution. Each shuffles, or flips the signs of, the regressor that the covariates
 * leave, and removes the covariates again (Smith's scheme in Winkler et al. 2014). That controls errors as
 * Freedman–Lane does, and its cost does not grow with the number of covariates.
 */
import { aggregateColumn } from "../../inference/partitions.ts";
import { chooseConfoundStrata, createPermutationScheme } from "../../inference/permutation-scheme.ts";
import type { Column } from "../../numeric/column.ts";
import { stream } from "../../numeric/random.ts";
import { dot, indices, pick } from "../../numeric/vector.ts";
import { orthonormalTo } from "../../stats/orthonormal.ts";
import type { Design } from "./design.ts";
import { getResidualDf, type LinearModel } from "./linear-model.ts";
import { selectSamples } from "./terms.ts";
import { createPermutedWeighting, type WeightedRegressor, weightObservedRegressor } from "./variance.ts";

export interface Draw {
  /** By observation `id`. Absent where signs are flipped instead. */
  donors?: Int32Array;
  /** By cluster. With `donors`, only the contrasts within clusters take them. */
  signs: Int8Array;
  /** By cluster: how often a bootstrap drew it. It replaces `signs`. */
  counts?: Int32Array;
}

interface Resampler {
  description: string;
  canVary: boolean;
  /** Permutation `index`, from 1. */
  draw(index: number): Draw;
}

function createBootstrap(clusterCount: number, clusterName: string, seed: number): Resampler {
  return {
    description: `the values of ${clusterName} were resampled with replacement (bootstrap-t), as the data are skewed`,
    canVary: true,
    draw(index) {
      const random = stream(seed, "permutation", index);
      const counts = new Int32Array(clusterCount);
      for (let draw = 0; draw < clusterCount; draw++) counts[random.below(clusterCount)]++;
      return { signs: new Int8Array(0), counts };
    },
  };
}

/**
 * The bootstrap-t (Efron & Tibshirani 1993, ch. 12) of the full model's residuals, written as a regressor and variance
 * weights: each observation counts as often as its cluster was drawn.
 */
function applyBootstrap(model: LinearModel, draws: Draw[]): WeightedRegressor[] {
  const { observations, regressor } = model;
  const observed = weightObservedRegressor(model);
  // Covariates shrink the resampled effect and its residuals alike, so only the effect costs a degree of freedom.
  const dfRatio = getResidualDf(model) / (observations.length - 1);
  return draws.map(({ counts }) => {
    const multiplicities = Float64Array.from(observations, ({ cluster }) => (counts as Int32Array)[cluster]);
    const deviation = regressor.map((value, i) => value * (multiplicities[i] - 1));
    const length = Math.sqrt(dot(deviation, deviation)) || 1;
    return {
      regressor: deviation.map((value) => value / length),
      weights: observed.weights.map((weight, i) => (weight * multiplicities[i] * dfRatio) / length ** 2),
      pooledWeight: 0,
      fitted: regressor.map((value) => value * length),
    };
  });
}

/**
 * `model` has every sample of `design`. After whitening, the means of clusters are exchangeable whatever their sizes,
 * and so are the contrasts within clusters, up to their signs.
 */
export function createResampler(design: Design, model: LinearModel, seed: number): Resampler {
  const { units, clusters, clusterName, unitName, within, between } = design;
  if (model.isBootstrapped) return createBootstrap(clusters.length, clusterName ?? unitName, seed);
  const clusterSamples = clusters.map((cluster) => cluster.flatMap((unit) => units[unit]));
  const aggregate = (columns: Column[]): Column[] =>
    columns.filter(({ levels }) => levels).map((column) => aggregateColumn(column, clusterSamples));
  const confounds = design.covariates.filter(({ name }) => !design.strata.some((stratum) => stratum.name === name));
  const clusterStrata = [...aggregate(design.strata), ...chooseConfoundStrata(aggregate(confounds), clusters.length)];
  const order = indices(units.length).sort((a, b) => model.observations[a].id - model.observations[b].id);
  const observations = Array.from(order, (i) => model.observations[i]);
  const clusterIndices = observations.map(({ cluster }) => cluster);
  const kinds = {
    name: `kind of observation (the mean of one ${clusterName}, or a contrast within it)`,
    values: Float64Array.from(observations, ({ isClusterMean }) => Number(isClusterMean)),
  };
  const strata = [...clusterStrata.map((column) => selectSamples(column, clusterIndices)), kinds];
  const regressor = { name: "regressor", values: pick(model.regressor, order) };
  const scheme = between.length ? createPermutationScheme(regressor, { units: [], strata }, seed) : undefined;
  // A scheme that cannot vary may map every observation to one donor.
  const canShuffle = scheme !== undefined && scheme.labellingCount > 1;
  const hasSigns = !scheme || clusterName !== undefined;
  const flipped = `the sign of each ${clusterName ?? unitName}'s ${within.length ? "effect" : "mean"} was flipped at random`;
  const clustering = hasSigns ? `, and the contrasts within each ${clusterName} had their sign flipped at random` : "";
  return {
    description: scheme ? scheme.description + clustering : flipped,
    canVary: canShuffle || hasSigns,
    draw(index) {
      const random = stream(seed, "permutation", index);
      const donors = scheme && (canShuffle ? scheme.draw(random) : indices(units.length));
      return { donors, signs: new Int8Array(hasSigns ? clusters.length : 0).map(() => (random.below(2) ? 1 : -1)) };
    },
  };
}

/**
 * A model of complete cases lacks some observations. Following each cycle of a shuffle past those gives a uniform shuffle of
 * the others, which keeps the group sizes of that column and stays close to the shuffle of the other columns.
 */
export function applyDraws(model: LinearModel, draws: Draw[]): WeightedRegressor[] {
  if (model.isBootstrapped) return applyBootstrap(model, draws);
  const { observations, nuisance, regressor } = model;
  const indexById: (number | undefined)[] = [];
  for (const [i, { id }] of observations.entries()) indexById[id] = i;
  const weightRegressor = createPermutedWeighting(model);
  return draws.map(({ donors: donorIds, signs }) => {
    const donors = indices(observations.length);
    const moved = new Float64Array(observations.length);
    for (let i = 0; i < observations.length; i++) {
      const { id, cluster, isClusterMean } = observations[i];
      if (donorIds) {
        let donor = donorIds[id];
        while (indexById[donor] === undefined) donor = donorIds[donor];
        donors[i] = indexById[donor] as number;
      }
      moved[i] = (donorIds && isClusterMean ? 1 : signs[cluster]) * regressor[donors[i]];
    }
    const residual = orthonormalTo(nuisance, moved);
    // A draw that the covariates explain fully has no map. Counting it as a tie errs on the safe side.
    return residual ? weightRegressor(residual, donors) : weightRegressor(regressor, indices(regressor.length));
  });
}
