import { checksumOf } from "../io/checksum.ts";
import { getRelativePath, resolvePath } from "../io/paths.ts";
import { didYouMean, listSome } from "../io/suggest.ts";
import { isWorkbook, readTable } from "../io/table/read.ts";
import { tableOfRecords } from "../io/table/records.ts";
import type { Table } from "../io/table/table.ts";
import { InputError } from "../problems.ts";
import { ValueAudit } from "./audit/values.ts";
import { pathIn, type SettingsDocument } from "./document/document.ts";
import { asList } from "./document/fields.ts";
import { listNamedPaths } from "./document/named-paths.ts";
import { ProblemList } from "./document/problems.ts";
import { type KeyPath, keyName } from "./document/validate.ts";
import { namedColumns } from "./samples/named-columns.ts";
import type { Allowance } from "./schema/allowances.ts";
import type { Study, TableInput } from "./study.ts";

export interface StudyFile extends SettingsDocument<Study> {
  /** Under `each`, every value would otherwise read the same tables again. */
  tables?: Map<string, Promise<[Table, string]>>;
  /** The columns that a trained model reads, which are matched as loosely as those that the study names. */
  modelColumns?: string[];
}

/** One reading of a study's inputs: what went wrong, what was decided, and what was read. */
export class Inputs {
  readonly study: Study;
  readonly notes = new Set<string>();
  readonly valueAudit = new ValueAudit();
  /** The columns of every table that was read. */
  readonly headers: (readonly string[])[] = [];
  /** Of every table that was read. */
  readonly tableChecksums: string[] = [];
  /** The rows that were left out of the study for a missing confound. */
  incompleteRowCount = 0;
  private readonly checksums = new Map<string, string>();
  private readonly tables: Map<string, Promise<[Table, string]>>;

  constructor(
    readonly document: StudyFile,
    readonly problems = new ProblemList(),
  ) {
    this.study = document.value;
    this.tables = document.tables ?? new Map();
  }

  refuse(key: KeyPath, code: string, message: string, remedy?: string): undefined {
    this.problems.add({ ...this.document.at(...key), code, message, remedy });
  }

  isAllowed(code: Allowance): boolean {
    return asList(this.study.allow).includes(code);
  }

  /** For input that is probably a mistake. Where the study lists `code` under `allow`, `message` becomes a note. */
  refuseUnlessAllowed(key: KeyPath, code: Allowance, message: string, remedy: string): undefined {
    if (this.isAllowed(code)) this.notes.add(`Allowed as \`${code}\`: ${message}`);
    else this.refuse(key, code, message, `${remedy} If this is intended, state \`allow: [${code}]\`.`);
  }

  path(path: string): string {
    return pathIn(this.document, path);
  }

  /** A file as results name it, wherever the study was run from. */
  nameOf(path: string): string {
    return getRelativePath(this.document.folder, path);
  }

  record(name: string, checksum: string): void {
    // A file that several sources share is read more than once, and one checksum must stand for every read.
    if (this.checksums.getOrInsert(name, checksum) === checksum) return;
    this.problems.add({
      code: "file-changed",
      file: this.path(name),
      message: "The file changed while the study was being read.",
      remedy: "Run the command again.",
    });
  }

  /** `checksums` is by path, as the readers fill it. */
  recordFiles(checksums: Record<string, string>): void {
    for (const [path, checksum] of Object.entries(checksums)) this.record(this.nameOf(path), checksum);
  }

  /** A superset of the files that the study names or that were read for it. */
  listFiles(): string[] {
    const readFiles = [...this.checksums.keys()].map((name) => resolvePath(this.document.folder, name));
    return [...listNamedPaths(this.document), ...readFiles];
  }

  allNotes(): string[] {
    return [...this.notes];
  }

  sortedChecksums(): Record<string, string> {
    return Object.fromEntries([...this.checksums].sort(([a], [b]) => (a < b ? -1 : 1)));
  }

  /** Throws where the table cannot be read, or has no header or no rows. */
  async table(input: TableInput, key: KeyPath, sheet?: string): Promise<Table> {
    const file = typeof input === "string" ? this.path(input) : keyName(key);
    if (sheet !== undefined && !isWorkbook(file))
      this.refuse(
        [...key.slice(0, -1), "sheet"],
        "unused-key",
        `${file} is not a workbook, and has no sheets.`,
        "Remove this key.",
      );
    const read = async (): Promise<[Table, string]> => {
      if (typeof input !== "string") return [tableOfRecords(input, file), checksumOf(JSON.stringify(input))];
      const checksums: Record<string, string> = {};
      return [await readTable(file, { sheet, checksums }), checksums[file]];
    };
    const [asWritten, checksum] = await this.tables.getOrInsertComputed(JSON.stringify([file, sheet]), read);
    const table = asWritten.spelledAs(namedColumns(this.study).concat(this.document.modelColumns ?? []));
    if (!table.length) throw new InputError({ code: "empty-table", file, message: "The table has no rows." });
    if (!table.hasHeader) {
      const remedy = "Add a first row with the columns' names, and a column of ids.";
      throw new InputError({ code: "no-header", file, message: "The table has only numbers, and no header.", remedy });
    }
    const name = typeof input === "string" ? this.nameOf(file) : file;
    this.record(name, checksum);
    this.tableChecksums.push(sheet === undefined ? checksum : `${checksum} ${sheet}`);
    this.headers.push(table.header);
    for (const note of table.notes) this.notes.add(note.replace(file, () => name));
    return table;
  }

  /** Reports the column, at the key that names it, if the table lacks it. */
  hasColumn(table: Table, name: string, key: KeyPath): boolean {
    if (table.has(name)) return this.problems.attempt(() => table.indexOf(name)) !== undefined;
    const remedy = didYouMean(name, table.header) ?? `Its columns are ${listSome(table.header, 12)}.`;
    this.refuse(key, "unknown-column", `${table.file} has no column "${name}".`, remedy);
    return false;
  }
}
