import type { Features } from "../../numeric/features.ts";
import { addGram } from "../../numeric/gram.ts";
import { lazy } from "../../numeric/lazy.ts";
import { type Matrix, zeros } from "../../numeric/matrix.ts";
import { wholeTiles } from "../../numeric/padded.ts";
import { addScaled } from "../../numeric/panel.wasm.ts";
import { originOf } from "../../numeric/row-panels.ts";
import { copyIn, float32sAt, heap, type Lease, reserve, resident, withScratch } from "../../numeric/scratch.ts";
import { indices } from "../../numeric/vector.ts";
import { locate, measureColumns, scatterRows } from "./columns.wasm.ts";

const PANEL_COLUMNS = 2048;

/**
 * A copy of some features in scratch memory, column by column, where scattered columns are many times quicker to
 * reach than in rows. It is a resident block, so ask for it again before each use.
 */
export interface ColumnStore {
  /** Bytes in a column. */
  height: number;
  /** Writes the addresses of `count` listed columns, then up to `padded` that of a column of zeros, and fetches them. */
  locate(addresses: number, list: number, count: number, padded: number): void;
  /** Adds the Gram matrix of some columns. */
  addGram(gram: Matrix, columns: Int32Array): void;
  /** About the same origin as `addGram`, so that the one can be subtracted from the other. */
  wholeGram(): Matrix;
  /** Each column's length about its mean, or slightly more. */
  lengths(): Float32Array;
}

function transposeInto(address: number, height: number, features: Features): void {
  const origin = originOf(features);
  const stride = 4 * PANEL_COLUMNS;
  withScratch(() => {
    const [incoming, reference] = [reserve(4 * stride), copyIn(origin)];
    for (let first = 0; first < features.columns; first += PANEL_COLUMNS) {
      const width = Math.min(PANEL_COLUMNS, features.columns - first);
      for (let row = 0; row < height / 4; row++) {
        const values = incoming + (row % 4) * stride;
        features.read(Math.min(row, features.rows - 1), first, float32sAt(values, width));
        addScaled(values, reference + 4 * first, -1, width);
        if (row % 4 === 3) scatterRows(address + first * height + 4 * (row - 3), height, incoming, stride, width);
      }
    }
  });
}

function createStore(features: Features): ColumnStore {
  const { rows, columns: width } = features;
  const height = 4 * wholeTiles(rows);
  // A last column of zeros pads the panels.
  const address = reserve(height * (width + 1));
  const padding = address + height * width;
  heap.u8.fill(0, padding, padding + height);
  transposeInto(address, height, features);
  function locateAt(addresses: number, list: number, count: number, padded: number): void {
    locate(addresses, address, height, list, count);
    heap.i32.fill(padding, addresses / 4 + count, addresses / 4 + padded);
  }
  const add: ColumnStore["addGram"] = (gram, columns) =>
    addGram(gram, {
      columns: columns.length,
      panel({ packColumns }, first, count, padded) {
        const addresses = reserve(4 * padded);
        locateAt(addresses, copyIn(columns.subarray(first, first + count)), count, padded);
        return (packed, units, row) => packColumns(packed, units, addresses, 4 * row, padded);
      },
    });
  function wholeGram(): Matrix {
    const gram = zeros(rows, rows);
    add(gram, indices(width));
    return gram;
  }
  const lengths = (): Float32Array =>
    withScratch(() => {
      const out = reserve(4 * width);
      measureColumns(out, address, height, rows, width);
      return float32sAt(out, width).slice();
    });
  return { height, locate: locateAt, addGram: add, wholeGram: lazy(wholeGram), lengths: lazy(lengths) };
}

export const columnStoreOf = (features: Features, lease?: Lease): ColumnStore =>
  resident(features, () => createStore(features), lease);
