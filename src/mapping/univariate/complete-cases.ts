/** A table's column is tested on the samples that have it. An imputed value would count as evidence. */
import type { TableLayout } from "../../image/types.ts";
import { type Features, selectColumns, wholeRow } from "../../numeric/features.ts";
import { groupIndices } from "../../numeric/vector.ts";
import { buildModel, type Design, type NoiseModel } from "./design.ts";
import { getResidualDf, type LinearModel } from "./linear-model.ts";

/** Columns that are missing in the same samples of a design, as plain data. */
export interface MissingPattern {
  columns: Int32Array;
  missingSamples: number[];
}

interface CompleteCases {
  columns: Int32Array;
  features: Features;
  model: LinearModel;
}

/** A table's rows with the offsets that were taken off for storage, which a one-sample test needs. */
export function absoluteRows(features: Features, layout: TableLayout): Float32Array[] {
  return Array.from({ length: features.rows }, (_, row) =>
    wholeRow(features, row).map((value, j) => value + layout.features[j].offset),
  );
}

export function findMissingPatterns(features: Features, { rows }: Design): MissingPattern[] {
  const missing = Array.from({ length: features.columns }, (): number[] => []);
  for (const [sample, row] of rows.entries()) {
    const values = wholeRow(features, row);
    for (let column = 0; column < values.length; column++)
      if (Number.isNaN(values[column])) missing[column].push(sample);
  }
  return Array.from(groupIndices(features.columns, (column) => missing[column].join()).values(), (columns) => ({
    columns: Int32Array.from(columns),
    missingSamples: missing[columns[0]],
  }));
}

/** The model of each pattern's complete cases. Patterns whose effect cannot be estimated are skipped. */
export function* listCompleteCases(
  features: Features,
  design: Design,
  noise: NoiseModel | undefined,
  patterns: MissingPattern[],
): Generator<CompleteCases> {
  for (const { columns, missingSamples } of patterns) {
    const model = buildModel(design, noise, new Set(missingSamples));
    if (model && getResidualDf(model) > 0) yield { columns, features: selectColumns(features, columns), model };
  }
}
