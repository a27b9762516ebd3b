/** Guesses, from a table's names and values, what its columns are for. */
import type { Table } from "../../io/table/table.ts";
import type { Column } from "../../numeric/column.ts";
import { ProblemList } from "../document/problems.ts";
import { distinctValues, type Rows } from "../samples/rows.ts";
import { isUnnamed } from "../sources/feature-columns.ts";

const ID_NAMES = [
  /^participant_id$/,
  /^(participant|subject|subj|sub|patient|person|record)[ _.-]?(id|code)?$/i,
  /^(id|eid|rid)$/i,
];
const TARGET_NAMES = [
  /^(group|diagnosis|dx|dx_group)$/i,
  /^(condition|class|label|target|status|outcome|responder)$/i,
  /group|diagnos/i,
];
const BACKGROUND = /^(sex|gender|site|scanner|hand|run|session|pair|fold)/i;
const IMAGE = /\.(nii|nii\.gz|img)$/i;

const firstMatch = (names: readonly string[], patterns: RegExp[]): string | undefined =>
  patterns.flatMap((pattern) => names.filter((name) => pattern.test(name)))[0];

export function guessSubject({ header }: Table): string {
  return firstMatch(header, ID_NAMES) ?? header.find((name) => !isUnnamed(name)) ?? header[0];
}

/** Columns that hold the paths of images. */
export function pathColumns(table: Table): string[] {
  const top = [...Array(Math.min(5, table.length)).keys()];
  return table.header.filter((_, column) => top.some((row) => IMAGE.test(table.cell(row, column))));
}

/** The columns that can be read and that vary, apart from ids and paths. */
export function variables(rows: Rows, subject: string): Column[] {
  const skipped = new Set([subject, ...pathColumns(rows.table)]);
  const ignored = new ProblemList();
  return rows.table.header
    .filter((name) => !skipped.has(name) && !isUnnamed(name))
    .flatMap((name) => ignored.attempt(() => rows.column(name)) ?? [])
    .filter(
      (column) => distinctValues(column).length > 1 && (column.levels?.length ?? 0) <= Math.max(2, rows.length / 4),
    );
}

/** By name; or else the first column of a few groups that is not, like sex or site, part of the background. */
export function guessTarget(columns: readonly Column[]): Column | undefined {
  const named = firstMatch(
    columns.map(({ name }) => name),
    TARGET_NAMES,
  );
  const isGrouping = (column: Column): boolean =>
    !BACKGROUND.test(column.name) && (column.levels !== undefined || distinctValues(column).length === 2);
  return columns.find(({ name }) => name === named) ?? columns.find(isGrouping);
}
