import { indices, mean } from "../numeric/vector.ts";

/** Σ (x − mean)², exactly 0 for a constant, whose mean may not be exact. */
export function sumOfSquares(values: ArrayLike<number>): number {
  const centre = mean(values);
  let total = 0;
  let varies = false;
  for (let i = 0; i < values.length; i++) {
    total += (values[i] - centre) ** 2;
    if (values[i] !== values[0]) varies = true;
  }
  return varies ? total : 0;
}

/** Over n − 1. */
export function variance(values: ArrayLike<number>): number {
  return sumOfSquares(values) / (values.length - 1);
}

export function standardDeviation(values: ArrayLike<number>): number {
  return Math.sqrt(variance(values));
}

/** Pearson's r; NaN where either variable is constant. */
export function correlation(x: ArrayLike<number>, y: ArrayLike<number>): number {
  const [meanX, meanY] = [mean(x), mean(y)];
  let product = 0;
  for (let i = 0; i < x.length; i++) product += (x[i] - meanX) * (y[i] - meanY);
  const scale = Math.sqrt(sumOfSquares(x) * sumOfSquares(y));
  return scale > 0 ? Math.max(-1, Math.min(1, product / scale)) : Number.NaN;
}

/** From 1; tied values share their mean rank. */
export function ranks(values: ArrayLike<number>): Float64Array {
  const order = indices(values.length).sort((a, b) => values[a] - values[b]);
  const result = new Float64Array(values.length);
  for (let first = 0, last = 1; first < order.length; first = last++) {
    while (last < order.length && values[order[last]] === values[order[first]]) last++;
    for (let i = first; i < last; i++) result[order[i]] = (first + last + 1) / 2;
  }
  return result;
}

/** Of values in ascending order, by linear interpolation (Hyndman & Fan's type 7, as in R and NumPy). */
export function quantile(sorted: ArrayLike<number>, probability: number): number {
  const position = probability * (sorted.length - 1);
  const below = Math.floor(position);
  return sorted[below] + (position - below) * (sorted[Math.ceil(position)] - sorted[below]);
}

/** Of values in ascending order: 1.5 interquartile ranges beyond the quartiles. Outliers lie strictly outside. */
export function tukeyFences(sorted: ArrayLike<number>): [lower: number, upper: number] {
  const lower = quantile(sorted, 0.25);
  const upper = quantile(sorted, 0.75);
  return [lower - 1.5 * (upper - lower), upper + 1.5 * (upper - lower)];
}
