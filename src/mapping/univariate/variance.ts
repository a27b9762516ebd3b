/**
 * The variance of the effect, as a weighted sum of squared residuals.
 * - `student` pools all residuals.
 * - `welch` estimates one variance for each variance group, on that group's share of the residual degrees of freedom.
 *   Without covariates it gives the Aspin–Welch v (Winkler et al. 2014).
 * - `sandwich` makes each observation a group, which is HC2 (MacKinnon & White 1985).
 */
import { addMultiple, dot, groupIndices, indices, pick, sum } from "../../numeric/vector.ts";
import { orthonormalTo } from "../../stats/orthonormal.ts";
import { getResidualDf, type LinearModel } from "./linear-model.ts";

/** A regressor with its variance estimator: max(Σ weights × residual², pooledWeight × Σ residual²). */
export interface WeightedRegressor {
  regressor: Float64Array;
  weights: Float64Array;
  pooledWeight: number;
  /** The residuals are the data less this vector times the effect. Default: `regressor`. */
  fitted?: Float64Array;
}

/** A variance group with fewer residual degrees of freedom has no variance of its own, and takes the pooled one. */
const MIN_GROUP_DF = 1e-6;

function getVarianceGroups({ statistic, observations }: LinearModel): Int32Array {
  if (statistic === "sandwich") return indices(observations.length);
  return Int32Array.from(observations, ({ varianceGroup }) => (statistic === "welch" ? varianceGroup : 0));
}

/** 1 − leverage: the residual degrees of freedom that each observation has in a fit of the orthonormal `basis`. */
function computeRemainders(basis: Float64Array[], count: number): Float64Array {
  const remainders = new Float64Array(count).fill(1);
  for (const axis of basis) for (let i = 0; i < count; i++) remainders[i] -= axis[i] ** 2;
  return remainders;
}

export const computeObservationDfs = ({ nuisance, regressor }: LinearModel): Float64Array =>
  computeRemainders([...nuisance, regressor], regressor.length);

/**
 * The expected squared residuals of observations with these variances: the diagonal of R diag(variances) R, where R is
 * the residual-forming matrix. Through the covariates, each residual takes some of the others' variance.
 */
export function computeExpectedSquares({ nuisance, regressor }: LinearModel, variances: Float64Array): Float64Array {
  const basis = [...nuisance, regressor];
  const expected = computeRemainders(basis, variances.length).map((df, i) => variances[i] * (2 * df - 1));
  for (const first of basis) {
    const weighted = first.map((value, i) => value * variances[i]);
    for (const second of basis) {
      const covariance = dot(weighted, second);
      for (let i = 0; i < expected.length; i++) expected[i] += covariance * first[i] * second[i];
    }
  }
  return expected;
}

/** Returns the variance weights of a unit regressor, where observation i has the variance group of `donors[i]`. */
function createGroupWeights(model: LinearModel): (regressor: Float64Array, donors: Int32Array) => Float64Array {
  const count = model.observations.length;
  const residualDf = getResidualDf(model);
  const groups = getVarianceGroups(model);
  const groupCount = groups.reduce((max, group) => Math.max(max, group), 0) + 1;
  const nuisanceRemainders = computeRemainders(model.nuisance, count);
  const [loads, groupDfs] = [new Float64Array(groupCount), new Float64Array(groupCount)];
  return (regressor, donors) => {
    loads.fill(0);
    groupDfs.fill(0);
    for (let i = 0; i < count; i++) {
      const square = regressor[i] * regressor[i];
      loads[groups[donors[i]]] += square;
      groupDfs[groups[donors[i]]] += nuisanceRemainders[i] - square;
    }
    let sharedWeight = 0;
    for (let group = 0; group < groupCount; group++)
      if (groupDfs[group] < MIN_GROUP_DF) sharedWeight += loads[group] / residualDf;
    const weights = new Float64Array(count);
    for (let i = 0; i < count; i++) {
      const group = groups[donors[i]];
      weights[i] = sharedWeight + (groupDfs[group] < MIN_GROUP_DF ? 0 : loads[group] / groupDfs[group]);
    }
    return weights;
  };
}

const getPooledWeight = (model: LinearModel): number => (model.hasPooledBound ? 1 / getResidualDf(model) : 0);

