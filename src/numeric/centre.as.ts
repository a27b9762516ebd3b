// Float64 kernels on rows that follow each other with no padding. Addresses are in bytes.
import { sumOfLanes } from "./vector.as";

/** Copies the `count` listed columns of some rows, of `width` values each, to `out`, and writes each row's mean. */
export function pickColumns(
  out: usize,
  means: usize,
  from: usize,
  rows: i32,
  width: i32,
  list: usize,
  count: i32,
): void {
  const paired = <usize>(count >> 1) * 8;
  for (let i = 0; i < rows; i++, from += width * 8, out += count * 8) {
    let sums = f64x2.splat(0);
    for (let k: usize = 0; k < paired; k += 8) {
      const first = v128.load64_zero(from + load<i32>(list + k) * 8);
      const values = v128.load64_lane(from + load<i32>(list + k, 4) * 8, first, 1);
      v128.store(out + 2 * k, values);
      sums = f64x2.add(sums, values);
    }
    let sum = sumOfLanes(sums);
    if (count & 1) {
      const last = load<f64>(from + load<i32>(list + paired) * 8);
      store<f64>(out + 2 * paired, last);
      sum += last;
    }
    store<f64>(means + i * 8, sum / count);
  }
}

/** Takes its row's shift and its column's from each entry. */
export function subtractShifts(at: usize, rows: i32, columns: i32, rowShifts: usize, columnShifts: usize): void {
  const paired = <usize>(columns >> 1) * 16;
  for (let i = 0; i < rows; i++, at += columns * 8) {
    const shift = load<f64>(rowShifts + i * 8);
    for (let k: usize = 0; k < paired; k += 16) {
      v128.store(at + k, f64x2.sub(v128.load(at + k), f64x2.add(f64x2.splat(shift), v128.load(columnShifts + k))));
    }
    if (columns & 1) store<f64>(at + paired, load<f64>(at + paired) - (shift + load<f64>(columnShifts + paired)));
  }
}
