import { extent, pairs } from "d3-array";
import { box, type Drawing, line, ORANGE, PALE, text } from "../charts/drawing.ts";
import { type Axis, domainOf, plot } from "../charts/plot.ts";

/** Accuracies lie on a lattice. A bin spans a whole number of its steps, or the bars would alternate in height. */
function binning(values: number[]): { start: number; width: number } {
  const [low = 0, high = 0] = extent(values);
  const gaps = pairs(Float64Array.from(values).sort(), (a, b) => b - a).filter((gap) => gap > 1e-9 * (high - low));
  if (gaps.length === 0) return { start: low, width: 0 };
  const step = gaps.reduce((a, b) => Math.min(a, b));
  // Rice's rule.
  const bins = 2 * Math.cbrt(values.length);
  return { start: low - step / 2, width: step * Math.ceil((high - low) / bins / step) };
}

/** A histogram of permuted values, with one value marked. `axisFor` gives an axis that holds the values passed. */
export function nullDistribution(
  values: number[],
  mark: { value: number; label: string },
  axisFor: (values: number[]) => Axis,
): Drawing {
  const { start, width } = binning(values);
  const counts = new Map<number, number>();
  for (const value of values) {
    const bin = width && Math.floor((value - start) / width);
    counts.set(bin, (counts.get(bin) ?? 0) + 1);
  }
  const across = axisFor([start, start + (Math.max(...counts.keys()) + 1) * width, mark.value]);
  const [low, high] = across.domain;
  const up = { label: "Permutations (count)", domain: domainOf([0, 5, 1.1 * Math.max(...counts.values())]) };
  return plot(across, up, (x, y) => {
    const [at, top] = [x(mark.value), y(up.domain[1])];
    const toLeft = mark.value > (low + high) / 2;
    return [
      [...counts].map(([bin, count]) => {
        const [left, right] = [x(Math.max(low, start + bin * width)), x(Math.min(high, start + (bin + 1) * width))];
        return box(left, y(count), Math.max(2, right - left - 0.6), y(0) - y(count), PALE);
      }),
      line(at, y(0), at, top, ORANGE, 2),
      text(at + (toLeft ? -6 : 6), top + 9, mark.label, { anchor: toLeft ? "end" : "start", bold: true }),
    ];
  });
}
