/** The marks for a missing value of BIDS, R, pandas, Excel, SQL, Stata and SAS. */
const MISSING = /^(|n\/a|n\.a\.|na|nan|#n\/a|<na>|null|\.)$/i;

const PLAIN = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const POINT_DECIMAL = /^[+-]?([1-9]\d{0,2}([, ']\d{3})+|\d*)(\.\d*)?(e[+-]?\d+)?$/i;
const COMMA_DECIMAL = /^[+-]?([1-9]\d{0,2}([. ']\d{3})+|\d*)(,\d*)?(e[+-]?\d+)?$/i;
/** As East Asian keyboards type. Normalising all else too would turn 10² into 102. */
const FULL_WIDTH = /[＋-９]/g;

export function isMissing(cell: string): boolean {
  return MISSING.test(cell);
}

/** BIDS writes a missing value as `n/a`, so in an events table `NA` is a name, as of negative affect. */
export const isMissingCondition = (cell: string): boolean => cell !== "NA" && isMissing(cell);

/** Text that reads as missing, such as a condition named `NA`, is written with a leading apostrophe. */
export const escapeMissingMarker = (text: string): string => (text && isMissing(text) ? `'${text}` : text);

export const unescapeMissingMarker = (cell: string): string =>
  cell.length > 1 && cell[0] === "'" && isMissing(cell.slice(1)) ? cell.slice(1) : cell;

/** The number that a cell spells with a decimal point and nothing else, or NaN. */
export function plainNumber(cell: string): number {
  return PLAIN.test(cell) ? Number(cell) : Number.NaN;
}

const POWERS_OF_TEN = Array.from({ length: 16 }, (_, power) => Number(`1e${power}`));
const [MINUS, POINT, ZERO] = [45, 46, 48];

/**
 * The common case of `plainNumber`, without making a string: a decimal of up to 15 characters. Its digits and its power
 * of ten are both exact, so their quotient is correctly rounded (Clinger 1990). NaN for anything else.
 */
export function shortDecimal(text: string, start: number, end: number): number {
  const first = text.charCodeAt(start) === MINUS ? start + 1 : start;
  if (end - first > 15) return Number.NaN;
  let digits = 0;
  let point = -1;
  for (let at = first; at < end; at++) {
    const code = text.charCodeAt(at);
    if (code >= ZERO && code <= ZERO + 9) digits = 10 * digits + (code - ZERO);
    else if (code === POINT && point < 0) point = at;
    else return Number.NaN;
  }
  if (end - first <= (point < 0 ? 0 : 1)) return Number.NaN;
  return (first > start ? -digits : digits) / POWERS_OF_TEN[point < 0 ? 0 : end - point - 1];
}

/** What a cell would be if its table's decimal mark were a point, and if it were a comma. NaN where it cannot be. */
export function readings(cell: string): { point: number; comma: number } {
  const text = cell
    .replace(FULL_WIDTH, (sign) => sign.normalize("NFKC"))
    .replace("−", "-")
    .replace(/\s/g, " ")
    .replaceAll("’", "'");
  return {
    point: POINT_DECIMAL.test(text) ? plainNumber(text.replace(/[, ']/g, "")) : Number.NaN,
    comma: COMMA_DECIMAL.test(text) ? plainNumber(text.replace(/[. ']/g, "").replace(",", ".")) : Number.NaN,
  };
}

export function looksNumeric(cell: string): boolean {
  const { point, comma } = readings(cell);
  return !Number.isNaN(point) || !Number.isNaN(comma);
}
