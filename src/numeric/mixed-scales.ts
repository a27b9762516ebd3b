/**
 * The error bound of the fixed-point Gram matrix, and the float64 path beyond it. A row's unit follows its largest values,
 * so a few columns on a much larger scale would round all their neighbours to zero.
 */
import { type Matrix, submatrix, zeros } from "./matrix.ts";
import { crossProduct } from "./product.ts";
import { float32sAt, heap } from "./scratch.ts";
import { indices } from "./vector.ts";

/** A typical value must span this many units, which bounds its rounding error at 1%. */
const MIN_TYPICAL_UNITS = 32;
/** Only the first three rows may affect the rounding of the others, as they do through the origin. */
const EXAMINED_ROW_COUNT = 3;
const EXAMINED_VECTOR_COUNT = 4;

/** A quick test on four rows in fixed point. Where it passes, the bound holds; sparse data can fail it and hold too. */
export function hasLargeUnitCounts(packed: number, width: number): boolean {
  const values = new Int16Array(heap.u8.buffer, packed, 4 * width);
  const stride = Math.ceil(width / 8 / EXAMINED_VECTOR_COUNT);
  for (let row = 0; row < EXAMINED_ROW_COUNT; row++) {
    let [examinedCount, largeCount] = [0, 0];
    for (let vector = 0; 8 * vector < width; vector += stride) {
      for (let lane = 0; lane < 8; lane++, examinedCount++)
        if (Math.abs(values[32 * vector + 8 * row + lane]) >= MIN_TYPICAL_UNITS) largeCount++;
    }
    // A third of each row is the origin's own, and zero.
    if (largeCount < examinedCount / 4) return false;
  }
  return true;
}

/** The median of the non-zero magnitudes in four rows that are packed in float32, or 0 without any. */
export function getTypicalMagnitude(packed: number, width: number): number {
  const magnitudes = float32sAt(packed, 4 * width)
    .filter((value, index) => value !== 0 && (index >> 2) % 4 < EXAMINED_ROW_COUNT)
    .map(Math.abs)
    .sort();
  return magnitudes[magnitudes.length >> 1] ?? 0;
}

/** The smallest typical magnitude that the first rows' `units` still resolve. */
export function getResolvedMagnitude(units: number): number {
  return MIN_TYPICAL_UNITS * Math.max(...heap.f64.subarray(units / 8, units / 8 + EXAMINED_ROW_COUNT));
}

/** The products, in float64, of rows [firstRow, lastRow) with rows [0, lastRow) of a panel that is packed in float32. */
export function multiplyRowsExactly(packed: number, width: number, firstRow: number, lastRow: number): Matrix {
  const values = float32sAt(packed, 4 * Math.ceil(lastRow / 4) * width);
  const panel = zeros(width, lastRow);
  for (let row = 0; row < lastRow; row++) {
    const start = (row & ~3) * width + 4 * (row & 3);
    for (let column = 0; column < width; column++)
      panel.data[column * lastRow + row] = values[start + 4 * (column & ~3) + (column & 3)];
  }
  return crossProduct(submatrix(panel, indices(width), indices(lastRow).subarray(firstRow)), panel);
}
