import { indices } from "../numeric/vector.ts";

/** Up to so many rows, even the worst case of an insertion sort is no dearer than a sort that calls back. */
const FEW_ROWS = 128;

/** Deals the rows into buckets by value, which leaves an insertion sort little to do. */
function sortFew(values: Float64Array, order: Int32Array, offset: number, starts: Int32Array): void {
  const n = values.length;
  let lowest = values[0];
  let highest = lowest;
  for (let i = 1; i < n; i++) {
    if (values[i] < lowest) lowest = values[i];
    if (values[i] > highest) highest = values[i];
  }
  const scale = (starts.length - 2) / (highest - lowest);
  starts.fill(0);
  for (let i = 0; i < n; i++) starts[(((values[i] - lowest) * scale) | 0) + 1]++;
  for (let bucket = 1; bucket < starts.length; bucket++) starts[bucket] += starts[bucket - 1];
  for (let i = 0; i < n; i++) order[offset + starts[((values[i] - lowest) * scale) | 0]++] = i;
  for (let i = offset + 1; i < offset + n; i++) {
    const row = order[i];
    const value = values[row];
    let at = i;
    for (; at > offset && values[order[at - 1]] > value; at--) order[at] = order[at - 1];
    order[at] = row;
  }
}

/** For each input in turn, its n rows by ascending value. Sorting is most of the cost of a small tree. */
export function sortedRows(inputs: readonly Float64Array[], n: number): Int32Array {
  if (inputs.length === 0) return indices(n);
  const order = new Int32Array(inputs.length * n);
  const starts = new Int32Array(2 * n + 2);
  for (const [input, values] of inputs.entries()) {
    for (let i = 0; i < n; i++) if (!Number.isFinite(values[i])) throw new Error("a tree's input has a missing value");
    if (n <= FEW_ROWS) sortFew(values, order, input * n, starts);
    else
      order.set(
        indices(n).sort((a, b) => values[a] - values[b]),
        input * n,
      );
  }
  return order;
}
