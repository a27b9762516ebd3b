import { type Features, wholeRow } from "../../numeric/features.ts";
import { type Matrix, zeros } from "../../numeric/matrix.ts";
import { wholeTiles } from "../../numeric/padded.ts";
import { copyIn, float32sAt, float64sAt, heap, reserve, withScratch } from "../../numeric/scratch.ts";
import { addMoments, addMultiples, widenCentred } from "./columnwise.wasm.ts";

/** Calls `visit` with each of the rows in turn, in one buffer unless they are in memory. */
function forEachRow(features: Features, rows: Int32Array, visit: (values: Float32Array) => void): void {
  const buffer = new Float32Array(features.row ? 0 : features.columns);
  for (const row of rows) {
    if (!features.row) features.read(row, 0, buffer);
    visit(features.row?.(row) ?? buffer);
  }
}

/** Each column's mean over the rows in which it is not missing; 0 if there are none. */
export function knownMeans(features: Features, rows: Int32Array): Float64Array {
  const [sums, missing] = [new Float64Array(features.columns), new Int32Array(features.columns)];
  forEachRow(features, rows, (values) => {
    for (let j = 0; j < values.length; j++) {
      if (Number.isNaN(values[j])) missing[j]++;
      else sums[j] += values[j];
    }
  });
  return sums.map((sum, j) => sum / (rows.length - missing[j] || 1));
}

/** Two sums of this many columns stay in the cache. */
const PANEL_COLUMNS = 4000;

type AddRow = (sums: number, others: number, row: number, shift: number, width: number, position: number) => void;

/** Two float64 sums for each column. Measured from the first of the rows, they lose nothing to a large mean. */
function pairedSums(features: Features, rows: Int32Array, add: AddRow): [Float64Array, Float64Array] {
  const { columns } = features;
  const totals: [Float64Array, Float64Array] = [new Float64Array(columns), new Float64Array(columns)];
  withScratch(() => {
    const room = wholeTiles(Math.min(columns, PANEL_COLUMNS));
    const [sums, others, row, shift] = [reserve(8 * room), reserve(8 * room), reserve(4 * room), reserve(4 * room)];
    for (let first = 0; first < columns; first += PANEL_COLUMNS) {
      const width = Math.min(PANEL_COLUMNS, columns - first);
      heap.u8.fill(0, sums, shift + 4 * room);
      features.read(rows[0], first, float32sAt(shift, width));
      const values = float32sAt(row, width);
      for (let i = 1; i < rows.length; i++) {
        features.read(rows[i], first, values);
        add(sums, others, row, shift, width, i);
      }
      totals[0].set(float64sAt(sums, width), first);
      totals[1].set(float64sAt(others, width), first);
    }
  });
  return totals;
}

/** Each column's mean, and its standard deviation dividing by n, as scikit-learn's scaler does. None may be missing. */
export function columnMoments(features: Features, rows: Int32Array): { means: Float64Array; deviations: Float64Array } {
  const [means, deviations] = pairedSums(features, rows, addMoments);
  const shift = wholeRow(features, rows[0]);
  for (let j = 0; j < means.length; j++) {
    const offset = means[j] / rows.length;
    means[j] = shift[j] + offset;
    deviations[j] = Math.sqrt(Math.max(0, deviations[j] / rows.length - offset * offset));
  }
  return { means, deviations };
}

/** Σ weight × x for every column, under each of two lists of weights that sum to zero. */
export const pairedContrasts = (
  features: Features,
  rows: Int32Array,
  one: Float64Array,
  other: Float64Array,
): Float64Array[] =>
  pairedSums(features, rows, (sums, others, row, shift, width, i) =>
    addMultiples(sums, others, row, shift, width, one[i], other[i]),
  );

/** Some rows less the means, in float64. */
export function centredRows(features: Features, rows: Int32Array, means: Float64Array): Matrix {
  const { columns } = features;
  const matrix = zeros(rows.length, columns);
  withScratch(() => {
    const [centre, row, out] = [copyIn(means), reserve(4 * (columns + 1)), reserve(8 * (columns + 1))];
    const [values, widened] = [float32sAt(row, columns), float64sAt(out, columns)];
    for (let i = 0; i < rows.length; i++) {
      features.read(rows[i], 0, values);
      widenCentred(out, row, centre, columns);
      matrix.data.set(widened, i * columns);
    }
  });
  return matrix;
}

export function columnRanges(features: Features, rows: Int32Array): Float64Array {
  const lowest = new Float64Array(features.columns).fill(Infinity);
  const highest = new Float64Array(features.columns).fill(-Infinity);
  forEachRow(features, rows, (values) => {
    for (let j = 0; j < values.length; j++) {
      if (values[j] < lowest[j]) lowest[j] = values[j];
      if (values[j] > highest[j]) highest[j] = values[j];
    }
  });
  return highest.map((value, j) => value - lowest[j]);
}
