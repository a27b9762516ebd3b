import { dot, sum } from "../../numeric/vector.ts";

const MOST_ROUNDS = 30;
const SETTLED = 2e-3;
/** In the logarithm of a share. */
const LONGEST_STRIDE = 1;

export const asShares = (values: number[]): number[] =>
  values.map((value) => (sum(values) > 0 ? value / sum(values) : 1 / values.length));

/** The covariance of two lists, each entry counting by its share. */
const covariance = (shares: number[], a: number[], b: number[]): number =>
  dot(
    shares,
    a.map((value, k) => value * b[k]),
  ) -
  dot(shares, a) * dot(shares, b);

/**
 * The shares that `update` no longer moves. Alone it creeps, so each step in their logarithms is lengthened by the
 * curvature that the last one met (Barzilai & Borwein 1988).
 */
export function settleShares(start: number[], update: (shares: number[]) => number[]): number[] {
  let shares = start;
  let last: { slopes: number[]; length: number } | undefined;
  for (let round = 1; ; round++) {
    const before = shares;
    const next = update(before);
    if (round === MOST_ROUNDS || next.every((share, k) => Math.abs(share - before[k]) < SETTLED)) return next;
    const slopes = next.map((share, k) => (share > 0 ? Math.log(share / before[k]) : 0));
    let length = 1;
    if (last) {
      const earlier = covariance(next, last.slopes, last.slopes);
      const lost = earlier - covariance(next, last.slopes, slopes);
      const longest = LONGEST_STRIDE / Math.max(...slopes.map(Math.abs));
      length = Math.max(1, Math.min(longest, lost > 0 ? (last.length * earlier) / lost : Infinity));
    }
    shares = length > 1 ? asShares(next.map((share, k) => share * Math.exp((length - 1) * slopes[k]))) : next;
    last = { slopes, length };
  }
}
