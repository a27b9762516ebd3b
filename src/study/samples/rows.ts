import { unescapeMissingMarker } from "../../io/table/cells.ts";
import type { Table } from "../../io/table/table.ts";
import type { Column } from "../../numeric/column.ts";
import { InputError } from "../../problems.ts";
import { asList } from "../document/fields.ts";
import type { Study } from "../study.ts";
import { categoricalColumn, levelKey } from "./levels.ts";
import { createMarkLookup, type MissingMarks } from "./missing-marks.ts";

export type ColumnKind = "categorical" | "numeric";

/** `12%`, `35 years`, `<5`, `$20`, a date: measurements, which must not pass as categories. */
const MEASUREMENT = /^[^\p{L}\d]{0,3}\d/u;
const FEW_LEVELS = 6;

/** Some rows of a table, read with the study's `categorical`, `missing_values` and `decimal_mark`. */
export class Rows {
  private readonly categorical: Set<string>;
  private readonly getMarks: (name: string) => MissingMarks;

  constructor(
    readonly table: Table,
    private readonly study: Pick<Study, "categorical" | "missing_values" | "decimal_mark">,
    /** Rows of the table, from 0. */
    readonly indices: readonly number[] = Array.from({ length: table.length }, (_, row) => row),
  ) {
    this.categorical = new Set(asList(study.categorical));
    this.getMarks = createMarkLookup(study);
  }

  get length(): number {
    return this.indices.length;
  }

  /** The rows at these positions among the present ones. */
  pick(positions: readonly number[]): Rows {
    return new Rows(
      this.table,
      this.study,
      positions.map((position) => this.indices[position]),
    );
  }

  filter(keep: (position: number) => boolean): Rows {
    return this.pick([...this.indices.keys()].filter(keep));
  }

  line(position: number): number {
    return this.table.line(this.indices[position]);
  }

  /** Undefined where missing. */
  cells(name: string): (string | undefined)[] {
    const column = this.table.indexOf(name);
    const marks = this.getMarks(name);
    return this.indices.map((row) => {
      const isMarked = marks.numbers.size + marks.texts.size > 0 && Number.isNaN(this.readNumber(row, column, marks));
      return isMarked || this.table.isMissing(row, column)
        ? undefined
        : unescapeMissingMarker(this.table.cell(row, column));
    });
  }

  /** Without a `kind`, text is categorical and numbers are numeric. Throws where the cells are a mixture. */
  column(name: string, kind?: ColumnKind): Column {
    const { table, indices } = this;
    if (kind === "categorical" || (!kind && this.categorical.has(name)))
      return categoricalColumn(name, this.cells(name));
    const column = table.indexOf(name);
    const values = new Float64Array(indices.length);
    const marks = this.getMarks(name);
    const faulty: number[] = [];
    for (let i = 0; i < indices.length; i++) {
      const value = this.readNumber(indices[i], column, marks);
      if (value === undefined) faulty.push(indices[i]);
      values[i] = value ?? Number.NaN;
    }
    if (!faulty.length) return { name, values };

    const asText = categoricalColumn(name, this.cells(name));
    const numbers = values.filter(Number.isFinite).length;
    const measurements = asText.levels.filter((level) => MEASUREMENT.test(level));
    const isAmbiguous =
      measurements.length === asText.levels.length && measurements.some((level) => /^[\d.,]+$/.test(level));
    if (
      !kind &&
      numbers < faulty.length &&
      measurements.length <= Math.max(FEW_LEVELS, asText.levels.length / 2) &&
      !isAmbiguous
    )
      return asText;
    const problem = table.notNumbers(faulty, column);
    const cell = table.cell(faulty[0], column);
    const keyRemedy =
      problem.code === "ambiguous-number"
        ? " Or state `decimal_mark: point` or `decimal_mark: comma`."
        : /\d/.test(cell) || faulty.length > indices.length / 4
          ? " If the column is not needed, leave it out, as with `exclude`."
          : ` If it stands for a missing value, add \`missing_values: [${JSON.stringify(cell)}]\`.`;
    const alternative = kind ? "" : " If the column holds names, list it under `categorical`.";
    throw new InputError({ ...problem, remedy: problem.remedy + keyRemedy + alternative });
  }

  /** As `Table.number`, with NaN for whatever `missing_values` lists. */
  private readNumber(row: number, column: number, { numbers, texts }: MissingMarks): number | undefined {
    if (texts.size > 0 && texts.has(levelKey(this.table.cell(row, column)))) return Number.NaN;
    const value = this.table.number(row, column, this.study.decimal_mark);
    return numbers.size > 0 && numbers.has(value as number) ? Number.NaN : value;
  }
}

export function distinctValues({ values }: Column): number[] {
  return [...new Set(values)].filter((value) => !Number.isNaN(value));
}

/** Whether rows that agree on `column` always agree on `other`. Missing values agree with anything. */
export function determines(column: Pick<Column, "values">, other: Pick<Column, "values">): boolean {
  const seen = new Map<number, number>();
  return column.values.every((value, row) => {
    if (Number.isNaN(value) || Number.isNaN(other.values[row])) return true;
    return seen.getOrInsert(value, other.values[row]) === other.values[row];
  });
}
