/** Decides whether the separator in a cell such as `1,234` or `1.234` is a decimal mark or groups thousands. */
import { isMissing, readings, shortDecimal } from "./cells.ts";
import { getCell, type PackedRow } from "./packed-row.ts";

export type DecimalMark = "point" | "comma";

/** Bit flags for what the cells with only one reading show. */
const DECIMAL = { point: 1, comma: 2 };
const GROUPING = { point: 4, comma: 8 };
const HAS_TEXT = 16;

const OTHER_MARK = { point: "comma", comma: "point" } as const;
const [MINUS, POINT, ZERO] = [45, 46, 48];

/** Whether a cell that `shortDecimal` reads also has the form of grouped thousands: `12.345`, but not `0.345`. */
export function hasGroupedForm(text: string, start: number, end: number): boolean {
  const first = text.charCodeAt(start) === MINUS ? start + 1 : start;
  return end - first >= 5 && end - first <= 7 && text.charCodeAt(end - 4) === POINT && text.charCodeAt(first) !== ZERO;
}

/** Whether the row has a comma, or a cell that ends like `1.234.567`. Without either, every point is a decimal mark. */
export function mayUseDecimalComma({ text, ends }: PackedRow): boolean {
  if (text.includes(",") || text.includes("，")) return true;
  for (let column = 0, start = 0; column < ends.length; start = ends[column++]) {
    const end = ends[column];
    if (end - start > 8 && text.charCodeAt(end - 4) === POINT && text.charCodeAt(end - 8) === POINT) return true;
  }
  return false;
}

function getCellEvidence(row: PackedRow, column: number): number {
  if (row.numberFlags?.[column]) return 0;
  const [start, end] = [column ? row.ends[column - 1] : 0, row.ends[column]];
  const plain = shortDecimal(row.text, start, end);
  if (!Number.isNaN(plain) && hasGroupedForm(row.text, start, end)) return 0;
  const cell = getCell(row, column);
  if (!Number.isNaN(plain)) return cell.includes(".") ? DECIMAL.point : 0;
  const { point, comma } = readings(cell);
  if (Number.isNaN(point) && Number.isNaN(comma)) return isMissing(cell) ? 0 : HAS_TEXT;
  const [hasPoint, hasComma] = [cell.includes("."), cell.includes(",")];
  if (Number.isNaN(comma)) return (hasPoint ? DECIMAL.point : 0) | (hasComma ? GROUPING.comma : 0);
  return Number.isNaN(point) ? (hasComma ? DECIMAL.comma : 0) | (hasPoint ? GROUPING.point : 0) : 0;
}

/** Scans a column only when one of its cells has two readings, and the other columns only if that settles nothing. */
export class DecimalMarks {
  private readonly columnEvidence: (number | undefined)[];
  private tableEvidence?: number;

  constructor(
    private readonly rows: readonly PackedRow[],
    columnCount: number,
  ) {
    this.columnEvidence = new Array(columnCount);
  }

  /** The decimal mark of a cell whose one separator is `separator`. Undefined where the table does not settle it. */
  resolve(column: number, separator: DecimalMark): DecimalMark | undefined {
    const other = OTHER_MARK[separator];
    const own = this.getColumnEvidence(column);
    if (own & DECIMAL[separator]) return separator;
    if (own & GROUPING[separator]) return other;
    // Grouped thousands, or a decimal that was typed with the other mark.
    if (own & DECIMAL[other]) return undefined;
    // Other columns can confirm a decimal mark or cast doubt on it, but never multiply a value by 1000.
    const all = this.getTableEvidence();
    if (separator === "point")
      return all & DECIMAL.point || !(all & (DECIMAL.comma | GROUPING.point)) ? "point" : undefined;
    return all & DECIMAL.comma && !(all & (DECIMAL.point | GROUPING.comma)) ? "comma" : undefined;
  }

  private getColumnEvidence(column: number): number {
    let evidence = this.columnEvidence[column];
    if (evidence !== undefined) return evidence;
    evidence = 0;
    for (const row of this.rows) evidence |= getCellEvidence(row, column);
    this.columnEvidence[column] = evidence;
    return evidence;
  }

  /** A column with text, such as the lists `1,2` and `1,2,3`, is no evidence about the others. */
  private getTableEvidence(): number {
    if (this.tableEvidence !== undefined) return this.tableEvidence;
    let evidence = 0;
    for (let column = 0; column < this.columnEvidence.length && !(evidence & DECIMAL.point); column++) {
      const own = this.getColumnEvidence(column);
      if (!(own & HAS_TEXT)) evidence |= own;
    }
    this.tableEvidence = evidence;
    return evidence;
  }
}
