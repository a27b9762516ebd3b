import { createReadStream } from "node:fs";
import Papa from "papaparse";
import { InputError } from "../../problems.ts";
import { type Checksum, startChecksum } from "../checksum.ts";
import { decodeUtf8 } from "../text.ts";
import { TableAssembler } from "./assemble.ts";
import { collapseSpaces, findDelimiter } from "./delimiter.ts";
import type { Table } from "./table.ts";

const CHUNK_BYTES = 2 ** 23;

const normaliseNewlines = (text: string): string =>
  text.replace(/\r+\n?/g, (ends) => (ends.endsWith("\n") ? "\n" : "\n".repeat(ends.length)));

/** Chunks of a file's text that end at line ends, which are all turned into `\n`. The bytes go into `checksum`. */
async function* readChunks(path: string, size: number, checksum: Checksum): AsyncGenerator<string> {
  const decode = (parts: Buffer[]): string => normaliseNewlines(decodeUtf8(Buffer.concat(parts), path));
  let pending: Buffer[] = [];
  for await (const bytes of createReadStream(path, { highWaterMark: Math.min(CHUNK_BYTES, size + 1) })) {
    checksum.add(bytes);
    const end = bytes.length < CHUNK_BYTES ? 0 : bytes.lastIndexOf("\n") + 1;
    if (end) {
      yield decode([...pending, bytes.subarray(0, end)]);
      pending = [];
    }
    pending.push(bytes.subarray(end));
  }
  yield decode(pending);
}

const unquoteCell = (cell: string): string => /^"((?:[^"]|"")*)"$/.exec(cell)?.[1].replaceAll('""', '"') ?? cell;

/** Parses records with RFC 4180 quoting into a table, one chunk at a time. */
class RecordParser {
  private line = 1;
  /** The number of cells in the latest record that had several. */
  private width?: number;
  /** The start of a record whose quoted cell continues in the next chunk. */
  private pending = "";

  constructor(
    private readonly file: string,
    private readonly delimiter: string,
    private readonly table: TableAssembler,
  ) {}

  parseChunk(chunk: string): void {
    const { delimiter } = this;
    const text = this.pending + (delimiter === " " ? collapseSpaces(chunk) : chunk);
    let start = 0;
    Papa.parse<string[]>(text, {
      delimiter,
      newline: "\n",
      step: ({ data, errors, meta }) => {
        if (errors.some(({ code }) => code === "MissingQuotes")) return;
        this.addRecord(text.slice(start, meta.cursor), errors.length ? undefined : data);
        start = meta.cursor;
      },
    });
    this.pending = text.slice(start);
    if (this.pending.length > CHUNK_BYTES) this.flush();
  }

  flush(): void {
    if (this.pending) this.addRecord(this.pending, undefined);
    this.pending = "";
  }

  /** `cells` is undefined where the quotes in `text` are malformed. */
  private addRecord(text: string, cells: string[] | undefined): void {
    const lines = (text.endsWith("\n") ? text.slice(0, -1) : text).split("\n");
    // A doubled quote shows that the writer escapes quotes.
    if (cells && (lines.length === 1 || text.includes('""') || !this.areCompleteRows(lines))) {
      if (cells.length > 1) this.width = cells.length;
      this.table.add(cells, this.line);
    } else if (this.delimiter === "\t" && this.areCompleteRows(lines)) {
      // Most writers of TSV do not escape quotes, so these belong to the cells' text, as in quoted speech.
      for (const [offset, line] of lines.entries())
        this.table.add(line.split("\t").map(unquoteCell), this.line + offset);
    } else {
      throw new InputError({
        code: "bad-quote",
        file: this.file,
        line: this.line,
        message: cells
          ? `A quote in this row closes on line ${this.line + lines.length - 1}, although each line up to there is a complete row.`
          : "A quoted cell in this row does not end where its cell ends.",
        remedy: 'Close the quote, and write a quote inside a quoted cell as "".',
      });
    }
    this.line += lines.length;
  }

  /** Whether each line that is not empty has the table's width when quotes are ignored. */
  private areCompleteRows(lines: readonly string[]): boolean {
    return lines.every((line) => !line || line.split(this.delimiter).length === this.width);
  }
}

export async function readDelimited(path: string, size: number, checksums?: Record<string, string>): Promise<Table> {
  const table = new TableAssembler(path);
  const checksum = startChecksum();
  let parser: RecordParser | undefined;
  for await (const chunk of readChunks(path, size, checksum)) {
    parser ??= new RecordParser(path, findDelimiter(chunk), table);
    parser.parseChunk(chunk);
  }
  parser?.flush();
  if (checksums) checksums[path] = checksum.finish();
  return table.finish();
}
