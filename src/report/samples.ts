import { greatest, mean, rollups } from "d3-array";
import type { PredictionRow } from "../results/types.ts";

/** One sample's held-out predictions, summed up over the repeats. */
export interface SamplePrediction {
  subject: string;
  row: number;
  observed: string | number | null;
  /** The mean value, or the class that was predicted most often. */
  predicted: string | number;
  repeats: number;
  /** In how many repeats the predicted class was the observed one. */
  correct: number;
  score: number;
  /** Of the positive class; with more than two classes, of the observed class. */
  probability?: number;
  /** At the prevalence that the study states. */
  adjusted?: number;
  /** Under `train_on`: whether it is outside the training domain. */
  isTransfer?: boolean;
}

function mostPredicted(rows: PredictionRow[]): string | number {
  if (rows.length === 1) return rows[0].predicted;
  const votes = rollups(
    rows,
    (same) => same.length,
    ({ predicted }) => predicted,
  );
  return greatest(votes, ([, count]) => count)?.[0] ?? rows[0].predicted;
}

/** From one model's rows of `predictions.tsv`. `classes` is 0 for regression. */
export function samplePredictions(predictions: PredictionRow[], classes: number): SamplePrediction[] {
  const samples = [...Map.groupBy(predictions, ({ row }) => row)].map(([row, rows]) => {
    const { subject, observed, extra } = rows[0];
    return {
      subject,
      row,
      observed,
      predicted: classes ? mostPredicted(rows) : (mean(rows, ({ predicted }) => Number(predicted)) ?? Number.NaN),
      repeats: rows.length,
      correct: rows.filter(({ predicted }) => predicted === observed).length,
      score: mean(rows, ({ score }) => score) ?? Number.NaN,
      probability: mean(rows, ({ probability, extra }) =>
        classes > 2 ? extra?.[`probability_${observed}`] : probability,
      ),
      adjusted: mean(rows, ({ extra }) => extra?.adjusted_probability),
      isTransfer: extra?.transfer === undefined ? undefined : extra.transfer === 1,
    };
  });
  return samples.sort((a, b) => a.row - b.row);
}
