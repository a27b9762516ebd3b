import { argmax, dot } from "./vector.ts";

/** The maximum of a smooth function of one variable: the best point of a grid, then golden sections around it. */
export function maximiseOnInterval(f: (x: number) => number, lower: number, upper: number, spacing: number): number {
  const grid = Array.from({ length: Math.floor((upper - lower) / spacing) + 1 }, (_, i) => lower + i * spacing);
  let best = grid[argmax(grid.map(f))];
  let [highest, left, right] = [f(best), Math.max(lower, best - spacing), Math.min(upper, best + spacing)];
  while (right - left > 1e-4) {
    const trial = best + 0.381966 * (right - best > best - left ? right - best : left - best);
    const value = f(trial);
    const inner = value > highest ? best : trial;
    if (value > highest) [best, highest] = [trial, value];
    if (inner < best) left = inner;
    else right = inner;
  }
  return best;
}

export interface Slope {
  value: number;
  gradient: number[];
}

/** BFGS with backtracking (Nocedal & Wright, algorithm 6.1), with every variable kept within ±bound. */
export function maximiseInBox(f: (x: number[]) => Slope, start: number[], bound: number): number[] {
  let [x, here] = [start, f(start)];
  let inverseHessian = start.map((_, i) => start.map((_, j) => Number(i === j)));
  for (let iteration = 0; iteration < 200; iteration++) {
    const free = here.gradient.map((slope, i) => (Math.abs(x[i]) >= bound && slope * x[i] > 0 ? 0 : slope));
    if (Math.hypot(...free) < 1e-6) break;
    const direction = inverseHessian.map((row, i) => (free[i] === 0 ? 0 : dot(row, free)));
    let next: number[];
    let there: Slope;
    let length = Math.min(1, 2 / Math.hypot(...direction));
    do {
      next = x.map((value, i) => Math.max(-bound, Math.min(bound, value + length * direction[i])));
      there = f(next);
      length /= 2;
    } while (!(there.value > here.value) && length > 1e-4);
    if (!(there.value > here.value)) break;
    const s = next.map((value, i) => value - x[i]);
    const y = here.gradient.map((slope, i) => slope - there.gradient[i]);
    const [curvature, hy] = [dot(s, y), inverseHessian.map((row) => dot(row, y))];
    if (curvature > 1e-14) {
      const stretch = 1 + dot(y, hy) / curvature;
      inverseHessian = inverseHessian.map((row, i) =>
        row.map((value, j) => value + (stretch * s[i] * s[j] - hy[i] * s[j] - s[i] * hy[j]) / curvature),
      );
    }
    [x, here] = [next, there];
  }
  return x;
}
