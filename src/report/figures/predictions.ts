import { BLUE, type Drawing, dashedLine, dotSize, dots, ORANGE, type Point, withLegend } from "../charts/drawing.ts";
import { domainOf, plot, rowPlot } from "../charts/plot.ts";
import type { SamplePrediction } from "../samples.ts";
import { shareAxis } from "./metric-axis.ts";

/** Multiples of the golden ratio spread evenly, with no random numbers. */
const GOLDEN = (Math.sqrt(5) - 1) / 2;

/** A dot for each sample, in the row of its observed class: at its probability, or else its score. */
export function predictionStrips(samples: SamplePrediction[], classes: string[]): Drawing {
  const values = samples.map(({ probability, score }) => probability ?? score);
  const axis =
    samples[0].probability === undefined
      ? { label: `Score (higher favours ${classes[1]})`, domain: domainOf(values) }
      : shareAxis(
          `Probability of ${classes.length > 2 ? "the observed class" : classes[1]}`,
          domainOf([0.4, 0.6, ...values]),
        );
  const rowOf = new Map(classes.map((name, row) => [name, row]));
  const rows = { labels: classes, rowHeight: Math.max(30, 226 / classes.length), width: 340 };
  const drawing = rowPlot(rows, axis, (x, y) => {
    const [right, wrong]: Point[][] = [[], []];
    for (const [i, sample] of samples.entries()) {
      const row = rowOf.get(String(sample.observed));
      if (row === undefined) continue;
      const jitter = 0.7 * (((i * GOLDEN) % 1) - 0.5);
      (sample.predicted === sample.observed ? right : wrong).push([x(values[i]), y(row + jitter)]);
    }
    const size = dotSize(samples.length);
    return [dots(right, BLUE, size, 0.8), dots(wrong, ORANGE, size, 0.9)];
  });
  return withLegend(drawing, [
    { label: "Predicted correctly", colour: BLUE },
    { label: "Predicted wrongly", colour: ORANGE },
  ]);
}

export function predictedAgainstObserved(samples: SamplePrediction[], target: string): Drawing {
  const known = samples.filter(({ observed }) => observed !== null);
  const values = known.map(({ observed, predicted }): Point => [Number(observed), Number(predicted)]);
  const domain = domainOf(values.flat());
  return plot({ label: `Observed ${target}`, domain }, { label: `Predicted ${target}`, domain }, (x, y) => [
    dashedLine(x(domain[0]), y(domain[0]), x(domain[1]), y(domain[1])),
    dots(
      values.map(([observed, predicted]) => [x(observed), y(predicted)]),
      BLUE,
      dotSize(values.length),
      0.75,
    ),
  ]);
}
