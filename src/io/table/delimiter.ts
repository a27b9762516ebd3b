import Papa from "papaparse";
import { commonest, PREVIEW_ROWS } from "./assemble.ts";
import { looksNumeric } from "./cells.ts";

/** In order of preference: a table with semicolons may have a comma in every row. */
const DELIMITERS = ["\t", ";", ",", "|", " "];
/** A preferred delimiter must split at least this fraction of the rows that the best one splits. */
const MIN_ROW_FRACTION = 0.7;

/** Spaces align columns, so a run of them is one delimiter. */
export const collapseSpaces = (text: string): string => text.replace(/[ \t]+/g, " ").replace(/^ | $/gm, "");

/** The indices of the first rows that `delimiter` splits into the commonest number of cells. Empty if it is unfit. */
function findConsistentRows(text: string, delimiter: string, ignoresQuotes = false): Set<number> {
  const preview = delimiter === " " ? collapseSpaces(text.slice(0, 2 ** 16)) : text;
  const data = ignoresQuotes
    ? preview.split("\n", 2 * PREVIEW_ROWS).map((line) => line.split(delimiter))
    : Papa.parse<string[]>(preview, { delimiter, newline: "\n", preview: 2 * PREVIEW_ROWS }).data;
  const rows = data.filter((cells) => cells.some((cell) => cell.trim()));
  const split = rows.filter((cells) => cells.length > 1);
  const width = commonest(split.map((cells) => cells.length));
  const consistent = [...rows.keys()].filter((index) => rows[index].length === width);
  const isAligned = split.some((cells) => cells.every(looksNumeric));
  const isFit =
    split.length > rows.length / 2 && (delimiter !== " " || isAligned || consistent.length > rows.length / 2);
  return new Set(isFit ? consistent : []);
}

/** The delimiter that gives the most rows the same number of cells. */
export function findDelimiter(text: string): string {
  const candidates = DELIMITERS.map((delimiter) => ({ delimiter, rows: findConsistentRows(text, delimiter) }));
  // A TSV may have unescaped quotes, which would merge its rows.
  const literalRows = findConsistentRows(text, "\t", true);
  if (literalRows.size > candidates[0].rows.size) candidates[0].rows = literalRows;
  // A character inside the cells, as in `rest;nback`, splits the data rows but not the header above them.
  const missesHeader = (rows: Set<number>): boolean =>
    candidates.some(
      (other) => other.delimiter !== " " && other.rows.has(Math.min(...rows) - 1) && other.rows.isSupersetOf(rows),
    );
  const scores = candidates.map(({ rows }) => (missesHeader(rows) ? 0 : rows.size));
  const best = Math.max(...scores);
  return DELIMITERS[scores.findIndex((score) => score >= MIN_ROW_FRACTION * best)];
}