/** The model's own regressor. Its variance is unbiased at the variances that the columns share. */
export function weightObservedRegressor(model: LinearModel): WeightedRegressor {
  const { regressor, relativeSds, clusterInflation } = model;
  const weights = createGroupWeights(model)(regressor, indices(regressor.length));
  if (!relativeSds) return { regressor, weights, pooledWeight: getPooledWeight(model) };
  const variances = relativeSds.map((sd) => sd * sd);
  const effectVariance = sum(regressor.map((value, i) => value * value * variances[i]));
  const correction = (clusterInflation * effectVariance) / dot(weights, computeExpectedSquares(model, variances));
  return { regressor, weights: weights.map((weight) => weight * correction), pooledWeight: 0 };
}

/**
 * For a permuted unit regressor that is orthogonal to the nuisance. Permuted data are divided by `relativeSds`, so that
 * they are exchangeable. Each observation then takes the standard deviation of its donor, through the regressor and the
 * weights, because the groups' shares of the variance set the tails of t under skew and in small groups.
 */
export function createPermutedWeighting(
  model: LinearModel,
): (regressor: Float64Array, donors: Int32Array) => WeightedRegressor {
  const { nuisance, relativeSds } = model;
  const computeWeights = createGroupWeights(model);
  const nuisanceRemainders = computeRemainders(nuisance, model.observations.length);
  return (regressor, donors) => {
    const weights = computeWeights(regressor, donors);
    if (!relativeSds) return { regressor, weights, pooledWeight: getPooledWeight(model) };
    const count = weights.length;
    const sds = pick(relativeSds, donors);
    const scaled = new Float64Array(count);
    for (let i = 0; i < count; i++) scaled[i] = sds[i] * regressor[i];
    const direction = orthonormalTo(nuisance, scaled) ?? regressor;
    // The least-squares fit is to the data with their standard deviations restored.
    for (let i = 0; i < count; i++) scaled[i] = sds[i] * direction[i];
    const fitted = new Float64Array(count);
    for (const axis of [...nuisance, regressor]) addMultiple(fitted, dot(axis, scaled), axis);
    let expected = 0;
    for (let i = 0; i < count; i++) {
      fitted[i] /= sds[i];
      weights[i] *= sds[i] * sds[i];
      expected += weights[i] * (nuisanceRemainders[i] + fitted[i] * (fitted[i] - 2 * direction[i]));
    }
    for (let i = 0; i < count; i++) weights[i] /= expected;
    return { regressor: direction, weights, pooledWeight: 0, fitted };
  };
}

/** For each variance group that has residuals: its observations and their degrees of freedom. */
function listEstimableGroups(model: LinearModel): { members: number[]; df: number }[] {
  const [groups, observationDfs] = [getVarianceGroups(model), computeObservationDfs(model)];
  return Array.from(groupIndices(groups.length, (i) => groups[i]).values(), (members) => ({
    members,
    df: sum(pick(observationDfs, members)),
  })).filter(({ df }) => df >= MIN_GROUP_DF);
}

/** `weights` split by variance group. */
export function listVarianceComponents(
  model: LinearModel,
  weights: Float64Array,
): { weights: Float64Array; df: number }[] {
  return listEstimableGroups(model).map(({ members, df }) => {
    const groupWeights = new Float64Array(weights.length);
    for (const member of members) groupWeights[member] = weights[member];
    return { weights: groupWeights, df };
  });
}

/** The degrees of freedom of a sum of independent variance estimates (Satterthwaite 1946). */
export function computeSatterthwaiteDf(components: ArrayLike<number>, dfs: number[]): number {
  let denominator = 0;
  for (let k = 0; k < dfs.length; k++) denominator += components[k] ** 2 / dfs[k];
  return sum(components) ** 2 / denominator;
}

/** The degrees of freedom of t in a column with the variances that the columns share. */
export function getNominalDf(model: LinearModel): number {
  const { statistic, hasPooledBound, relativeSds } = model;
  // The pooled lower bound makes the tails no heavier than Student's.
  if (statistic === "student" || hasPooledBound) return getResidualDf(model);
  const { weights } = weightObservedRegressor(model);
  const expected = computeObservationDfs(model).map((df, i) => df * weights[i] * (relativeSds?.[i] ?? 1) ** 2);
  const groups = listEstimableGroups(model);
  return computeSatterthwaiteDf(
    groups.map(({ members }) => sum(pick(expected, members))),
    groups.map(({ df }) => df),
  );
}
