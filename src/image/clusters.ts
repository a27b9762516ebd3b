import { indices } from "../numeric/vector.ts";
import type { Grid, Mask } from "./types.ts";

/** Voxels are neighbours if they share a face (6), also an edge (18), or also a corner (26). */
export type Connectivity = 6 | 18 | 26;

/** Connected voxels of one sign. */
export interface Cluster {
  /** Positions in the list of voxels, ascending. */
  members: number[];
  /** The member of largest absolute value. */
  peak: number;
}

/** The rows of voxels that come earlier in the flat order and may touch a voxel, as [dy, dz, reach along x]. */
const EARLIER_ROWS: Record<Connectivity, number[][]> = {
  6: [
    [-1, 0, 0],
    [0, -1, 0],
  ],
  18: [
    [-1, 0, 1],
    [0, -1, 1],
    [-1, -1, 0],
    [1, -1, 0],
  ],
  26: [
    [-1, 0, 1],
    [0, -1, 1],
    [-1, -1, 1],
    [1, -1, 1],
  ],
};

function rootOf(parents: Int32Array, start: number): number {
  let node = start;
  while (parents[node] !== node) {
    parents[node] = parents[parents[node]];
    node = parents[node];
  }
  return node;
}

/** Unbroken stretches of voxels along x, in a grid with a spare voxel after each row and a spare row after each plane. */
interface Runs {
  count: number;
  /** Where each begins in the list of voxels, and then the end of that list. */
  positions: Int32Array;
  /** The index of its first voxel in the wider grid, where no step to a neighbour can wrap around an edge. */
  starts: Int32Array;
  positive: Uint8Array;
}

function runsOf([nx, ny]: Grid["shape"], voxels: Int32Array, values: Float32Array | Float64Array): Runs {
  const positions = new Int32Array(voxels.length + 1);
  const starts = new Int32Array(voxels.length);
  const positive = new Uint8Array(voxels.length);
  let count = 0;
  for (let i = 0, rowEnd = 0, shift = 0; i < voxels.length; i++) {
    const sign = values[i] > 0 ? 1 : 0;
    if (voxels[i] >= rowEnd) {
      const row = (voxels[i] / nx) | 0;
      rowEnd = (row + 1) * nx;
      shift = row + ((row / ny) | 0) * (nx + 1);
    } else if (voxels[i] === voxels[i - 1] + 1 && sign === positive[count - 1]) continue;
    positions[count] = i;
    starts[count] = voxels[i] + shift;
    positive[count++] = sign;
  }
  positions[count] = voxels.length;
  return { count, positions, starts, positive };
}

/** Joins each run to those of its sign that it would meet, within `reach`, if it were moved by `offset`. */
function joinRuns(
  { count, positions, starts, positive }: Runs,
  parents: Int32Array,
  offset: number,
  reach: number,
): void {
  for (let run = 0, cursor = 0; run < count; run++) {
    const from = starts[run] + offset - reach;
    const to = from + positions[run + 1] - positions[run] + 2 * reach;
    while (starts[cursor] + positions[cursor + 1] - positions[cursor] <= from) cursor++;
    for (let other = cursor; other < run && starts[other] < to; other++) {
      if (positive[other] !== positive[run]) continue;
      const mine = rootOf(parents, run);
      const theirs = rootOf(parents, other);
      parents[Math.max(mine, theirs)] = Math.min(mine, theirs);
    }
  }
}

function gatherClusters(
  { positions }: Runs,
  parents: Int32Array,
  values: ArrayLike<number>,
  fewest: number,
): Cluster[] {
  const sizes = new Int32Array(parents.length);
  // A parent always comes before its child, so one pass points every run at its root.
  for (let run = 0; run < parents.length; run++) {
    parents[run] = parents[parents[run]];
    sizes[parents[run]] += positions[run + 1] - positions[run];
  }
  const places = new Int32Array(parents.length);
  const clusters: Cluster[] = [];
  for (let run = 0; run < parents.length; run++) {
    const root = parents[run];
    if (sizes[root] < fewest) continue;
    if (root === run) places[root] = clusters.push({ members: [], peak: positions[run] }) - 1;
    const cluster = clusters[places[root]];
    for (let i = positions[run]; i < positions[run + 1]; i++) {
      cluster.members.push(i);
      if (Math.abs(values[i]) > Math.abs(values[cluster.peak])) cluster.peak = i;
    }
  }
  return clusters;
}

/**
 * The clusters of at least `fewest` voxels among some ascending flat indices, each sign of `values` apart, in order of
 * first appearance. This is union–find over runs, so the cost follows the length of the list and not the size of the grid.
 */
export function findClusters(
  shape: Grid["shape"],
  voxels: Int32Array,
  values: Float32Array | Float64Array,
  connectivity: Connectivity,
  fewest = 1,
): Cluster[] {
  const runs = runsOf(shape, voxels, values);
  const parents = indices(runs.count);
  for (const [dy, dz, reach] of EARLIER_ROWS[connectivity])
    joinRuns(runs, parents, (shape[0] + 1) * (dy + (shape[1] + 1) * dz), reach);
  return gatherClusters(runs, parents, values, fewest);
}

/** A cluster in one of a source's joined images. */
export interface PartCluster extends Cluster {
  part: number;
  /** The flat index of its peak in that part's grid. */
  peakVoxel: number;
}

/** The same among some ascending columns of a source. Clusters never cross from one joined image to the next. */
export function clustersOfColumns(
  parts: Mask[],
  columns: ArrayLike<number>,
  values: number[] | Float64Array,
  connectivity: Connectivity,
): PartCluster[] {
  let [firstColumn, end] = [0, 0];
  return parts.flatMap(({ grid, voxels }, part) => {
    const start = end;
    const own: number[] = [];
    while (end < columns.length && columns[end] < firstColumn + voxels.length)
      own.push(voxels[columns[end++] - firstColumn]);
    firstColumn += voxels.length;
    return findClusters(grid.shape, new Int32Array(own), new Float64Array(values.slice(start, end)), connectivity).map(
      ({ members, peak }) => ({
        members: start === 0 ? members : members.map((member) => start + member),
        peak: start + peak,
        part,
        peakVoxel: own[peak],
      }),
    );
  });
}
