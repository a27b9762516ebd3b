/**
 * Finds rows of different people that are much closer than chance allows. Where rows fill D dimensions, the nearest
 * neighbour is within a fraction t of the k-th one's distance with probability about k·t^D (Levina & Bickel 2004).
 */
import { featuresInMemory } from "../../numeric/features.ts";
import { gramOf } from "../../numeric/gram.ts";
import { indices, sum } from "../../numeric/vector.ts";
import { quantile } from "../../stats/descriptive.ts";
import type { SampledColumn } from "./feature-sample.ts";

const MIN_COLUMN_COUNT = 4;
/**
 * The reference is the neighbour of this rank k, so that up to k copies of a row are found, and the 2k-th gives the
 * dimension. Identical twins and rescans after years lie beyond the first ratio, and a small site beyond the second.
 */
const REFERENCES = [
  { rank: 4, maxRatio: 0.33 },
  { rank: 12, maxRatio: 0.15 },
];
const NEIGHBOUR_COUNT = 2 * REFERENCES[REFERENCES.length - 1].rank;
const MAX_FALSE_ALARM_PROBABILITY = 1e-5;
/** In interquartile ranges, so that one wild cell cannot hide a copy or dominate the distances. */
const MAX_DEVIATION = 4;
/** Larger studies are sorted along a projection and compared in overlapping windows, which keeps the time linear. */
const WINDOW_SIZE = 256;

interface Neighbour {
  row: number;
  squaredDistance: number;
}

/** The rows in robust standard scores. A row that is mostly missing or at shared values identifies nobody, and is left out. */
function standardiseRows(columns: SampledColumn[]): Map<number, Float32Array> {
  const rows = new Map<number, Float32Array>();
  for (let row = 0; row < columns[0].values.length; row++) {
    const scores = new Float32Array(columns.length);
    let informativeCount = 0;
    for (let k = 0; k < columns.length; k++) {
      const { values, median, spread, mode } = columns[k];
      const score = (values[row] - median) / spread;
      scores[k] = Math.max(-MAX_DEVIATION, Math.min(MAX_DEVIATION, score)) || 0;
      if (Math.abs(score) < MAX_DEVIATION && values[row] !== mode) informativeCount++;
    }
    if (2 * informativeCount > columns.length) rows.set(row, scores);
  }
  return rows;
}

/** For each of `rows`, its nearest among them from other clusters, the nearest first. */
function listNeighbours(rows: [number, Float32Array][], clusters: Float64Array): Neighbour[][] {
  const count = rows.length;
  const scores = rows.map(([, values]) => values);
  const { data } = gramOf(featuresInMemory(scores, scores[0].length));
  const rowClusters = Float64Array.from(rows, ([row]) => clusters[row]);
  const norms = Float64Array.from(rows, (_, i) => data[i * count + i]);
  return rows.map((_, i) => {
    const nearest: Neighbour[] = [];
    let limit = Infinity;
    for (let j = 0; j < count; j++) {
      const squaredDistance = norms[i] + norms[j] - 2 * data[i * count + j];
      if (squaredDistance >= limit || rowClusters[i] === rowClusters[j]) continue;
      let rank = Math.min(nearest.length, NEIGHBOUR_COUNT - 1);
      for (; rank > 0 && nearest[rank - 1].squaredDistance > squaredDistance; rank--) nearest[rank] = nearest[rank - 1];
      nearest[rank] = { row: rows[j][0], squaredDistance: Math.max(0, squaredDistance) };
      if (nearest.length === NEIGHBOUR_COUNT) limit = nearest[nearest.length - 1].squaredDistance;
    }
    return nearest;
  });
}

/** The fraction of the reference neighbour's distance within which no stranger is expected. 0 with too few neighbours. */
function computeMaxRatio(
  neighbours: Neighbour[][],
  { rank, maxRatio }: (typeof REFERENCES)[0],
  columnCount: number,
  rowCount: number,
): number {
  const logRatios = neighbours
    .filter((nearest) => nearest.length >= 2 * rank && nearest[rank - 1].squaredDistance > 0)
    .map((nearest) => Math.log(nearest[2 * rank - 1].squaredDistance / nearest[rank - 1].squaredDistance) / 2);
  if (!logRatios.length) return 0;
  // Halved, because the estimate is noisy and the dimension is lower in some parts of the data.
  const dimension = Math.min(columnCount, Math.LN2 / quantile(Float64Array.from(logRatios).sort(), 0.5)) / 2;
  return Math.min(maxRatio, (MAX_FALSE_ALARM_PROBABILITY / (rank * rowCount)) ** (1 / dimension));
}

/** Pairs of rows, the lower first. `clusters` holds each row's person or family; rows of one cluster are never a pair. */
export function findNearDuplicates(columns: SampledColumn[], clusters: Float64Array): [number, number][] {
  if (columns.length < MIN_COLUMN_COUNT) return [];
  const unsorted = [...standardiseRows(columns)];
  const projections = Float64Array.from(unsorted, ([, scores]) => sum(scores));
  const rows = Array.from(
    indices(unsorted.length).sort((a, b) => projections[a] - projections[b]),
    (index) => unsorted[index],
  );
  // Rounding makes rows equal that differ by this much.
  const roundingError = sum(columns.map(({ resolution, spread }) => (resolution / spread) ** 2)) / 6;
  const pairs = new Map<string, [number, number]>();
  const step = WINDOW_SIZE * 0.75;
  for (let first = 0; first < rows.length && (first === 0 || first + WINDOW_SIZE - step < rows.length); first += step) {
    const window = rows.slice(Math.max(0, Math.min(first, rows.length - WINDOW_SIZE)), first + WINDOW_SIZE);
    const neighbours = listNeighbours(window, clusters);
    for (const reference of REFERENCES) {
      const ratio = computeMaxRatio(neighbours, reference, columns.length, rows.length);
      for (const [i, nearest] of neighbours.entries()) {
        const limit = ratio ** 2 * (nearest[reference.rank - 1]?.squaredDistance ?? 0) - roundingError;
        for (const { row } of nearest.filter(({ squaredDistance }) => squaredDistance < limit)) {
          const pair: [number, number] = [Math.min(row, window[i][0]), Math.max(row, window[i][0])];
          pairs.set(pair.join(), pair);
        }
      }
    }
  }
  return [...pairs.values()].sort((a, b) => a[0] - b[0] || a[1] - b[1]);
}
