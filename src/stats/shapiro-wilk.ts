import { dot } from "../numeric/vector.ts";
import { correlation } from "./descriptive.ts";
import { normalCdf, normalQuantile } from "./normal.ts";

const polynomial = (x: number, ...ascending: number[]): number => ascending.reduceRight((rest, c) => rest * x + c);

/** Normal scores, with the outermost one or two corrected. */
function coefficients(n: number): Float64Array {
  const scores = Float64Array.from({ length: n }, (_, i) => normalQuantile((i + 0.625) / (n + 0.25)));
  if (n === 3) return scores;
  const [norm, u] = [Math.sqrt(dot(scores, scores)), 1 / Math.sqrt(n)];
  const outer = [
    polynomial(u, scores[n - 1] / norm, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056),
    polynomial(u, scores[n - 2] / norm, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633),
  ].slice(0, n > 5 ? 2 : 1);
  const inner = scores.subarray(outer.length, n - outer.length);
  const scale = Math.sqrt((1 - 2 * dot(outer, outer)) / dot(inner, inner));
  const result = scores.map((score) => score * scale);
  for (const [i, value] of outer.entries()) [result[i], result[n - 1 - i]] = [-value, value];
  return result;
}

function tail(w: number, n: number): number {
  if (n === 3) return Math.max(0, (6 / Math.PI) * (Math.asin(Math.sqrt(w)) - Math.PI / 3));
  const y = Math.log(1 - w);
  if (n > 11) {
    const centre = polynomial(Math.log(n), -1.5861, -0.31082, -0.083751, 0.0038915);
    return normalCdf((centre - y) / Math.exp(polynomial(Math.log(n), -0.4803, -0.082676, 0.0030302)));
  }
  const transformed = -Math.log(Math.max(0, polynomial(n, -2.273, 0.459) - y));
  const centre = polynomial(n, 0.544, -0.39978, 0.025054, -6.714e-4);
  return normalCdf((centre - transformed) / Math.exp(polynomial(n, 1.3822, -0.77857, 0.062767, -0.0020322)));
}

/** Royston's (1992, 1995) approximation. Undefined outside its range of 3 to 5000 values, and for a constant. */
export function shapiroWilk(values: ArrayLike<number>): { w: number; p_value: number } | undefined {
  const n = values.length;
  if (n < 3 || n > 5000) return undefined;
  const w = correlation(Float64Array.from(values).sort(), coefficients(n)) ** 2;
  return Number.isNaN(w) ? undefined : { w, p_value: tail(w, n) };
}
