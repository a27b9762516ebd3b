/** What a row of a table says about a run. */
import type { Table } from "../../../io/table/table.ts";
import { InputError } from "../../../problems.ts";
import { pathIn } from "../../document/document.ts";
import { fillPattern } from "../../pattern.ts";
import type { GlmDocument } from "../schema.ts";

/** The cells as they are written: `1,2` may be a list, and is parsed only if a study uses it as a number. */
export function ownColumns(table: Table, row: number, used: readonly (string | undefined)[]): Map<string, string> {
  const names = table.header.filter((name) => name && !used.includes(name));
  return new Map(names.map((name) => [name, table.cell(row, table.indexOf(name))]));
}

export function pathOf(
  document: GlmDocument,
  key: "bold" | "events" | "confounds" | "mask",
  table: Table,
  row: number,
): string | undefined {
  const pattern = document.value[key];
  if (pattern === undefined) return undefined;
  const path = fillPattern(pattern, table, row);
  if (path !== undefined) return pathIn(document, path);
  const message = `A cell that the pattern ${pattern} needs is empty.`;
  throw new InputError({ code: "missing-cell", file: table.file, line: table.line(row), key, message });
}
