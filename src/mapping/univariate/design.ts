/** A contrast's design over its samples, and the linear model of any subset of them. */
import type { Column } from "../../numeric/column.ts";
import { dot, mean, pick } from "../../numeric/vector.ts";
import type { ConfoundModel } from "../../pipeline/settings.ts";
import type { UnivariateStatistic } from "../../results/univariate.ts";
import { orthonormalBasis, orthonormalTo } from "../../stats/orthonormal.ts";
import type { LinearModel, Observation, WhitenedObservation } from "./linear-model.ts";
import { buildCovariateTerms, highestTerm, type Summary, summarise } from "./terms.ts";
import { whitenCluster } from "./whitening.ts";

/** Plain data. Every column has one value for each sample of the contrast. */
export interface Design {
  /** The feature row of each sample. */
  rows: Int32Array;
  /** The samples that make each observation. */
  units: number[][];
  unitName: string;
  /** Indices of `units`. Errors are independent between clusters. */
  clusters: number[][];
  /** Absent if every cluster has one unit. */
  clusterName?: string;
  /** The factors whose highest term is estimated inside each unit. */
  within: Column[];
  /** The factors whose highest term is tested across units. With none, the mean is tested against zero. */
  between: Column[];
  /** Includes `strata`. */
  covariates: Column[];
  /** Categorical columns whose levels no shuffle may cross. */
  strata: Column[];
  confoundModel: ConfoundModel;
  /** `univariate.variance` is `pooled`. */
  isPooled: boolean;
}

/** A working covariance that all columns share. It sets weights; each column still estimates its own variances. */
export interface NoiseModel {
  clusterVariance: number;
  unitVariance: number;
  /** Of one row about the mean of its replicates. */
  rowVariance: number;
  /** By observation `id`. Absent if no difference was detected. */
  relativeSds?: Float64Array;
  /** With `relativeSds`: the factor on the effect's variance for the correlation that whitening leaves in clusters. */
  clusterInflation?: number;
  /** Whether the variance of the effect is taken to be at least the pooled one. */
  hasPooledBound?: boolean;
  /** Whether the null distribution resamples clusters, because it would otherwise flip the signs of skewed values. */
  isBootstrapped?: boolean;
}

export const INDEPENDENT_NOISE: NoiseModel = { clusterVariance: 0, unitVariance: 1, rowVariance: 0 };

function chooseStatistic({ isPooled, between, clusterName }: Design): UnivariateStatistic {
  if (isPooled || (!between.length && clusterName === undefined)) return "student";
  return between.every(({ levels }) => levels) ? "welch" : "sandwich";
}

function combineSummaries(summaries: Summary[], coefficients: Float64Array, rows: Int32Array): Observation {
  return {
    rows: summaries.flatMap(({ samples }) => samples.map((sample) => rows[sample])),
    weights: summaries.flatMap(({ weights }, member) => Array.from(weights, (weight) => weight * coefficients[member])),
  };
}

/** The model of the samples outside `missingSamples`. Undefined if its effect cannot be estimated. */
export function buildModel(
  design: Design,
  noise: NoiseModel = INDEPENDENT_NOISE,
  missingSamples: ReadonlySet<number> = new Set(),
): LinearModel | undefined {
  const { units, clusters, within, between, covariates, confoundModel } = design;
  const withinValues = within.map(({ values }) => values);
  const summaries: Summary[] = [];
  const clusterMembers = clusters.map((cluster) =>
    cluster.flatMap((unit) => {
      const samples = units[unit].filter((sample) => !missingSamples.has(sample));
      const summary = summarise(samples, withinValues);
      return summary ? summaries.push(summary) - 1 : [];
    }),
  );
  if (!summaries.length) return undefined;
  const factors = between.map(({ values, levels }) =>
    Float64Array.from(summaries, ({ samples }) => (levels ? values[samples[0]] : mean(pick(values, samples)))),
  );
  const { effect, lower } = highestTerm(factors, summaries.length);
  const terms = [...lower, ...buildCovariateTerms(covariates, summaries, within.length > 0, confoundModel)];

  const classes = factors.filter((_, index) => between[index].levels);
  const target = factors.find((_, index) => !between[index].levels);
  const groupIndices = new Map<string, number>();
  const observations: WhitenedObservation[] = [];
  const transforms: { members: number[]; coefficients: Float64Array }[] = [];
  for (const [cluster, members] of clusterMembers.entries()) {
    if (!members.length) continue;
    const memberSummaries = members.map((member) => summaries[member]);
    const variances = Float64Array.from(
      memberSummaries,
      ({ weights }) => noise.unitVariance + noise.rowVariance * dot(weights, weights),
    );
    const cells = new Set(members.map((member) => classes.map((values) => values[member]).join()));
    const composition = cells.size > 1 ? "mixed" : [...cells][0];
    const whitened = whitenCluster(variances, noise.clusterVariance, pick(effect, members));
    for (const [index, { kind, coefficients }] of whitened.entries()) {
      transforms.push({ members, coefficients });
      observations.push({
        ...combineSummaries(memberSummaries, coefficients, design.rows),
        cluster,
        isClusterMean: kind === "mean",
        id: clusters[cluster][index],
        varianceGroup: groupIndices.getOrInsert(`${kind} ${composition}`, groupIndices.size),
        targetValue: target ? mean(pick(target, members)) : 0,
      });
    }
  }
  const whiten = (values: Float64Array): Float64Array =>
    Float64Array.from(transforms, ({ members, coefficients }) =>
      members.reduce((total, member, index) => total + coefficients[index] * values[member], 0),
    );
  const nuisance = orthonormalBasis(terms.map(whiten));
  const regressor = orthonormalTo(nuisance, whiten(effect));
  const ids = observations.map(({ id }) => id);
  return (
    regressor && {
      observations,
      nuisance,
      regressor,
      shiftInvariant: within.length + between.length > 0,
      statistic: chooseStatistic(design),
      hasPooledBound: noise.hasPooledBound ?? false,
      isBootstrapped: noise.isBootstrapped ?? false,
      clusterInflation: noise.clusterInflation ?? 1,
      relativeSds: noise.relativeSds && pick(noise.relativeSds, ids),
    }
  );
}
