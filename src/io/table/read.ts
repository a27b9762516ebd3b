import { extname } from "node:path";
import { InputError } from "../../problems.ts";
import { readingFile } from "../files.ts";
import { readDelimited } from "./delimited.ts";
import { refuseAbove } from "./limits.ts";
import type { Table } from "./table.ts";

const WORKBOOKS = [".xlsx", ".xlsm"];
const OTHER_FORMATS = [".xls", ".ods", ".numbers", ".sav", ".dta", ".mat", ".rds", ".parquet", ".json", ".gz"];

export interface TableOptions {
  /** The name of the worksheet to read. A text file has none, and ignores it. */
  sheet?: string;
  /** Receives the checksum of the bytes that were parsed, under the file's path. */
  checksums?: Record<string, string>;
}

export const isWorkbook = (path: string): boolean => WORKBOOKS.includes(extname(path).toLowerCase());

/** Reads an xlsx workbook, or text whose cells are separated by tabs, semicolons, commas, bars or spaces. */
export function readTable(path: string, options: TableOptions = {}): Promise<Table> {
  return readingFile(path, async (bytes) => {
    const extension = extname(path).toLowerCase();
    if (OTHER_FORMATS.includes(extension)) {
      const message = `Tables are not read from ${extension} files.`;
      throw new InputError({ code: "table-format", file: path, message, remedy: "Save it as TSV, CSV or xlsx." });
    }
    if (isWorkbook(path)) {
      refuseAbove("workbookBytes", bytes, path);
      const { readWorkbook } = await import("./workbook.ts");
      return readWorkbook(path, options);
    }
    refuseAbove("textBytes", bytes, path);
    return readDelimited(path, bytes, options.checksums);
  });
}
