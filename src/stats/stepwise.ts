import { dot, groupIndices } from "../numeric/vector.ts";
import type { TestResult } from "./classical.ts";
import { chiSquareTail } from "./distributions.ts";

export interface WilksStep {
  column: number;
  /** Of this column and those before it. */
  lambda: number;
  fToEnter: number;
}

/** A column with less than this share of its sum of squares left is a combination of those already in. */
const TOLERANCE = 1e-10;

/** What the search asks of a matrix, which may be too large to copy. */
export interface Candidates {
  count: number;
  column(index: number): Float64Array;
  /** Over some of the rows, dividing by their number. */
  moments(rows: number[]): { means: Float64Array; deviations: Float64Array };
  /** Each column's products with two vectors that sum to zero. */
  contrasts(one: Float64Array, other: Float64Array): Float64Array[];
}

/** What a regression on some directions among the rows leaves of each column, and those directions, orthonormal. */
interface Residuals {
  squares: Float64Array;
  basis: Float64Array[];
}

/** What is left within the groups, and in all. The groups are pooled one by one (Chan, Golub & LeVeque 1983). */
function startingResiduals(x: Candidates, n: number, groups: number[][]): [within: Residuals, total: Residuals] {
  const [within, total, centre] = [0, 0, 0].map(() => new Float64Array(x.count));
  let pooled = 0;
  for (const members of groups) {
    const { means, deviations } = x.moments(members);
    const share = members.length / (pooled + members.length);
    for (let j = 0; j < x.count; j++) {
      const squares = members.length * deviations[j] * deviations[j];
      const gap = means[j] - centre[j];
      within[j] += squares;
      total[j] += squares + pooled * share * gap * gap;
      centre[j] += share * gap;
    }
    pooled += members.length;
  }
  function indicator(members: number[]): Float64Array {
    const direction = new Float64Array(n);
    for (const i of members) direction[i] = members.length ** -0.5;
    return direction;
  }
  return [
    { squares: within, basis: groups.map(indicator) },
    { squares: total, basis: [indicator(groups.flat())] },
  ];
}

/** Adds what is new in a column to the basis. Gram–Schmidt needs a second sweep to stay orthogonal. */
function extend({ basis }: Residuals, column: Float64Array): Float64Array {
  const rest = column.slice();
  for (const direction of [...basis, ...basis]) {
    const along = dot(rest, direction);
    for (let i = 0; i < rest.length; i++) rest[i] -= along * direction[i];
  }
  const length = Math.sqrt(dot(rest, rest));
  basis.push(rest.map((value) => value / length));
  return basis[basis.length - 1];
}

/** Regresses one column out of all, in one pass over the rows. */
function enter(x: Candidates, column: number, within: Residuals, total: Residuals): void {
  const values = x.column(column);
  const [alongWithin, alongTotal] = x.contrasts(extend(within, values), extend(total, values));
  for (let j = 0; j < x.count; j++) {
    within.squares[j] -= alongWithin[j] * alongWithin[j];
    total.squares[j] -= alongTotal[j] * alongTotal[j];
  }
}

/**
 * Forward selection by Wilks' λ = |W| / |T|, for up to `steps` columns or until F to enter falls below `fToEnter`. The
 * first column always enters. A column multiplies λ by the ratio of its within and total sums of squares, each given
 * the columns already in.
 */
export function stepwiseWilks(
  x: Candidates,
  labels: ArrayLike<number>,
  { steps = x.count, fToEnter = 0 }: { steps?: number; fToEnter?: number } = {},
): WilksStep[] {
  const n = labels.length;
  const groups = [...groupIndices(n, (i) => labels[i]).values()];
  const [within, total] = startingResiduals(x, n, groups);
  const original = total.squares.slice();
  const path: WilksStep[] = [];
  for (let lambda = 1; path.length < Math.min(steps, n - groups.length);) {
    if (path.length) enter(x, path[path.length - 1].column, within, total);
    let [column, ratio] = [-1, Number.POSITIVE_INFINITY];
    for (let j = 0; j < x.count; j++) {
      const own = within.squares[j] / total.squares[j];
      // The margin gives a tie to the first column, whatever the rounding.
      if (own < ratio - TOLERANCE && total.squares[j] > TOLERANCE * original[j]) {
        column = j;
        ratio = Math.max(0, Math.min(1, own));
      }
    }
    const f = ((1 / ratio - 1) * (n - groups.length - path.length)) / (groups.length - 1);
    if (column < 0 || (path.length && !(f >= fToEnter))) break;
    lambda *= ratio;
    path.push({ column, lambda, fToEnter: f });
    // The classes are wholly apart: nothing is left to explain.
    if (ratio < TOLERANCE) break;
  }
  return path;
}

/** Bartlett's χ² for Wilks' λ. It takes no account of the selection of the variables. */
export function wilksTest(lambda: number, samples: number, variables: number, classes: number): TestResult {
  const statistic = -(samples - 1 - (variables + classes) / 2) * Math.log(lambda);
  const df = variables * (classes - 1);
  return { statistic, df, p: lambda > 0 ? chiSquareTail(statistic, df) : 0 };
}
