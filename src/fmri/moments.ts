import { subtractProduct } from "../numeric/dense.wasm.ts";
import { type Matrix, submatrix, zeros } from "../numeric/matrix.ts";
import { type Padded, pad, paddedZeros } from "../numeric/padded.ts";
import { copyIn, float64sAt, heap, withScratch } from "../numeric/scratch.ts";
import { indices, where } from "../numeric/vector.ts";
import { centreBatch } from "./moments.wasm.ts";

/**
 * All that a linear model with AR(1) noise needs to know of some voxels, so that its run is not held in memory.
 * The sums are of y, a voxel's series less its first value: a large baseline then costs no precision.
 */
export interface Moments {
  /** Pᵀy, probes × voxels, for the scans × probes matrix P. */
  products: Matrix;
  /** The first value of the series itself. */
  baseline: Float64Array;
  last: Float64Array;
  sum: Float64Array;
  squares: Float64Array;
  /** Σ yₜ yₜ₋₁. */
  lagged: Float64Array;
}

export interface MomentAccumulator {
  /** The next scan's value in each voxel. */
  add(values: Float32Array | Float64Array): void;
  /** Consecutive groups of voxels, complete once the last scan has been added. */
  tiles: Moments[];
}

/** So many voxels by so many scans stay in the cache, whose lines a power of two would make them compete for. */
const TILE_VOXELS = 124;
export const BATCH_SCANS = 32;

interface Tile {
  moments: Moments;
  /** The moments' five vectors, and the scans that wait to be added, in rows of TILE_VOXELS. */
  state: Float64Array;
  batch: Float64Array;
}

function emptyTile(probes: number, voxels: number): Tile {
  const state = new Float64Array(5 * TILE_VOXELS);
  const [baseline, last, sum, squares, lagged] = Array.from({ length: 5 }, (_, row) =>
    state.subarray(row * TILE_VOXELS, row * TILE_VOXELS + voxels),
  );
  const moments = { products: zeros(probes, voxels), baseline, last, sum, squares, lagged };
  return { moments, state, batch: new Float64Array(BATCH_SCANS * TILE_VOXELS) };
}

/** `weights` are the batch's rows of the `active` probes. */
function addBatch({ moments, state, batch }: Tile, scans: number, weights: Padded, active: Int32Array): void {
  const stride = 8 * TILE_VOXELS;
  const [batchAt, stateAt, out] = [copyIn(batch), copyIn(state), paddedZeros(active.length, TILE_VOXELS)];
  centreBatch(batchAt, scans, stride, stateAt);
  state.set(float64sAt(stateAt, state.length));
  subtractProduct(
    out.address,
    out.stride,
    weights.address,
    weights.stride,
    batchAt,
    stride,
    out.rows,
    TILE_VOXELS,
    scans,
    0,
  );
  const { columns, data } = moments.products;
  const { f64 } = heap;
  for (let k = 0; k < active.length; k++) {
    const from = (out.address + k * out.stride) >>> 3;
    for (let v = 0, to = active[k] * columns; v < columns; v++) data[to + v] -= f64[from + v];
  }
}

export function accumulateMoments(probes: Matrix, voxels: number): MomentAccumulator {
  const tiles = Array.from({ length: Math.ceil(voxels / TILE_VOXELS) }, (_, tile) =>
    emptyTile(probes.columns, Math.min(TILE_VOXELS, voxels - tile * TILE_VOXELS)),
  );
  let scan = 0;

  function add(values: Float32Array | Float64Array): void {
    const row = scan % BATCH_SCANS;
    for (let tile = 0; tile < tiles.length; tile++) {
      const own = values.subarray(tile * TILE_VOXELS, (tile + 1) * TILE_VOXELS);
      if (scan === 0) tiles[tile].moments.baseline.set(own);
      tiles[tile].batch.set(own, row * TILE_VOXELS);
    }
    if (++scan < probes.rows && row + 1 < BATCH_SCANS) return;
    const scans = indices(row + 1).map((i) => scan - row - 1 + i);
    // A trial's regressor is zero for most of the run.
    const active = where(probes.columns, (k) => scans.some((t) => probes.data[t * probes.columns + k] !== 0));
    withScratch(() => {
      const weights = pad(submatrix(probes, scans, active));
      for (const tile of tiles) withScratch(() => addBatch(tile, scans.length, weights, active));
    });
  }

  return { add, tiles: tiles.map(({ moments }) => moments) };
}

/** A view of the moments of some consecutive probes. */
export function someProbes(moments: Moments, first: number, rows: number): Moments {
  const { columns, data } = moments.products;
  return { ...moments, products: { rows, columns, data: data.subarray(first * columns, (first + rows) * columns) } };
}

/** Matrices of one height, side by side. */
export function joinProbes(parts: readonly Matrix[]): Matrix {
  const joined = zeros(
    parts[0].rows,
    parts.reduce((total, { columns }) => total + columns, 0),
  );
  for (let row = 0, at = 0; row < joined.rows; row++) {
    for (const { columns, data } of parts) {
      joined.data.set(data.subarray(row * columns, (row + 1) * columns), at);
      at += columns;
    }
  }
  return joined;
}
