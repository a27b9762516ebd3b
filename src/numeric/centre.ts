import { pickColumns, subtractShifts } from "./centre.wasm.ts";
import { type Matrix, PANEL_VALUES } from "./matrix.ts";
import { copyIn, copyOut, heap, reserve, withScratch } from "./scratch.ts";
import { mean } from "./vector.ts";

/** The Gram matrix of some rows about their own mean, with what is needed to centre other rows on it too. */
export interface CentredGram {
  gram: Matrix;
  /** For each of the rows, its product with their mean, less half the mean's own. */
  shifts: Float64Array;
  meanWithItself: number;
}

/** Puts a submatrix in scratch memory, and returns its address with the means of its rows. */
function pickInto({ columns: width, data }: Matrix, rows: Int32Array, columns: Int32Array): [number, Float64Array] {
  const height = Math.ceil(PANEL_VALUES / width);
  const out = reserve(8 * rows.length * columns.length);
  const means = reserve(8 * rows.length);
  const panel = reserve(8 * height * width);
  const list = copyIn(columns);
  for (let i = 0, run = 1; i < rows.length; i += run) {
    // Neighbouring rows come in with one copy.
    for (run = 1; run < height && i + run < rows.length && rows[i + run] === rows[i] + run;) run++;
    heap.f64.set(data.subarray(rows[i] * width, (rows[i] + run) * width), panel / 8);
    pickColumns(out + 8 * i * columns.length, means + 8 * i, panel, run, width, list, columns.length);
  }
  return [out, copyOut(means, rows.length)];
}

function shifted(address: number, rowShifts: Float64Array, columnShifts: Float64Array): Matrix {
  const rows = rowShifts.length;
  const columns = columnShifts.length;
  subtractShifts(address, rows, columns, copyIn(rowShifts), copyIn(columnShifts));
  return { rows, columns, data: copyOut(address, rows * columns) };
}

export function centreGram(whole: Matrix, rows: Int32Array): CentredGram {
  return withScratch(() => {
    const [address, shifts] = pickInto(whole, rows, rows);
    const meanWithItself = mean(shifts);
    for (let i = 0; i < shifts.length; i++) shifts[i] -= meanWithItself / 2;
    return { gram: shifted(address, shifts, shifts), shifts, meanWithItself };
  });
}

/** The products of `others` with `rows` and with themselves, all about the mean of `rows`. */
export function centreCross(
  whole: Matrix,
  rows: Int32Array,
  { shifts, meanWithItself }: CentredGram,
  others: Int32Array,
): { products: Matrix; own: Float64Array } {
  return withScratch(() => {
    const [address, values] = pickInto(whole, others, rows);
    for (let i = 0; i < others.length; i++) values[i] -= meanWithItself / 2;
    const products = shifted(address, values, shifts);
    for (let i = 0; i < others.length; i++) values[i] = whole.data[others[i] * (whole.columns + 1)] - 2 * values[i];
    return { products, own: values };
  });
}
