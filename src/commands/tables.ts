import { type Cell, formatTsv } from "../io/table/format.ts";
import type { Column } from "../numeric/column.ts";
import type { FeatureRow, MapKind, PredictionRow, WithheldPrediction } from "../results/types.ts";
import type { HeldOut } from "../stats/held-out.ts";
import { adjustToPrevalence } from "../stats/priors.ts";

interface RowLabels {
  model: string;
  subject: Column;
  /** For each sample, its row in the samples table. */
  tableRows: ArrayLike<number>;
  classes?: string[];
  /** The share of positives that the probabilities assume, and the one that the study asks for. */
  prevalence?: { from: number; to: number };
  /** |w| of the model that predicted an entry. */
  normOf?: (entry: number) => number | undefined;
}

/** With more than two classes, `score` and `probability` are those of the predicted one. */
export function predictionRows(
  heldOut: HeldOut,
  { model, subject, tableRows, classes, prevalence, normOf }: RowLabels,
): PredictionRow[] {
  const outputs = heldOut.score.length / heldOut.sample.length;
  const named = (value: number): string | number => classes?.[value] ?? value;
  const rows = Array.from(heldOut.sample, (sample, entry): PredictionRow => {
    const [observed, predicted] = [heldOut.observed[entry], heldOut.predicted[entry]];
    const at = entry * outputs + (outputs > 1 ? predicted : 0);
    const [score, probability, norm] = [heldOut.score[at], heldOut.probability?.[at], normOf?.(entry)];
    const extra: [string, number][] = norm ? [["distance", score / norm]] : [];
    if (probability !== undefined && outputs === 1 && prevalence) {
      extra.push(["adjusted_probability", adjustToPrevalence(probability, prevalence.from, prevalence.to)]);
    }
    for (let k = 0; heldOut.probability && outputs > 1 && k < outputs; k++) {
      extra.push([`probability_${named(k)}`, heldOut.probability[entry * outputs + k]]);
    }
    return {
      model,
      subject: (subject.levels as string[])[subject.values[sample]],
      row: tableRows[sample],
      repeat: heldOut.repeat[entry] + 1,
      fold: heldOut.fold[entry] + 1,
      observed: Number.isNaN(observed) ? null : named(observed),
      predicted: named(predicted),
      score,
      probability: probability ?? null,
      extra: extra.length ? Object.fromEntries(extra) : undefined,
    };
  });
  return rows.sort((a, b) => a.repeat - b.repeat || a.row - b.row);
}

const FIXED = ["row", "repeat", "fold", "observed", "predicted", "score", "probability"] as const;

/** The rows of `withheld` come last, with a `withheld` column that holds their reasons. */
export function predictionsTsv(
  rows: PredictionRow[],
  subjectColumn: string,
  withheld: WithheldPrediction[] = [],
): string {
  const extras = [
    ...new Set(rows.flatMap(({ extra }) => Object.keys(extra ?? {}))),
    ...(withheld.length ? ["withheld"] : []),
  ];
  const isTaken = ["model", ...FIXED, ...extras].includes(subjectColumn);
  const all: (Partial<Omit<PredictionRow, "extra">> & { extra?: Record<string, Cell> })[] = [
    ...rows,
    ...withheld.map(({ reason, ...row }) => ({ ...row, extra: { withheld: reason } })),
  ];
  return formatTsv(
    ["model", isTaken ? "subject" : subjectColumn, ...FIXED, ...extras],
    all.map((row) => [
      row.model,
      row.subject,
      ...FIXED.map((name) => row[name]),
      ...extras.map((name) => row.extra?.[name]),
    ]),
  );
}

export function featuresTsv(rows: FeatureRow[]): string {
  const kinds = [...new Set(rows.flatMap(({ values }) => Object.keys(values) as MapKind[]))];
  return formatTsv(
    ["model", "feature", ...kinds],
    rows.map(({ model, feature, values }) => [model, feature, ...kinds.map((kind) => values[kind])]),
  );
}
