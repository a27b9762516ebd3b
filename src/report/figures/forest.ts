import { BLUE, type Drawing, dashedLine, dots, line, ORANGE } from "../charts/drawing.ts";
import { rowPlot } from "../charts/plot.ts";
import { leadingMetric, metricText, type Scores } from "../metrics.ts";
import { metricAxis, type Outcome } from "./metric-axis.ts";

interface ForestRow extends Scores {
  label: string;
  emphasised?: boolean;
}

/** Each row's leading metric with its interval. */
export function forest(rows: ForestRow[], outcome: Outcome, chance?: number): Drawing {
  const name = leadingMetric(outcome.task);
  const values = rows.flatMap(({ metrics, intervals }) => [metrics[name] ?? Number.NaN, ...(intervals[name] ?? [])]);
  const axis = metricAxis(outcome, chance === undefined ? values : [...values, chance - 0.05, 1]);
  const labels = rows.map(({ label }) => label);
  return rowPlot({ labels, values: rows.map((row) => metricText(row, name)) }, axis, (x, y) => [
    chance !== undefined && dashedLine(x(chance), y(-0.5), x(chance), y(rows.length - 0.5)),
    rows.map(({ metrics, intervals, emphasised }, row) => {
      const [value, interval, colour] = [metrics[name], intervals[name], emphasised ? ORANGE : BLUE];
      return [
        interval && line(x(interval[0]), y(row), x(interval[1]), y(row), colour, 2),
        value !== undefined && dots([[x(value), y(row)]], colour, emphasised ? 11 : 8),
      ];
    }),
  ]);
}
