import type { TableFeature } from "../../../image/types.ts";
import { listSome } from "../../../io/suggest.ts";
import { withLevels } from "../../samples/levels.ts";
import { withinRange } from "../../samples/magnitude.ts";
import type { SourceRequest } from "../types.ts";
import { type ColumnReader, type Encoded, encode, MOST_PROBLEMS } from "./column.ts";

/** Encodes the columns as a trained model saw them. A level that it never saw is 0 in each of its features. */
export function encodeAsSaved(
  { inputs, name, source, saved }: SourceRequest,
  reader: ColumnReader,
  features: readonly TableFeature[],
): Encoded[] {
  // Columns without names are matched by index, so one more would shift the rest.
  const width = reader.names.length;
  if (source.matrix && !source.columns && width !== (saved?.matrixWidth ?? width)) {
    const message = `The matrix has ${width} columns, and the model was trained on ${saved?.matrixWidth}.`;
    inputs.refuse(["sources", name, "matrix"], "wrong-length", message, "Give the training columns, in their order.");
    return [];
  }
  const featuresByColumn = Map.groupBy(features, ({ column }) => column);
  const present = new Set(reader.names);
  const lacking = [...featuresByColumn.keys()].filter((column) => !present.has(column));
  if (lacking.length) {
    inputs.refuse(
      ["sources", name],
      "unknown-column",
      `The model needs columns that this source lacks: ${listSome(lacking, 20)}.`,
    );
    return [];
  }
  const most = inputs.problems.count + MOST_PROBLEMS;
  const emptyColumns: string[] = [];
  const encodedFeatures = [...featuresByColumn].flatMap(([columnName, own]) => {
    if (inputs.problems.count >= most) return [];
    const encoded = inputs.problems.attempt(() => {
      const known = own.flatMap(({ level }) => level ?? []);
      const column = withinRange(reader.read(columnName, known.length ? "categorical" : "numeric"));
      inputs.valueAudit.inspect(column);
      if (column.values.every(Number.isNaN)) emptyColumns.push(columnName);
      const aligned = column.levels ? withLevels(column, known) : column;
      const unseen = aligned.levels?.slice(known.length) ?? [];
      if (unseen.length)
        inputs.notes.add(`${name}: the model never saw these values of "${column.name}": ${listSome(unseen)}.`);
      return own.map((feature) => encode(aligned, feature));
    });
    return encoded ?? [];
  });
  // A source without any value is withheld, not imputed.
  if (emptyColumns.length && emptyColumns.length < featuresByColumn.size)
    inputs.notes.add(
      `${name}: these columns are missing in every row, and are imputed: ${listSome(emptyColumns, 20)}.`,
    );
  return encodedFeatures;
}
