import { readFile } from "node:fs/promises";
import readSheets from "read-excel-file/node";
import { InputError } from "../../problems.ts";
import { checksumOf } from "../checksum.ts";
import { bare, didYouMean, listSome } from "../suggest.ts";
import { TableAssembler } from "./assemble.ts";
import type { TableOptions } from "./read.ts";
import { cellText, flagNumbers } from "./records.ts";
import type { Table } from "./table.ts";
import { repackWorkbook, unpackWorkbook, type Worksheet } from "./workbook-parts.ts";
import type { WorksheetLayout } from "./worksheet-xml.ts";

interface LoadedSheet {
  name: string;
  rows: unknown[][];
  layout: WorksheetLayout;
}

const formatNames = (sheets: readonly { name: string }[]): string => listSome(sheets.map(({ name }) => `"${name}"`));

/** The worksheet called `name` or, without a name, the visible ones. */
function selectWorksheets(worksheets: Worksheet[], name: string | undefined, file: string): Worksheet[] {
  if (name === undefined) return worksheets.filter(({ isHidden }) => !isHidden);
  // Excel's sheet names are case-insensitive.
  const named = worksheets.find((sheet) => sheet.name.toLowerCase() === name.toLowerCase());
  if (named) return [named];
  const names = worksheets.map((sheet) => sheet.name);
  const remedy = didYouMean(name, names) ?? `Its sheets are ${formatNames(worksheets)}.`;
  throw new InputError({ code: "unknown-sheet", file, message: `The workbook has no sheet "${name}".`, remedy });
}

async function loadSheets(bytes: Buffer, name: string | undefined, file: string): Promise<LoadedSheet[]> {
  try {
    const workbook = unpackWorkbook(bytes, file);
    const selected = selectWorksheets(workbook.worksheets, name, file);
    const { zip, layouts } = repackWorkbook(workbook, selected, file);
    const sheets = await readSheets(zip);
    return sheets.map(({ data }, index) => ({ name: selected[index].name, rows: data, layout: layouts[index] }));
  } catch (error) {
    if (error instanceof InputError) throw error;
    const message = `The file cannot be read as an xlsx workbook (${(error as Error).message.split("\n")[0]}).`;
    throw new InputError({ code: "bad-workbook", file, message, remedy: "Save it again as .xlsx or CSV." });
  }
}

/** A merged cell applies to each of its rows. It stays in its first column, so that a title does not become a header. */
function fillMergedCells({ rows, layout }: LoadedSheet): void {
  for (const [{ row, column }, last] of layout.mergedRanges) {
    const value = rows[row - 1]?.[column - 1] ?? null;
    if (value !== null) for (const cells of rows.slice(row, last.row)) cells[column - 1] = value;
  }
}

function assembleSheet(sheet: LoadedSheet, file: string, notes: string[]): Table {
  fillMergedCells(sheet);
  const assembler = new TableAssembler(file);
  for (const [index, cells] of sheet.rows.entries()) assembler.add(cells.map(cellText), index + 1, flagNumbers(cells));
  return assembler.finish(notes, sheet.layout.uncalculatedCells);
}

/** Whether another sheet's header also has the table's first named column. */
function hasSameIdColumn({ rows }: LoadedSheet, { header }: Table): boolean {
  const isIdName = (cell: unknown): boolean => bare(cellText(cell)) === bare(header.find(Boolean) ?? "");
  // A codebook lists the column names downwards, below its own header.
  const headerRow = rows.find((cells) => cells.filter((cell) => cell !== null).length > 1);
  return headerRow?.some(isIdName) ?? false;
}

/** Reads the sheet called `sheet`, or else the first visible one that holds a table. */
export async function readWorkbook(file: string, { sheet, checksums }: TableOptions): Promise<Table> {
  const bytes = await readFile(file);
  if (checksums) checksums[file] = checksumOf(bytes);
  const sheets = (await loadSheets(bytes, sheet, file)).filter(({ rows }) => rows.length > 0);
  const chosen = sheets.find(({ rows }) => rows.length > 1 && rows[0].length > 1) ?? sheets[0];
  if (!chosen) return new TableAssembler(file).finish();
  const others = sheets.filter((other) => other !== chosen);
  const notes = others.length
    ? [`The sheet "${chosen.name}" of ${file} was read, and not ${formatNames(others)}.`]
    : [];
  const table = assembleSheet(chosen, file, notes);
  const alternatives = others.filter((other) => hasSameIdColumn(other, table));
  if (!alternatives.length) return table;
  throw new InputError({
    code: "ambiguous-sheet",
    file,
    message: `Several sheets hold a table with the column "${table.header.find(Boolean)}": ${formatNames([chosen, ...alternatives])}.`,
    remedy:
      "Hide the other sheets, or save one as CSV. A study file can also name one with the key `sheet` beside the file's path.",
  });
}
