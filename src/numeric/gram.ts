import type { Features } from "./features.ts";
import { packFixed, packFixedColumns } from "./fixed-point.wasm.ts";
import { addFixedRows, addFloatRows } from "./gram.wasm.ts";
import { lazy } from "./lazy.ts";
import { type Matrix, zeros } from "./matrix.ts";
import { getResolvedMagnitude, getTypicalMagnitude, hasLargeUnitCounts, multiplyRowsExactly } from "./mixed-scales.ts";
import { paddedZeros, wholeTiles } from "./padded.ts";
import { medianOfThree, packColumns, packRows } from "./panel.wasm.ts";
import { float32sAt, heap, reserve, withScratch } from "./scratch.ts";

/** Products are summed in 32 bits over one panel of columns, and in float64 beyond. */
interface Arithmetic {
  panelColumns: number;
  valueBytes: number;
  packRows: typeof packRows;
  packColumns: typeof packColumns;
  addRows: typeof addFloatRows;
}

/** Its error is near 3e-8 of the diagonal. */
const FLOAT: Arithmetic = { panelColumns: 1024, valueBytes: 4, packRows, packColumns, addRows: addFloatRows };

/** Twice as fast. It rounds each value by about 1e-4 of its row's spread, which averages out over many columns. */
const FIXED: Arithmetic = {
  panelColumns: 2048,
  valueBytes: 2,
  packRows: packFixed,
  packColumns: packFixedColumns,
  addRows: addFixedRows,
};

/** From this many columns on, fixed point's error is near 2e-6 of the diagonal, or less. */
const FIXED_FROM_COLUMNS = 2 ** 12;
/** So many packed rows stay in the second-level cache while every other row passes them. */
const BLOCK_ROWS = 64;

/** Packs the four rows from `row` on. They are asked for in order. */
type PackRows = (packed: number, units: number, row: number) => void;

/** Some columns, as `addGram` takes them: panel by panel, padded with zeros from `width` to `padded`. */
export interface GramSource {
  columns: number;
  /** What it reserves lasts until the panel is done. */
  panel(arithmetic: Arithmetic, first: number, width: number, padded: number): PackRows;
}

/** The origin is the median of the first rows, so that a large mean costs no precision. */
export const byRows = (features: Features): GramSource => ({
  columns: features.columns,
  panel({ packRows }, first, width, padded) {
    const stride = 4 * padded;
    const incoming = reserve(5 * stride);
    const reference = incoming + 4 * stride;
    heap.u8.fill(0, incoming, reference);
    const buffers = [0, 1, 2, 3].map((i) => float32sAt(incoming + i * stride, width));
    return (packed, units, row) => {
      for (let i = 0; i < 4 && row + i < features.rows; i++) features.read(row + i, first, buffers[i]);
      if (row === 0) medianOfThree(reference, incoming, features.rows < 3 ? 0 : stride, padded);
      packRows(packed, units, incoming, stride, reference, padded);
    };
  },
});

const wholeVectors = (count: number): number => (count + 7) & ~7;

function packPanel(
  source: GramSource,
  arithmetic: Arithmetic,
  { first, width, rowCount }: { first: number; width: number; rowCount: number },
  packed: number,
  units: number,
): void {
  withScratch(() => {
    const padded = wholeVectors(width);
    const pack = source.panel(arithmetic, first, width, padded);
    for (let row = 0; row < rowCount; row += 4)
      pack(packed + row * padded * arithmetic.valueBytes, units + 8 * row, row);
  });
}

/** The largest over evenly spread column ranges, so that the faint edge of a brain does not set it. */
function estimateTypicalMagnitude(source: GramSource): number {
  const [rangeCount, width] = [16, 128];
  return withScratch(() => {
    const [packed, units] = [reserve(16 * width), reserve(32)];
    const magnitudes = Array.from({ length: rangeCount }, (_, range) => {
      const first = Math.floor((range * source.columns) / rangeCount);
      packPanel(source, FLOAT, { first, width, rowCount: 1 }, packed, units);
      return getTypicalMagnitude(packed, width);
    });
    return Math.max(...magnitudes);
  });
}

/**
 * Adds rows [firstRow, lastRow) of the Gram matrix, and their mirror image, to `gram`. An entry does not depend on how
 * the rows are shared out.
 */
export function addGram(gram: Matrix, source: GramSource, firstRow = 0, lastRow = gram.rows): void {
  withScratch(() => {
    const { columns } = source;
    const height = wholeTiles(lastRow);
    const arithmetic = columns < FIXED_FROM_COLUMNS ? FLOAT : FIXED;
    const { panelColumns, valueBytes, addRows } = arithmetic;
    const out = paddedZeros(height - firstRow, height);
    const packed = reserve(height * valueBytes * Math.min(panelColumns, wholeVectors(columns)));
    const units = reserve(8 * height);
    const getSourceMagnitude = lazy(() => estimateTypicalMagnitude(source));
    const getOutIndex = (row: number): number => (out.address + (row - firstRow) * out.stride) >>> 3;

    function addExactly(first: number, width: number): void {
      const products = withScratch(() => {
        const floats = reserve(4 * height * wholeVectors(width));
        packPanel(source, FLOAT, { first, width, rowCount: lastRow }, floats, units);
        return multiplyRowsExactly(floats, wholeVectors(width), firstRow, lastRow);
      });
      for (let i = firstRow; i < lastRow; i++)
        for (let j = 0; j <= i; j++) heap.f64[getOutIndex(i) + j] += products.data[(i - firstRow) * lastRow + j];
    }

    function exceedsErrorBound(padded: number): boolean {
      if (arithmetic === FLOAT || hasLargeUnitCounts(packed, padded)) return false;
      return getSourceMagnitude() > 0 && getSourceMagnitude() < getResolvedMagnitude(units);
    }

    for (let first = 0; first < columns; first += panelColumns) {
      const width = Math.min(panelColumns, columns - first);
      const padded = wholeVectors(width);
      packPanel(source, arithmetic, { first, width, rowCount: lastRow }, packed, units);
      if (exceedsErrorBound(padded)) {
        addExactly(first, width);
        continue;
      }
      for (let row = firstRow; row < height; row += BLOCK_ROWS)
        addRows(8 * getOutIndex(row), out.stride, packed, padded, row, Math.min(height, row + BLOCK_ROWS), units);
    }
    const { rows: n, data } = gram;
    const { f64 } = heap;
    for (let i = firstRow; i < lastRow; i++) {
      const start = getOutIndex(i);
      for (let j = 0; j <= i; j++) data[j * n + i] = data[i * n + j] += f64[start + j];
    }
  });
}

export function gramOf(features: Features): Matrix {
  const gram = zeros(features.rows, features.rows);
  addGram(gram, byRows(features));
  return gram;
}

/** Ranges of rows whose parts of the lower triangle are about equal in area. */
export function gramBands(rows: number, count: number): [first: number, last: number][] {
  const edge = (band: number): number => Math.min(rows, wholeTiles(Math.round(rows * Math.sqrt(band / count))));
  return Array.from({ length: count }, (_, band): [number, number] => [edge(band), edge(band + 1)]).filter(
    ([first, last]) => last > first,
  );
}
