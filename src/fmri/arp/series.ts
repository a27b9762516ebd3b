// Operations on the time series of a run that is held in memory, one tile of voxels at a time.
import { subtractProduct } from "../../numeric/dense.wasm.ts";
import type { Matrix } from "../../numeric/matrix.ts";
import { type Padded, pad, paddedZeros, unpad } from "../../numeric/padded.ts";
import { PANEL_ROWS } from "../../numeric/product.ts";
import { copyIn, heap, withScratch } from "../../numeric/scratch.ts";
import { pick } from "../../numeric/vector.ts";
import { filterColumns, sumLagProducts } from "./series.wasm.ts";

/** The masked volume of each scan. */
export type RunSeries = readonly Float32Array[];

const TILE_VOXELS = 124;

/** Scans × `voxels` in scratch memory. The first scan is subtracted, so that a large mean costs no precision. */
export function loadTile(series: RunSeries, voxels: Int32Array): Padded {
  const tile = paddedZeros(series.length, voxels.length);
  const { f64 } = heap;
  const first = pick(series[0], voxels);
  const count = voxels.length;
  for (let scan = 1; scan < series.length; scan++) {
    const volume = series[scan];
    const start = (tile.address + scan * tile.stride) >>> 3;
    for (let i = 0; i < count; i++) f64[start + i] = volume[voxels[i]] - first[i];
  }
  return tile;
}

/** Calls `visit` with consecutive groups of `voxels` and their series, whose scratch memory lasts for that call. */
export function forEachTile(
  series: RunSeries,
  voxels: Int32Array,
  visit: (tile: Padded, tileVoxels: Int32Array) => void,
): void {
  for (let start = 0; start < voxels.length; start += TILE_VOXELS) {
    const tileVoxels = voxels.subarray(start, start + TILE_VOXELS);
    withScratch(() => visit(loadTile(series, tileVoxels), tileVoxels));
  }
}

/** Whitens the first `scanCount` rows of `tile` in place. */
export function whitenTile(tile: Padded, scanCount: number, filter: Matrix): void {
  filterColumns(tile.address, tile.stride, scanCount, tile.columns, copyIn(filter.data), filter.rows - 1);
}

export function whitenColumns(matrix: Matrix, filter: Matrix): Matrix {
  return withScratch(() => {
    const padded = pad(matrix);
    whitenTile(padded, matrix.rows, filter);
    return unpad(padded, matrix.rows, matrix.columns);
  });
}

/** target −= Aᵀ B. */
export function subtractCrossProduct(target: Padded, a: Padded, b: Padded): void {
  for (let row = 0; row < a.rows; row += PANEL_ROWS) {
    const [left, right] = [a.address + row * a.stride, b.address + row * b.stride];
    const depth = Math.min(PANEL_ROWS, a.rows - row);
    subtractProduct(target.address, target.stride, left, a.stride, right, b.stride, a.columns, b.columns, depth, 0);
  }
}

/** Σₜ yₜ yₜ₋ₖ: lags 0 to `maxLag` × the tile's columns. */
export function computeLagProducts(tile: Padded, maxLag: number): Matrix {
  const products = paddedZeros(maxLag + 1, tile.columns);
  sumLagProducts(products.address, tile.address, tile.stride, tile.rows, tile.columns, maxLag);
  return unpad(products, maxLag + 1, tile.columns);
}
