import { InputError, type Problem } from "../../problems.ts";
import { bare, didYouMean, listSome } from "../suggest.ts";
import { isMissing, plainNumber, readings, shortDecimal } from "./cells.ts";
import { findParcelColumns, isAgeColumn, parseTopCodedAge } from "./conventions.ts";
import { type DecimalMark, DecimalMarks, hasGroupedForm, mayUseDecimalComma } from "./decimal-marks.ts";
import { getCell, type PackedRow } from "./packed-row.ts";

export interface TableMetadata {
  hasHeader: boolean;
  /** What was skipped, in sentences. */
  notes: readonly string[];
  /** By column, the first line with a formula whose result the workbook does not hold. */
  uncalculatedLines?: ReadonlyMap<number, number>;
  /** The header as it is in the file, if columns were renamed since. */
  originalHeader?: readonly string[];
}

/** A table of trimmed text. Rows and columns are counted from 0. */
export class Table {
  readonly length: number;
  readonly hasHeader: boolean;
  readonly notes: readonly string[];
  private readonly positions = new Map<string, number[]>();
  private readonly decimalMarks: DecimalMarks;
  private hasOnlyDecimalPoints?: boolean;
  private parcelColumns?: Set<number>;

  constructor(
    readonly file: string,
    /** `column_1`, `column_2`… in a file that has only numbers. A column without a name has an empty one. */
    readonly header: readonly string[],
    private readonly rows: readonly PackedRow[],
    private readonly metadata: TableMetadata = { hasHeader: true, notes: [] },
  ) {
    this.length = rows.length;
    this.hasHeader = metadata.hasHeader;
    this.notes = metadata.notes;
    this.decimalMarks = new DecimalMarks(rows, header.length);
    header.forEach((name, column) => {
      if (!this.positions.get(name)?.push(column)) this.positions.set(name, [column]);
    });
  }

  /** Renames `Participant ID` to `participant_id` where that is among the names, so that later checks are exact. */
  spelledAs(names: readonly string[]): Table {
    const named = new Set(names);
    // Of several spellings the earliest counts, so a feature cannot rename the target away.
    const lacking = new Map(
      [...named].reverse().flatMap((name) => (this.has(name) ? [] : [[bare(name), name] as const])),
    );
    if (!lacking.size) return this;
    const header = this.header.map((name) => (named.has(name) ? name : (lacking.get(bare(name)) ?? name)));
    return new Table(this.file, header, this.rows, { originalHeader: this.header, ...this.metadata });
  }

  firstRows(count: number): Table {
    return new Table(this.file, this.header, this.rows.slice(0, count), this.metadata);
  }

  has(name: string): boolean {
    return this.positions.has(name);
  }

  /** The header's own spelling of a name, whatever its case, spaces, hyphens and underscores. */
  spelling(name: string): string {
    return this.has(name) ? name : (this.header.find((own) => bare(own) === bare(name)) ?? name);
  }

  /** Throws where no column has this name, or several that differ, or where its values are not in the file. */
  indexOf(name: string): number {
    const [first, ...others] = this.positions.get(name) ?? [];
    if (first === undefined) {
      const remedy = didYouMean(name, this.header) ?? `Its columns are ${listSome(this.header, 12)}.`;
      throw new InputError({
        code: "unknown-column",
        file: this.file,
        message: `There is no column "${name}".`,
        remedy,
      });
    }
    if (others.some((other) => this.rows.some((_, row) => this.cell(row, other) !== this.cell(row, first)))) {
      const message = `${others.length + 1} different columns are named "${name}".`;
      throw new InputError({ code: "duplicate-column", file: this.file, message, remedy: "Rename all but one." });
    }
    const line = this.metadata.uncalculatedLines?.get(first);
    if (line !== undefined) {
      const message = `The column "${name}" has a formula whose result the workbook does not hold.`;
      const remedy = "Open the workbook in a spreadsheet program, recalculate it and save it.";
      throw new InputError({ code: "uncalculated-formula", file: this.file, line, message, remedy });
    }
    return first;
  }

  /** The line of the file on which a row starts, from 1. */
  line(row: number): number {
    return this.rows[row].line;
  }

  cell(row: number, column: number): string {
    return getCell(this.rows[row], column);
  }

  text(name: string): string[] {
    const column = this.indexOf(name);
    return this.rows.map((_, row) => this.cell(row, column));
  }

