import { InputError } from "../../problems.ts";
import { listSome } from "../suggest.ts";
import { isMissing, looksNumeric } from "./cells.ts";
import { isAgeColumn, parseTopCodedAge } from "./conventions.ts";
import { unescapeFormula } from "./format.ts";
import { refuseAbove } from "./limits.ts";
import { getCell, type PackedRow, packRow } from "./packed-row.ts";
import { Table } from "./table.ts";
import type { CellAddress } from "./worksheet-xml.ts";

/** A row of the file, before it is known to be a title, the header or data. */
export interface RawRow {
  cells: string[];
  line: number;
  numberFlags?: Uint8Array;
}

/** How many rows at the top decide the delimiter and the header. */
export const PREVIEW_ROWS = 30;

const filled = ({ cells }: RawRow): number => cells.reduce((count, cell) => count + (cell ? 1 : 0), 0);
const extent = ({ cells }: RawRow): number => cells.findLastIndex(Boolean) + 1;
const isComment = (row: RawRow): boolean => /^#(\s|#|$)/.test(row.cells[0]);

/** The commonest value; of several, the largest. */
export function commonest(values: readonly number[]): number {
  const count = (value: number): number => values.filter((other) => other === value).length;
  return values.toSorted((a, b) => count(b) - count(a) || b - a)[0];
}

/** The header is the first row that spans the table. What stands above it is a title. */
function findHeader(top: readonly RawRow[]): number {
  const width = commonest(top.slice(-Math.ceil(top.length / 2)).map(extent));
  const spans = (row: RawRow): boolean =>
    extent(row) >= width && filled(row) >= Math.min(width, Math.max(2, width / 2));
  const found = top.findIndex(
    (row, index) =>
      spans(row) && !(isComment(row) && isWordsOnly(top[index + 1])) && !namesGroups(top.slice(index), width),
  );
  if (found <= 0) return 0;
  // A header that is too short must not turn the first person into the header.
  const above = top[found - 1];
  const isData = top[found].cells.some(looksNumeric) && filled(above) > 1 && !isComment(above);
  return isData && extent(above) >= width / 2 ? found - 1 : found;
}

function isWordsOnly(row: RawRow | undefined): boolean {
  return row !== undefined && !row.cells.some(looksNumeric);
}

/** A row such as `Person,Scores,,Volumes`: merged cells leave gaps, above a name for every column and then numbers. */
function namesGroups([groups, names, data]: readonly RawRow[], width: number): boolean {
  const hasGaps = groups.cells.slice(1, width).includes("") && isWordsOnly(groups);
  if (!hasGaps || !data || isWordsOnly(data)) return false;
  return isWordsOnly(names) && names.cells.filter((cell) => !isMissing(cell)).length === width;
}

/** R's `write.table` starts each row with its number, and gives that column no place in the header. */
function hasRowNumbers(header: RawRow, body: readonly RawRow[]): boolean {
  const isNumbered = ({ cells }: RawRow, index: number): boolean =>
    /^[1-9]\d*$/.test(cells[0]) && (index === 0 || Number(cells[0]) > Number(body[index - 1].cells[0]));
  const isLonger = (row: RawRow): boolean =>
    row.cells.length === header.cells.length + 1 && extent(row) > extent(header);
  return body.length > 0 && body.every((row, index) => isLonger(row) && isNumbered(row, index));
}

function isNumericColumn(rows: readonly RawRow[], column: number): boolean {
  const present = rows.map(({ cells }) => cells[column] ?? "").filter((cell) => !isMissing(cell));
  return present.length > 0 && present.every(looksNumeric);
}

/**
 * The second header row of an NIMH Data Archive export: no number above any column of numbers, and a first cell that
 * cannot be an id, since it repeats the column's name or is the only one with several words.
 */
function holdsDescriptions([first, ...rest]: readonly RawRow[], header: readonly string[]): boolean {
  if (rest.length < 2 || !isWordsOnly(first)) return false;
  const hasSeveralWords = ({ cells }: RawRow): boolean => /\s/.test(cells[0]);
  const isDescription = first.cells[0] === header[0] || (hasSeveralWords(first) && !rest.some(hasSeveralWords));
  return isDescription && first.cells.some((cell, column) => !isMissing(cell) && isNumericColumn(rest, column));
}

/** A row such as `,,years,mm`: text above columns of numbers, and nothing above ids or other text. */
function holdsUnits([first, ...rest]: readonly RawRow[]): boolean {
  const fits = (cell: string, column: number): boolean =>
    !cell || (!/\d/.test(cell[0]) && !isMissing(cell) && !looksNumeric(cell) && isNumericColumn(rest, column));
  return rest.length > 1 && first.cells.includes("") && first.cells.every(fits);
}

