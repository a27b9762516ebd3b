/** Apart from the other distributions, which take three times as long to import. */
import erfc from "@stdlib/math-base-special-erfc";
import erfcinv from "@stdlib/math-base-special-erfcinv";

export function normalCdf(z: number): number {
  return erfc(-z * Math.SQRT1_2) / 2;
}

export function normalQuantile(probability: number): number {
  return -Math.SQRT2 * erfcinv(2 * probability);
}
