import { type Matrix, zeros } from "./matrix.ts";
import { heap, reserve } from "./scratch.ts";

/** A float64 matrix in scratch memory, with zeros added to make both sides multiples of the kernels' tile. */
export interface Padded {
  address: number;
  /** Bytes from one row to the next. */
  stride: number;
  rows: number;
  columns: number;
}

export const wholeTiles = (count: number): number => (count + 3) & ~3;

export function paddedZeros(rows: number, columns: number): Padded {
  const [height, width] = [wholeTiles(rows), wholeTiles(columns)];
  // Rows that lie a large power of two apart would all compete for the same cache lines.
  const stride = 8 * (width % 32 === 0 ? width + 4 : width);
  const address = reserve(height * stride);
  heap.u8.fill(0, address, address + height * stride);
  return { address, stride, rows: height, columns: width };
}

export function pad({ rows, columns, data }: Matrix): Padded {
  const padded = paddedZeros(rows, columns);
  const { f64 } = heap;
  for (let i = 0; i < rows; i++) {
    const start = (padded.address + i * padded.stride) / 8;
    if (columns > 64) f64.set(data.subarray(i * columns, (i + 1) * columns), start);
    else for (let j = 0; j < columns; j++) f64[start + j] = data[i * columns + j];
  }
  return padded;
}

export function unpad({ address, stride }: Padded, rows: number, columns: number, factor = 1): Matrix {
  const matrix = zeros(rows, columns);
  const { f64 } = heap;
  for (let i = 0, at = 0; i < rows; i++) {
    const start = (address + i * stride) / 8;
    for (let j = 0; j < columns; j++) matrix.data[at++] = factor * f64[start + j];
  }
  return matrix;
}
