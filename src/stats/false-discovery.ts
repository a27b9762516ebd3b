import { indices } from "../numeric/vector.ts";

/** Adjusted p-values, in the order given (Benjamini & Hochberg 1995). */
export function benjaminiHochberg(p: ArrayLike<number>): Float64Array {
  const order = indices(p.length).sort((a, b) => p[a] - p[b]);
  const adjusted = new Float64Array(p.length);
  for (let rank = p.length, least = 1; rank > 0; rank--) {
    least = Math.min(least, (p[order[rank - 1]] * p.length) / rank);
    adjusted[order[rank - 1]] = least;
  }
  return adjusted;
}
