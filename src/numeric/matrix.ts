import { addRowMultiples, multiplyVector } from "./dense.wasm.ts";
import { copyIn, copyOut, heap, reserve, withScratch } from "./scratch.ts";

/** Row-major. */
export interface Matrix {
  readonly rows: number;
  readonly columns: number;
  readonly data: Float64Array;
}

export function zeros(rows: number, columns: number): Matrix {
  return { rows, columns, data: new Float64Array(rows * columns) };
}

export function matrixFrom(rows: readonly ArrayLike<number>[]): Matrix {
  const matrix = zeros(rows.length, rows[0]?.length ?? 0);
  for (const [i, row] of rows.entries()) matrix.data.set(row, i * matrix.columns);
  return matrix;
}

export function identity(size: number): Matrix {
  return addToDiagonal(zeros(size, size), 1);
}

/** A view, not a copy. */
export function rowOf({ data, columns }: Matrix, row: number): Float64Array {
  return data.subarray(row * columns, (row + 1) * columns);
}

export function columnOf({ data, rows, columns }: Matrix, column: number): Float64Array {
  const values = new Float64Array(rows);
  for (let i = 0; i < rows; i++) values[i] = data[i * columns + column];
  return values;
}

export function transpose({ rows, columns, data }: Matrix): Matrix {
  const result = zeros(columns, rows);
  for (let i = 0; i < rows; i++) {
    for (let j = 0; j < columns; j++) result.data[j * rows + i] = data[i * columns + j];
  }
  return result;
}

export function submatrix(matrix: Matrix, rows: ArrayLike<number>, columns: ArrayLike<number>): Matrix {
  const result = zeros(rows.length, columns.length);
  for (let i = 0, at = 0; i < rows.length; i++) {
    const start = rows[i] * matrix.columns;
    for (let j = 0; j < columns.length; j++) result.data[at++] = matrix.data[start + columns[j]];
  }
  return result;
}

/** A copy of a square matrix, with one amount added to its whole diagonal, or one to each entry of it. */
export function addToDiagonal(matrix: Matrix, amount: number | Float64Array): Matrix {
  const data = matrix.data.slice();
  for (let i = 0; i < matrix.rows; i++) data[i * (matrix.rows + 1)] += typeof amount === "number" ? amount : amount[i];
  return { ...matrix, data };
}

export function diagonal({ rows, data }: Matrix): Float64Array {
  const values = new Float64Array(rows);
  for (let i = 0; i < rows; i++) values[i] = data[i * (rows + 1)];
  return values;
}

export function meanDiagonal({ rows, data }: Matrix): number {
  let trace = 0;
  for (let i = 0; i < rows; i++) trace += data[i * (rows + 1)];
  return trace / rows;
}

/** So many values at a time pass through scratch memory, and stay in the cache. */
export const PANEL_VALUES = 4096;

function forEachPanel(
  { rows, columns, data }: Matrix,
  use: (address: number, first: number, count: number) => void,
): void {
  const height = Math.min(rows, Math.ceil(PANEL_VALUES / columns));
  const address = reserve(8 * height * columns);
  for (let first = 0; first < rows; first += height) {
    const count = Math.min(height, rows - first);
    heap.f64.set(count === rows ? data : data.subarray(first * columns, (first + count) * columns), address / 8);
    use(address, first, count);
  }
}

/** A x. */
export function times(a: Matrix, x: Float64Array): Float64Array {
  return withScratch(() => {
    const [out, vector] = [reserve(8 * a.rows), copyIn(x)];
    forEachPanel(a, (panel, first, count) => multiplyVector(out + 8 * first, panel, count, a.columns, vector));
    return copyOut(out, a.rows);
  });
}

/** Aᵀ x. */
export function transposeTimes(a: Matrix, x: Float64Array): Float64Array {
  return withScratch(() => {
    const [out, vector] = [reserve(8 * a.columns), copyIn(x)];
    heap.f64.fill(0, out / 8, out / 8 + a.columns);
    forEachPanel(a, (panel, first, count) => addRowMultiples(out, panel, count, a.columns, vector + 8 * first));
    return copyOut(out, a.columns);
  });
}