/** Turns a file's rows into a table as they arrive, so that they never all exist as separate cells. */
export class TableAssembler {
  private top: RawRow[] = [];
  private header?: string[];
  private hasHeader = true;
  private readonly rows: PackedRow[] = [];
  private readonly ragged: { line: number; cells: number }[] = [];
  private readonly skipped: number[] = [];
  /** Lone cells: footnotes if nothing follows them. */
  private loners: RawRow[] = [];

  constructor(private readonly file: string) {}

  add(cells: string[], line: number, numberFlags?: Uint8Array): void {
    refuseAbove("columns", cells.length, this.file);
    for (let column = 0; column < cells.length; column++) cells[column] = unescapeFormula(cells[column].trim());
    if (!cells.some(Boolean)) return;
    if (this.header) this.addData({ cells, line, numberFlags }, this.header);
    else if (this.top.push({ cells, line, numberFlags }) === PREVIEW_ROWS) this.start();
  }

  finish(otherNotes: string[] = [], uncalculatedCells: readonly CellAddress[] = []): Table {
    const { file, ragged } = this;
    if (!this.header && !this.top.length)
      throw new InputError({ code: "empty-table", file, message: "The table is empty." });
    const header = this.header ?? this.start();
    if (ragged.length) {
      const others = ragged.slice(1).map(({ line }) => line);
      throw new InputError({
        code: "ragged-row",
        file,
        line: ragged[0].line,
        message: `This row has ${ragged[0].cells} cells, but the header has ${header.length}.${others.length ? ` Other such lines: ${listSome(others)}.` : ""}`,
        remedy: "Give every row one cell for each column: n/a where a value is missing, quotes around a delimiter.",
      });
    }
    const skipped = [...this.skipped, ...this.loners.map(({ line }) => line)];
    const notes = skipped.length
      ? [`Lines of ${file} that are titles, units or notes were skipped: ${listSome(skipped)}.`]
      : [];
    for (const [column, name] of header.entries()) {
      const capped = isAgeColumn(name) && this.rows.find((row) => parseTopCodedAge(getCell(row, column)));
      if (capped)
        notes.push(`In "${name}" of ${file}, the top-coded age ${getCell(capped, column)} is read as its lower bound.`);
    }
    const dataLines = new Set(uncalculatedCells.length ? this.rows.map(({ line }) => line) : []);
    const uncalculatedLines = new Map<number, number>();
    for (const { row, column } of uncalculatedCells)
      if (dataLines.has(row)) uncalculatedLines.getOrInsert(column - 1, row);
    const metadata = { hasHeader: this.hasHeader, notes: [...otherNotes, ...notes], uncalculatedLines };
    return new Table(file, header, this.rows, metadata);
  }

  private start(): string[] {
    const at = findHeader(this.top);
    const first = this.top[at];
    const names = first.cells.slice(0, extent(first));
    this.hasHeader =
      !names.some(looksNumeric) || !names.every((cell) => looksNumeric(cell) || (cell && isMissing(cell)));
    const body = this.top.slice(this.hasHeader ? at + 1 : at);
    if (this.hasHeader && hasRowNumbers(first, body)) names.unshift("");
    const header = names.map((name, column) => (this.hasHeader ? name.normalize() : `column_${column + 1}`));
    this.skipped.push(...this.top.slice(0, at).map(({ line }) => line));
    if (this.hasHeader && (holdsUnits(body) || holdsDescriptions(body, header)))
      this.skipped.push(...body.splice(0, 1).map(({ line }) => line));
    this.header = header;
    this.top = [];
    for (const row of body) this.addData(row, header);
    return header;
  }

  private addData(row: RawRow, header: readonly string[]): void {
    const { cells, line } = row;
    if (header.every((name, column) => cells[column] === name) || (isComment(row) && cells.length !== header.length)) {
      this.skipped.push(line);
    } else if (header.length > 1 && extent(row) === 1 && /\s/.test(cells[0])) {
      this.loners.push(row);
    } else {
      for (const kept of [...this.loners, row]) this.keep(kept, header.length);
      this.loners = [];
    }
  }

  private keep(row: RawRow, width: number): void {
    if (row.cells.length < width || extent(row) > width) this.ragged.push({ line: row.line, cells: row.cells.length });
    this.rows.push(packRow(row.cells, row.line, row.numberFlags));
    refuseAbove("rows", this.rows.length, this.file);
    refuseAbove("cells", this.rows.length * width, this.file);
  }
}
