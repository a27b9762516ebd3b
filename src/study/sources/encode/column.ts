import type { TableFeature } from "../../../image/types.ts";
import type { Column } from "../../../numeric/column.ts";
import { indexOfLevel } from "../../samples/levels.ts";
import type { ColumnKind } from "../../samples/rows.ts";

/** The columns of a table or of a matrix. */
export interface ColumnReader {
  names: string[];
  read(name: string, kind?: ColumnKind): Column;
}

/** A feature and its value in each row. */
export type Encoded = [TableFeature, Float32Array];

/** Faulty columns beyond this many are not listed: a wide table may have thousands with one cause. */
export const MOST_PROBLEMS = 20;

export function encode({ values, levels = [] }: Column, feature: TableFeature): Encoded {
  const level = feature.level === undefined ? undefined : indexOfLevel(levels, feature.level);
  const encoded = new Float32Array(values.length);
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    encoded[row] = (level === undefined || Number.isNaN(value) ? value : Number(value === level)) - feature.offset;
  }
  return [feature, encoded];
}
