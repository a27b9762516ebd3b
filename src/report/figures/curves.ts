import type { ModelResult, Roc } from "../../results/types.ts";
import { BLUE, curve, type Drawing, dashedLine, dots, type Point, text } from "../charts/drawing.ts";
import { plot } from "../charts/plot.ts";
import { fixed } from "../format.ts";
import { shareAxis } from "./metric-axis.ts";

export function rocCurve({ false_positive_rate, true_positive_rate }: Roc, auc?: number): Drawing {
  return plot(shareAxis("False-positive rate, 1 − specificity"), shareAxis("Sensitivity"), (x, y) => [
    dashedLine(x(0), y(0), x(1), y(1)),
    curve(
      false_positive_rate.map((rate, i) => [x(rate), y(true_positive_rate[i])]),
      BLUE,
    ),
    auc !== undefined && text(x(0.97), y(0.07), `AUC ${fixed(auc, 2)}`, { anchor: "end", bold: true }),
  ]);
}

export function calibrationCurve(bins: NonNullable<ModelResult["calibration"]>): Drawing {
  const filled = bins.filter(({ count }) => count > 0);
  const most = Math.max(...filled.map(({ count }) => count));
  return plot(shareAxis("Predicted probability"), shareAxis("Observed frequency"), (x, y) => {
    const points = filled.map(({ predicted, observed }): Point => [x(predicted), y(observed)]);
    return [
      dashedLine(x(0), y(0), x(1), y(1)),
      curve(points, BLUE),
      points.map((point, i) => dots([point], BLUE, Math.max(4, 14 * Math.sqrt(filled[i].count / most)))),
    ];
  });
}
