import { plainNumber } from "./cells.ts";

export type Cell = string | number | boolean | null | undefined;

/** A spreadsheet runs text that starts like this as a formula, unless an apostrophe stands before it. */
const FORMULA = /^'*[=+\-@]./s;

export function unescapeFormula(cell: string): string {
  return cell[0] === "'" && FORMULA.test(cell) ? cell.slice(1) : cell;
}

function formatCell(value: Cell): string {
  if (value === null || value === undefined || Number.isNaN(value)) return "n/a";
  if (typeof value !== "string") return String(value);
  const text = FORMULA.test(value.trimStart()) && Number.isNaN(plainNumber(value)) ? `'${value}` : value;
  return /["\t\n\r]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** Tab-separated text in which every cell stays one cell, and none is a formula. Null and NaN become `n/a`. */
export function formatTsv(header: readonly string[], rows: Iterable<readonly Cell[]>): string {
  return [header, ...rows].map((row) => `${row.map(formatCell).join("\t")}\n`).join("");
}
