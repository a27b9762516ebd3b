import { startChecksum } from "../../io/checksum.ts";
import { createStore, writeRow } from "../../io/feature-store.ts";
import type { Column } from "../../numeric/column.ts";
import { asList } from "../document/fields.ts";
import type { Rows } from "../samples/rows.ts";
import { encodeAsSaved } from "./encode/as-saved.ts";
import type { ColumnReader } from "./encode/column.ts";
import { encodeForTraining } from "./encode/for-training.ts";
import { chooseColumns } from "./feature-columns.ts";
import type { FeatureLoader, FeatureRows, SourceRequest } from "./types.ts";

function matrixReader(
  { inputs, name, source }: SourceRequest,
  matrix: ArrayLike<number>[],
  rows: Rows,
): ColumnReader | undefined {
  const width = matrix[0].length;
  const names = source.columns
    ? asList(source.columns)
    : Array.from({ length: width }, (_, column) => `column_${column + 1}`);
  const places = new Map(names.map((column, place) => [column, place]));
  if (names.length !== width || places.size !== width) {
    return inputs.refuse(
      ["sources", name, "columns"],
      "wrong-length",
      `The matrix needs ${width} different names, one for each column.`,
    );
  }
  const checksum = startChecksum();
  for (const row of matrix) checksum.add(Float64Array.from(row));
  inputs.record(`sources.${name}.matrix`, checksum.finish());
  const read = (column: string): Column => {
    const place = places.get(column) as number;
    return { name: column, values: Float64Array.from(rows.indices.map((row) => matrix[row][place] ?? Number.NaN)) };
  };
  return { names, read };
}

function meanOf(values: Float32Array, rows: readonly number[]): number {
  const present = rows.map((row) => values[row]).filter(Number.isFinite);
  return present.reduce((sum, value) => sum + value, 0) / present.length;
}

export function prepareTable(
  request: SourceRequest,
  featureRows: FeatureRows,
  keys: readonly string[],
): FeatureLoader | undefined {
  const { inputs, name, source, saved } = request;
  const { rows, means } = featureRows;
  const reader: ColumnReader | undefined = source.matrix
    ? matrixReader(request, source.matrix, rows)
    : {
        names: saved ? [...rows.table.header] : chooseColumns(request, rows.table, keys),
        read: (column, kind) => rows.column(column, kind),
      };
  if (!reader) return;
  const encoded =
    saved?.layout.kind === "table"
      ? encodeAsSaved(request, reader, saved.layout.features)
      : encodeForTraining(request, reader, featureRows);
  if (!encoded.length) return;

  return async (options) => {
    const features = createStore(rows.length + means.length, encoded.length, options);
    const columns = encoded.map(([, values]) => values);
    const values = new Float32Array(encoded.length);
    let imputedValues = 0;
    for (let row = 0; row < features.rows; row++) {
      const parts = means[row - rows.length];
      for (let column = 0; column < values.length; column++) {
        values[column] = parts ? meanOf(columns[column], parts) : columns[column][row];
        // A missing category counts once, not once for each level.
        if (!parts && Number.isNaN(values[column]) && encoded[column - 1]?.[0].column !== encoded[column][0].column)
          imputedValues++;
      }
      writeRow(features, row, 0, values);
    }
    if (imputedValues)
      inputs.notes.add(`${name}: missing values: ${imputedValues}. A model imputes them from its training rows.`);
    const layout = { kind: "table" as const, features: encoded.map(([feature]) => feature) };
    return { features, layout, hasMissingValues: imputedValues > 0, facts: { imputedValues, voxelsLost: [] } };
  };
}
