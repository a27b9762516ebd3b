import gammaln from "@stdlib/math-base-special-gammaln";
import { sum } from "../numeric/vector.ts";
import type { TestResult } from "./classical.ts";
import { chiSquareTail } from "./distributions.ts";

type Table = readonly (readonly number[])[];

/** Pearson's χ² of a table of counts, without its empty rows and columns. No continuity correction. */
export function chiSquareTest(table: Table): TestResult {
  const rowTotals = table.map(sum);
  const columnTotals = table[0].map((_, j) => sum(table.map((row) => row[j])));
  const total = sum(rowTotals);
  const df = (rowTotals.filter(Boolean).length - 1) * (columnTotals.filter(Boolean).length - 1);
  const terms = table.flatMap((row, i) =>
    row.map((count, j) => {
      const expected = (rowTotals[i] * columnTotals[j]) / total;
      return expected > 0 ? (count - expected) ** 2 / expected : 0;
    }),
  );
  const statistic = df > 0 ? sum(terms) : 0;
  return { statistic, df, p: chiSquareTail(statistic, df) };
}

/** The two-sided p of a 2 × 2 table: that of all tables with its margins that are no more probable. */
export function fisherExact([[a, b], [c, d]]: Table): number {
  const logChoose = (n: number, k: number): number => gammaln(n + 1) - gammaln(k + 1) - gammaln(n - k + 1);
  const chance = (corner: number): number =>
    Math.exp(logChoose(a + b, corner) + logChoose(c + d, a + c - corner) - logChoose(a + b + c + d, a + c));
  // Equally probable tables may differ by rounding.
  const limit = chance(a) * (1 + 1e-7);
  let p = 0;
  for (let corner = Math.max(0, a - d); corner <= a + Math.min(b, c); corner++) {
    if (chance(corner) <= limit) p += chance(corner);
  }
  return Math.min(1, p);
}
