/** Rewrites a worksheet into the form that `read-excel-file` reads correctly, and extracts its layout. */

/** Rows and columns are counted from 1. */
export interface CellAddress {
  row: number;
  column: number;
}

export interface WorksheetLayout {
  /** The reader fills a rectangle out to the furthest cell, however few there are. Merged cells count again. */
  cellCount: number;
  mergedRanges: [first: CellAddress, last: CellAddress][];
  /** Formulas whose result the file does not hold. */
  uncalculatedCells: CellAddress[];
}

/** The opening tag of a row or cell and, if a formula follows it, that element and its stored value. */
const ROW_OR_CELL =
  /<((?:\w+:)?(row|c))((?:\s[^<>]*)?|\/)>(?=(\s*<(?:\w+:)?f\b[^<>]*>(?:[^<]*<\/(?:\w+:)?f>)?\s*(?:<(?:\w+:)?v\b[^<>]*>([^<]*))?)?)/g;
const REFERENCE = /\sr\s*=\s*["']([^"']*)/;
const ERROR_TYPE = /(\st\s*=\s*["'])e(?=["'])/;
const TEXT_TYPE = /\st\s*=\s*["'](str|inlineStr)["']/;
const MERGED_RANGE = /<(?:\w+:)?mergeCell\s[^<>]*?ref\s*=\s*["'](\w+):(\w+)/g;
const LETTER_A = 65;

function parseAddress(reference: string): CellAddress {
  let column = 0;
  let index = 0;
  for (; reference.charCodeAt(index) >= LETTER_A; index++)
    column = 26 * column + reference.charCodeAt(index) - LETTER_A + 1;
  return { row: Number(reference.slice(index)) || 0, column };
}

function formatColumn(column: number): string {
  return column > 0
    ? formatColumn(Math.floor((column - 1) / 26)) + String.fromCharCode(LETTER_A + ((column - 1) % 26))
    : "";
}

/** Gives every row and cell its optional `r` attribute, and turns error cells such as `#DIV/0!` into their text. */
export function normaliseWorksheet(
  source: string,
  needsCalculation: boolean,
): { xml: string; layout: WorksheetLayout } {
  let [row, column, rowCount, columnCount] = [0, 0, 0, 1];
  const uncalculatedCells: CellAddress[] = [];
  function rewriteTag(
    tag: string,
    name: string,
    kind: string,
    attributes: string,
    formula?: string,
    value?: string,
  ): string {
    const reference = REFERENCE.exec(attributes)?.[1];
    if (kind === "row") [row, column] = [reference ? parseAddress(reference).row : row + 1, 0];
    else ({ row, column } = reference ? parseAddress(reference) : { row, column: column + 1 });
    if (!attributes.endsWith("/")) {
      rowCount = Math.max(rowCount, row);
      columnCount = Math.max(columnCount, column);
    }
    // openpyxl stores no result for a formula, and XlsxWriter stores 0.
    if (formula && (value ? needsCalculation && value === "0" : !TEXT_TYPE.test(attributes)))
      uncalculatedCells.push({ row, column });
    if (reference && !ERROR_TYPE.test(attributes)) return tag;
    const added = reference ? "" : ` r="${formatColumn(column)}${row}"`;
    return `<${name}${added}${attributes.replace(ERROR_TYPE, "$1str")}>`;
  }
  const xml = source.replace(ROW_OR_CELL, rewriteTag);
  const mergedRanges = [...source.matchAll(MERGED_RANGE)].map(([, first, last]): [CellAddress, CellAddress] => {
    const end = parseAddress(last);
    return [parseAddress(first), { ...end, row: Math.min(end.row, rowCount) }];
  });
  const mergedCount = mergedRanges.reduce((total, [first, last]) => total + Math.max(0, last.row - first.row), 0);
  return { xml, layout: { cellCount: rowCount * columnCount + mergedCount, mergedRanges, uncalculatedCells } };
}
