import { clustersOfColumns, type PartCluster } from "../../image/clusters.ts";
import { firstColumns, unmask } from "../../image/mask.ts";
import type { Atlas, Mask, TableLayout, Volume } from "../../image/types.ts";
import { argmax, pick, where } from "../../numeric/vector.ts";
import type { BrainMap } from "../../results/types.ts";
import type { ContrastResult, FeatureTest } from "../../results/univariate.ts";
import { computePermutationPValue } from "../../stats/permutation.ts";
import { clusterRow, featureName, MOST_CLUSTERS, partName } from "../describe-map.ts";
import { computeColumnPValues, countDiscoveries, familywise } from "./correction.ts";
import type { Observed } from "./observe.ts";
import { type Largest, massOf, type NullDistribution } from "./permutations.ts";
import { createResampler } from "./resampling.ts";
import { getNominalDf } from "./variance.ts";

/** A cluster of the real map. Its members and peak are columns of the source. */
interface FoundCluster extends PartCluster {
  mass: number;
}

export type NamedVolume = Pick<BrainMap, "name" | "model" | "volume">;

/** The heaviest first. */
export function clustersOf({ ranked, search: { parts, connectivity, threshold } }: Observed): FoundCluster[] {
  const columns = where(ranked.length, (column) => Math.abs(ranked[column]) >= threshold);
  const t = pick(ranked, columns);
  return clustersOfColumns(parts, columns, t, connectivity)
    .map((cluster) => ({
      ...cluster,
      members: cluster.members.map((member) => columns[member]),
      peak: columns[cluster.peak],
      mass: massOf(t, cluster.members, threshold),
    }))
    .sort((a, b) => b.mass - a.mass);
}

const nullOf = (nulls: Largest[], statistic: keyof Largest): number[] => nulls.map((largest) => largest[statistic]);

export function summariseContrast(
  observed: Observed,
  clusters: FoundCluster[],
  distribution: NullDistribution,
  alpha: number,
): Omit<ContrastResult, "source"> {
  const { t, ranked, search } = observed;
  const { test, positive, people } = observed.contrast;
  const { design, model, noise } = search;
  const nulls = distribution.maxima;
  const peakColumn = argmax(t.map(Math.abs));
  const isImage = search.parts.length > 0;
  const statistics = {
    peak: ranked.map(Math.abs),
    ...(isImage && { size: clusters.map(({ members }) => members.length), mass: clusters.map(({ mass }) => mass) }),
  };
  const corrected = Object.entries(nulls.length ? statistics : {}).map(([statistic, values]) => [
    statistic,
    familywise(values as number[], nullOf(nulls, statistic as keyof Largest), alpha),
  ]);
  return {
    kind: isImage ? "image" : "table",
    test,
    positive,
    statistic: model.statistic,
    pooled_bound: model.hasPooledBound,
    covariates: design.covariates.map(({ name }) => name),
    ...(design.covariates.some(({ levels }) => !levels) && { confound_model: design.confoundModel }),
    ...(design.clusterName !== undefined && { clustered_by: design.clusterName }),
    weighted: noise.clusterVariance > 0 || noise.rowVariance > 0,
    people,
    degrees_of_freedom: Number(getNominalDf(model).toFixed(2)),
    features: t.length,
    permutation_scheme: createResampler(design, model, observed.search.seed).description,
    permutations: nulls.length,
    peak_t: t[peakColumn],
    peak_degrees_of_freedom: observed.degreesOfFreedom[peakColumn],
    familywise: Object.fromEntries(corrected),
    fdr: {
      ...countDiscoveries(t, computeColumnPValues(observed, distribution, alpha), alpha),
      p_values: nulls.length ? "permutation" : "parametric",
    },
    ...(isImage && { cluster_forming_t: search.threshold }),
  };
}

/** One volume for each joined image, from a value for each column of the source. */
function volumesOf(parts: Mask[], values: Float32Array): Volume[] {
  return firstColumns(parts).map((first, part) => unmask(parts[part], values.subarray(first)));
}

/** The t map of each joined image, with its heaviest clusters and every other that is significant in some way. */
export function tMaps(
  observed: Observed,
  clusters: FoundCluster[],
  nulls: Largest[],
  alpha: number,
  atlas?: Atlas,
): BrainMap[] {
  const { t, ranked, search } = observed;
  const { name } = observed.contrast;
  const [peaks, sizes, masses] = (["peak", "size", "mass"] as const).map((statistic) => nullOf(nulls, statistic));
  return volumesOf(search.parts, t).map((volume, part) => ({
    name: partName(`${name}_t`, part),
    model: name,
    kind: "t",
    volume,
    threshold: search.threshold,
    clusters: clusters
      .filter((cluster) => cluster.part === part)
      .flatMap(({ members, peak, peakVoxel, mass }, rank) => {
        const p = {
          p_peak: computePermutationPValue(Math.abs(ranked[peak]), peaks),
          p_size: computePermutationPValue(members.length, sizes),
          p_mass: computePermutationPValue(mass, masses),
        };
        if (rank >= MOST_CLUSTERS && Math.min(...Object.values(p)) > alpha) return [];
        return { ...clusterRow(volume.grid, members.length, peakVoxel, t[peak], atlas), ...(nulls.length > 0 && p) };
      }),
  }));
}

/** The t maps again, with zero outside the clusters that are larger than `size`. */
export function significantVolumes(
  { t, contrast, search }: Observed,
  clusters: FoundCluster[],
  size: number,
): NamedVolume[] {
  const kept = new Float32Array(t.length);
  for (const { members } of clusters) if (members.length > size) for (const column of members) kept[column] = t[column];
  const model = contrast.name;
  return volumesOf(search.parts, kept).map((volume, part) => ({
    name: partName(`${model}_significant`, part),
    model,
    volume,
  }));
}

/** The columns of a table that vary, and have enough observations. */
export function featureTests(
  observed: Observed,
  layout: TableLayout,
  nulls: NullDistribution,
  alpha: number,
): FeatureTest[] {
  const { t, ranked, degreesOfFreedom, contrast } = observed;
  const { columns, uncorrected, fdr } = computeColumnPValues(observed, nulls, alpha);
  const peaks = nullOf(nulls.maxima, "peak");
  return Array.from(columns, (column, i) => ({
    contrast: contrast.name,
    feature: featureName(layout.features[column]),
    t: t[column],
    degrees_of_freedom: degreesOfFreedom[column],
    p_uncorrected: uncorrected[i],
    p_fdr: fdr[i],
    p_familywise: peaks.length ? computePermutationPValue(Math.abs(ranked[column]), peaks) : null,
  }));
}
