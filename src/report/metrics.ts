import type { Task } from "../models/settings.ts";
import type { Evaluation } from "../results/types.ts";
import type { MetricName } from "../stats/held-out.ts";
import { leadingMetric as leadingMetricOf } from "../stats/metrics.ts";
import { fixed, MISSING, percent, significant } from "./format.ts";

export type Scores = Pick<Evaluation, "metrics" | "intervals">;

interface MetricStyle {
  label: string;
  meaning: string;
  format: (value: number) => string;
}

const share = (value: number): string => percent(value, 1);
const twoDecimals = (value: number): string => fixed(value, 2);

export const METRICS: Record<MetricName, MetricStyle> = {
  balanced_accuracy: {
    label: "Balanced accuracy",
    meaning: "The mean of each class's accuracy",
    format: share,
  },
  accuracy: { label: "Accuracy", meaning: "The proportion classified correctly", format: share },
  sensitivity: { label: "Sensitivity", meaning: "The true-positive rate", format: share },
  specificity: { label: "Specificity", meaning: "The true-negative rate", format: share },
  auc: { label: "AUC", meaning: "How well the scores rank the classes: 0.5 is chance, 1 perfect", format: twoDecimals },
  brier: {
    label: "Brier score",
    meaning: "The squared error of the probabilities: lower is better",
    format: (value) => fixed(value, 3),
  },
  rmse: { label: "RMSE", meaning: "Root mean squared error, in the target's units", format: significant },
  mae: { label: "MAE", meaning: "Mean absolute error, in the target's units", format: significant },
  r: { label: "Correlation r", meaning: "Between predicted and observed values", format: twoDecimals },
  r2: { label: "R²", meaning: "The proportion of variance explained: 0 is as good as the mean", format: twoDecimals },
};

export const leadingMetric = (task: Task): MetricName => leadingMetricOf(task === "regression" ? 0 : 2);

/** The metrics that stand beside each other in a table, the leading one first. Rows of one class have only an accuracy. */
export function listTableMetrics(rows: Scores[], task: Task): MetricName[] {
  if (task === "regression") return ["rmse", "r2", "r"];
  const balancedCount = rows.filter(({ metrics }) => metrics.balanced_accuracy !== undefined).length;
  const accuracies: MetricName[] =
    balancedCount === 0
      ? ["accuracy"]
      : balancedCount < rows.length
        ? ["balanced_accuracy", "accuracy"]
        : ["balanced_accuracy"];
  return [...accuracies, "sensitivity", "specificity", "auc"];
}

export function metricText({ metrics }: Scores, name: MetricName): string {
  return METRICS[name].format(metrics[name] ?? Number.NaN);
}

export function intervalText({ intervals }: Scores, name: MetricName): string {
  return intervals[name]?.map(METRICS[name].format).join(" to ") ?? MISSING;
}

/** Rises with quality, whatever the task. */
export function merit({ metrics }: Scores): number {
  return metrics.balanced_accuracy ?? metrics.accuracy ?? -(metrics.rmse ?? Number.POSITIVE_INFINITY);
}
