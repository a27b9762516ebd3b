import { type Connectivity, clustersOfColumns } from "../../image/clusters.ts";
import type { Mask } from "../../image/types.ts";
import { type Features, selectColumns } from "../../numeric/features.ts";
import { addMultiple, pick, where } from "../../numeric/vector.ts";
import { isAtLeastAsExtreme } from "../../stats/permutation.ts";
import { listCompleteCases, type MissingPattern } from "./complete-cases.ts";
import type { Design, NoiseModel } from "./design.ts";
import type { LinearModel } from "./linear-model.ts";
import { sampleEvenly } from "./noise-model.ts";
import { BIN_COUNT, getBinIndex } from "./pooled-null.ts";
import { applyDraws, createResampler, type Draw } from "./resampling.ts";
import { screen } from "./screen.ts";

/** Permutations share one pass over the features in batches of this many. */
const BATCH_SIZE = 128;
/** Below the cluster-forming threshold, where values are many, an image's pooled null comes from this many voxels. */
const SAMPLED_VOXEL_COUNT = 512;

/** All that a thread needs to search permuted maps, as plain data. */
export interface Search {
  design: Design;
  noise: NoiseModel;
  /** Of all samples. */
  model: LinearModel;
  /** Those of `tMap`. */
  scales: Float32Array;
  /** For a table: its missing values, and the observed t that each column's permutations are compared with. */
  table?: { patterns: MissingPattern[]; observed: Float64Array };
  /** The |t| that forms clusters; Infinity for a table, which has no parts. */
  threshold: number;
  /** The pooled null distribution is complete from this |t| on. */
  minPooledT: number;
  parts: Mask[];
  connectivity: Connectivity;
  seed: number;
}

/** The largest |t|, cluster size and cluster mass of one map, over both directions. */
export interface Largest {
  peak: number;
  size: number;
  mass: number;
}

/** How far the values of a cluster's columns rise above the threshold, in sum (Bullmore et al. 1999). */
export const massOf = (t: ArrayLike<number>, members: number[], threshold: number): number =>
  members.reduce((mass, member) => mass + Math.abs(t[member]) - threshold, 0);

export interface NullDistribution {
  /** One for each permutation. */
  maxima: Largest[];
  /** Of |t| in all tested columns, by `getBinIndex`. */
  histogram: Float64Array;
  /** For each column of a table, the number of permutations whose |t| reaches the observed one. */
  exceedanceCounts: Float64Array;
}

/** A batch is identified by the number of its last permutation, so a checkpoint of a partial one is never taken as full. */
export function listBatches(permutationCount: number): number[] {
  return Array.from({ length: Math.ceil(permutationCount / BATCH_SIZE) }, (_, index) =>
    Math.min(permutationCount, (index + 1) * BATCH_SIZE),
  );
}

export function createNullDistribution({ table }: Search): NullDistribution {
  return {
    maxima: [],
    histogram: new Float64Array(BIN_COUNT),
    exceedanceCounts: new Float64Array(table?.observed.length ?? 0),
  };
}

export function appendBatch(total: NullDistribution, batch: NullDistribution): void {
  total.maxima.push(...batch.maxima);
  addMultiple(total.histogram, 1, batch.histogram);
  addMultiple(total.exceedanceCounts, 1, batch.exceedanceCounts);
}

function searchImage(
  features: Features,
  search: Search,
  sampled: Int32Array,
  weight: number,
  draws: Draw[],
): NullDistribution {
  const { model, scales, threshold, parts, connectivity } = search;
  const result = createNullDistribution(search);
  const request = { model, regressors: applyDraws(model, draws), isResampled: true };
  const maps = draws.map(() => ({ columns: [] as number[], values: [] as number[] }));
  const peaks = screen(features, {
    ...request,
    scales,
    threshold,
    onHit(regressor, column, t) {
      maps[regressor].columns.push(column);
      maps[regressor].values.push(t);
      result.histogram[getBinIndex(t)]++;
    },
  });
  screen(selectColumns(features, sampled), {
    ...request,
    scales: Float32Array.from(pick(scales, sampled)),
    threshold: search.minPooledT,
    onHit(_regressor, _column, t) {
      if (Math.abs(t) < threshold) result.histogram[getBinIndex(t)] += weight;
    },
  });
  result.maxima = maps.map(({ columns, values }, k) => {
    let [size, mass] = [0, 0];
    for (const { members } of clustersOfColumns(parts, columns, values, connectivity)) {
      size = Math.max(size, members.length);
      mass = Math.max(mass, massOf(values, members, threshold));
    }
    return { peak: peaks[k], size, mass };
  });
  return result;
}

function searchTable(
  features: Features,
  search: Search,
  { patterns, observed }: NonNullable<Search["table"]>,
  draws: Draw[],
): NullDistribution {
  const result = createNullDistribution(search);
  result.maxima = draws.map(() => ({ peak: 0, size: 0, mass: 0 }));
  for (const { columns, features: subset, model } of listCompleteCases(
    features,
    search.design,
    search.noise,
    patterns,
  )) {
    const scales = Float32Array.from(pick(search.scales, columns));
    const peaks = screen(subset, {
      model,
      scales,
      regressors: applyDraws(model, draws),
      isResampled: true,
      threshold: 0,
      onHit(_regressor, index, t) {
        if (!scales[index]) return;
        result.histogram[getBinIndex(t)]++;
        if (isAtLeastAsExtreme(Math.abs(t), Math.abs(observed[columns[index]])))
          result.exceedanceCounts[columns[index]]++;
      },
    });
    for (const [k, largest] of result.maxima.entries()) largest.peak = Math.max(largest.peak, peaks[k]);
  }
  return result;
}

export function createBatchSearch(features: Features, search: Search): (batch: number) => NullDistribution {
  const { design, model, scales, table, seed } = search;
  const resampler = createResampler(design, model, seed);
  const tested = where(scales.length, (column) => scales[column] > 0);
  const sampled = sampleEvenly(tested, SAMPLED_VOXEL_COUNT);
  return (last) => {
    const count = ((last - 1) % BATCH_SIZE) + 1;
    const draws = Array.from({ length: count }, (_, k) => resampler.draw(last - count + k + 1));
    return table
      ? searchTable(features, search, table, draws)
      : searchImage(features, search, sampled, tested.length / sampled.length, draws);
  };
}
