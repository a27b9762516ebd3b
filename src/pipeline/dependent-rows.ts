/** Training rows that are not independent: several per person, family or sample. Nothing here reads a label. */
import type { TrainingRows, View } from "../models/view.ts";
import { centreGram } from "../numeric/centre.ts";
import { lazy } from "../numeric/lazy.ts";
import { type Matrix, transpose, zeros } from "../numeric/matrix.ts";
import { crossProduct } from "../numeric/product.ts";
import { groupIndices, indices, pick, sum } from "../numeric/vector.ts";
import { computeSubjectWeights } from "../stats/subject-weights.ts";
import type { LinearView } from "./view.ts";

/** The subject code and the cluster code (a subject, or a family) at each index. */
export interface Grouping {
  subject: Float64Array;
  cluster: Float64Array;
}

export interface RowDependence {
  /** Indexed by feature row. */
  rows: Grouping;
  /** Indexed by sample. */
  samples: Grouping;
  /** The fraction of clusters that have more than one training row. */
  repeatedFraction: number;
}

/** `trainingRows` lists the feature rows of each sample. Undefined if no cluster has more than one. */
export function findRowDependence(
  samples: Grouping,
  trainingRows: number[][],
  rowCount: number,
): RowDependence | undefined {
  const rows: Grouping = { subject: new Float64Array(rowCount), cluster: new Float64Array(rowCount) };
  const clusterSizes = new Map<number, number>();
  for (const [sample, sampleRows] of trainingRows.entries()) {
    const cluster = samples.cluster[sample];
    for (const row of sampleRows) {
      rows.subject[row] = samples.subject[sample];
      rows.cluster[row] = cluster;
      clusterSizes.set(cluster, (clusterSizes.get(cluster) ?? 0) + 1);
    }
  }
  const repeatedCount = [...clusterSizes.values()].filter((size) => size > 1).length;
  return repeatedCount ? { rows, samples, repeatedFraction: repeatedCount / clusterSizes.size } : undefined;
}

/** The dependence within one training set. */
export interface RowGroups {
  /** See `computeSubjectWeights`. */
  rowWeights?: Float64Array;
  totalWeight: number;
  /** For each cluster: its positions among the training rows, and their weights normalised to a sum of 1. */
  clusters: { positions: number[]; weights: Float64Array }[];
}

/** Shared by all clusters of one row, which are most of a large study. */
const UNIT_WEIGHT = Float64Array.of(1);

export function getRowGroups(view: LinearView, { rows }: RowDependence): RowGroups {
  return view.remember("row groups", () => {
    const rowWeights = computeSubjectWeights(pick(rows.subject, view.rows));
    const allWeights = rowWeights ?? new Float64Array(view.size).fill(1);
    const clusters = [...groupIndices(view.size, (i) => rows.cluster[view.rows[i]]).values()].map((positions) => {
      if (positions.length === 1) return { positions, weights: UNIT_WEIGHT };
      const weights = pick(allWeights, positions);
      const total = sum(weights);
      return { positions, weights: weights.map((weight) => weight / total) };
    });
    return { rowWeights, totalWeight: sum(allWeights), clusters };
  });
}

function averageRows({ columns, data }: Matrix, { clusters }: RowGroups): Matrix {
  const means = zeros(clusters.length, columns);
  for (let k = 0; k < clusters.length; k++) {
    const { positions, weights } = clusters[k];
    for (let i = 0; i < positions.length; i++)
      for (let j = 0; j < columns; j++) means.data[k * columns + j] += weights[i] * data[positions[i] * columns + j];
  }
  return means;
}

/** One row per cluster: the mean of its rows in the kernel's feature space, centred. These rows are independent. */
export function getClusterMeans(view: View, groups: RowGroups): TrainingRows {
  return view.remember("cluster means", (): TrainingRows => {
    const size = groups.clusters.length;
    const features = lazy(() => {
      const means = averageRows(view.features(), groups);
      const [{ data, columns }, centre] = [means, new Float64Array(view.width)];
      for (let i = 0; i < data.length; i++) centre[i % columns] += (1 / size) * data[i];
      for (let i = 0; i < data.length; i++) data[i] -= centre[i % columns];
      return means;
    });
    const gram = (): Matrix =>
      view.width < view.size
        ? crossProduct(transpose(features()))
        : centreGram(averageRows(transpose(averageRows(view.gram(), groups)), groups), indices(size)).gram;
    return { size, width: view.width, meanSquare: view.meanSquare, features, gram, remember: createMemo() };
  });
}

function createMemo(): View["remember"] {
  const values = new Map<string, unknown>();
  return <Value>(key: string, compute: () => Value): Value => values.getOrInsertComputed(key, () => compute()) as Value;
}
