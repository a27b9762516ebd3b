/** Tails are computed directly, never as 1 − cdf, so that small p-values keep their digits (Abramowitz & Stegun, ch. 26). */
import betainc from "@stdlib/math-base-special-betainc";
import betaincinv from "@stdlib/math-base-special-betaincinv";
import gammainc from "@stdlib/math-base-special-gammainc";

/** P(F ≥ f). */
export function fTail(f: number, df1: number, df2: number): number {
  return f <= 0 ? 1 : betainc(df2 / (df2 + df1 * f), df2 / 2, df1 / 2);
}

/** The f with P(F ≤ f) = probability. */
export function fQuantile(probability: number, df1: number, df2: number): number {
  return (df2 / df1) * (betaincinv(probability, df1 / 2, df2 / 2) / betaincinv(probability, df2 / 2, df1 / 2, true));
}

/** The two-sided p: P(|T| ≥ |t|). */
export function tTail(t: number, df: number): number {
  return fTail(t * t, 1, df);
}

/** The t with P(T ≤ t) = probability. */
export function tQuantile(probability: number, df: number): number {
  const tails = 2 * Math.min(probability, 1 - probability);
  const square = df * (betaincinv(tails, 1 / 2, df / 2, true) / betaincinv(tails, df / 2, 1 / 2));
  return Math.sign(probability - 0.5) * Math.sqrt(square);
}

/** P(χ² ≥ statistic). */
export function chiSquareTail(statistic: number, df: number): number {
  return statistic <= 0 ? 1 : gammainc(statistic / 2, df / 2, true, true);
}