  /** Whether a cell is a marker such as `n/a`, or FreeSurfer's 0 for a parcel that the participant lacks. */
  isMissing(row: number, column: number): boolean {
    const cell = this.cell(row, column);
    return isMissing(cell) || (this.isParcelColumn(column) && this.parseNumber(this.rows[row], column) === 0);
  }

  /**
   * NaN where the cell is missing; undefined where it is no finite number, or could be either of two. `decimalMark`
   * settles a cell that the table itself does not.
   */
  number(row: number, column: number, decimalMark?: DecimalMark): number | undefined {
    const { text, ends } = this.rows[row];
    this.hasOnlyDecimalPoints ??= !this.rows.some(mayUseDecimalComma);
    const short = this.hasOnlyDecimalPoints
      ? shortDecimal(text, column ? ends[column - 1] : 0, ends[column])
      : Number.NaN;
    const value = Number.isNaN(short) ? this.parseNumber(this.rows[row], column, decimalMark) : short;
    return value === 0 && this.isParcelColumn(column) ? Number.NaN : value;
  }

  /** NaN where missing. Throws, naming the cells, where any is not a number. */
  numbers(name: string): Float64Array {
    const column = this.indexOf(name);
    const values = this.rows.map((_, row) => this.number(row, column));
    const faulty = values.flatMap((value, row) => (value === undefined ? [row] : []));
    if (faulty.length) throw new InputError(this.notNumbers(faulty, column));
    return Float64Array.from(values as number[]);
  }

  /** The problem of cells for which `number` gives no answer. */
  notNumbers(rows: readonly number[], column: number): Problem {
    const cell = this.cell(rows[0], column);
    const others = rows.slice(1).map((row) => `"${this.cell(row, column)}" on line ${this.line(row)}`);
    const place = { file: this.file, line: this.line(rows[0]) };
    const subject = `"${cell}" in the column "${this.header[column]}"`;
    const { point, comma } = readings(cell);
    if (Number.isFinite(point) && Number.isFinite(comma)) {
      const remedy = "Save the table with decimal points and without thousands separators.";
      return { ...place, code: "ambiguous-number", message: `${subject} could be ${point} or ${comma}.`, remedy };
    }
    const message = `${subject} is not a number${others.length ? `; nor is ${listSome(others, 4)}` : ""}.`;
    return { ...place, code: "not-a-number", message, remedy: "Write a plain number, or n/a if the value is missing." };
  }

  private parseNumber(row: PackedRow, column: number, decimalMark?: DecimalMark): number | undefined {
    const { text, ends, numberFlags } = row;
    const start = column ? ends[column - 1] : 0;
    const short = shortDecimal(text, start, ends[column]);
    if (numberFlags?.[column]) return Number.isNaN(short) ? Number(getCell(row, column)) : short;
    if (!Number.isNaN(short)) {
      if (!hasGroupedForm(text, start, ends[column]) || this.decimalMarks.resolve(column, "point") === "point")
        return short;
    }
    const cell = getCell(row, column);
    // No program groups the digits of a number with an exponent or a plus sign.
    const plain = Number.isNaN(short) ? plainNumber(cell) : Number.NaN;
    if (Number.isFinite(plain)) return plain;
    if (isMissing(cell)) return Number.NaN;
    const values = readings(cell);
    const possible = [...new Set([values.point, values.comma])].filter(Number.isFinite);
    if (!possible.length) return isAgeColumn(this.header[column]) ? parseTopCodedAge(cell) : undefined;
    if (possible.length === 1) return possible[0];
    const mark = this.decimalMarks.resolve(column, /[,，]/.test(cell) ? "comma" : "point") ?? decimalMark;
    return mark && values[mark];
  }

  /** A column with negative values holds differences or z-scores, in which 0 is a value. -999 is a missing-value code. */
  private isParcelColumn(column: number): boolean {
    this.parcelColumns ??= new Set(
      findParcelColumns(this.metadata.originalHeader ?? this.header).filter(
        (index) =>
          !this.rows.some((row) => /^[-−](?!9+$)[\d.]/.test(getCell(row, index))) &&
          // A parcel is absent in few people. A measure that is often 0, such as a haematoma's thickness, is no parcel's.
          this.rows.filter((row) => /^0([.,]0*)?$/.test(getCell(row, index))).length <=
            Math.max(1, this.rows.length / 5),
      ),
    );
    return this.parcelColumns.has(column);
  }
}
