import { plainNumber } from "../../io/table/cells.ts";
import type { Column } from "../../numeric/column.ts";
import type { Level } from "../study.ts";

/** Beyond this many characters, different whole numbers may share a float64. */
const EXACT_DIGITS = 15;

const REFERENCE =
  /^((healthy|normal)([ _-]?\w+)?|controls?|ctrl|ctl|con|hc|hv|nc|cn|cu|cognitively[ _-]?(normal|unimpaired)|stable|smci|-|tdc?|typical\w*|comparison|unaffected|no|none|false|negative|absent|baseline|rest|neutral|placebo|sham|pre|(non|never|not[ _-]|no[ _-]).+)$/;

/** Alleles and genotypes (`a`, `Aa`, `A/a`, `AaBb`), apart from the initials of sex, yes and no, and left and right. */
const ALLELES = /^(?![mfynlr]$)(\p{L}|((\p{L})[/|]?\3)+)$/iu;
/** A code such as `aB`, which no slip in capitalising a word produces. */
const MIXED_CASE_CODE = /^(?=.{2,3}$).*\p{Ll}\p{Lu}/u;

const normaliseText = (text: string): string =>
  text
    .normalize("NFKC")
    .replace(/\s+/g, " ")
    .replace(/(?<=\p{L})\.$/u, "");

/** The same for all spellings that may be one value: `Patient` and `patient `, `Aa` and `aa`, `1`, `01` and `1.0`. */
export function levelKey(value: Level): string {
  const text = String(value).trim();
  const number = text.length <= EXACT_DIGITS ? plainNumber(text.replace(/,(?=00?$)/, ".")) : Number.NaN;
  return Number.isFinite(number) ? String(number) : normaliseText(text).toLowerCase();
}

/**
 * The same only for spellings that are certainly one value: `Patient` and `patient `, or `1` and `1.0`. It differs for
 * `Aa` and `aa`, `1.1` and `1.10`, and `1` and `01`.
 */
export function getLevelIdentity(value: Level): string {
  const text = normaliseText(String(value).trim());
  if (ALLELES.test(text) || MIXED_CASE_CODE.test(text)) return text;
  return text.toLowerCase().replace(/^(-?\d+)(\.0+|,00?)$/, "$1");
}

export const isReferenceLevel = (level: string): boolean => REFERENCE.test(levelKey(level));

/** Controls first; then numbers by size; then text, with the numbers inside it by size. */
function sortKey(identity: string): [number, number, string] {
  const key = levelKey(identity);
  const number = plainNumber(key);
  if (!Number.isNaN(number)) return [1, number, identity];
  return [
    REFERENCE.test(key) ? 0 : 2,
    0,
    `${key.replace(/\d+/g, (digits) => digits.padStart(12, "0"))}${key}\0${identity}`,
  ];
}

/** Each level takes its commonest spelling. Neither that nor the levels' order depends on the order of the rows. */
export function categoricalColumn(name: string, cells: readonly (string | undefined)[]): Column & { levels: string[] } {
  const counts = new Map<string, number>();
  for (const cell of cells) if (cell !== undefined) counts.set(cell, (counts.get(cell) ?? 0) + 1);
  const identities = new Map(
    [...counts]
      .sort(([a, ofA], [b, ofB]) => ofA - ofB || (a < b ? -1 : 1))
      .map(([cell]) => [cell, getLevelIdentity(cell)]),
  );
  const sorted = [...new Map([...identities].map(([cell, identity]) => [identity, cell]))]
    .map(([identity, cell]) => ({ identity, cell, order: sortKey(identity) }))
    .sort(({ order: a }, { order: b }) => a[0] - b[0] || a[1] - b[1] || (a[2] < b[2] ? -1 : 1));
  const indices = new Map<string | undefined, number>(sorted.map(({ identity }, index) => [identity, index]));
  const values = Float64Array.from(cells, (cell) =>
    cell === undefined ? Number.NaN : (indices.get(identities.get(cell)) as number),
  );
  return { name, values, levels: sorted.map(({ cell }) => cell) };
}

/**
 * For each of `values`, its index in `levels`, or -1. A value matches the level with its identity or, as `01` matches
 * `1`, the one with its key, provided that neither list has that key twice.
 */
export function matchLevels(levels: readonly string[], values: readonly Level[]): number[] {
  const byIdentity = new Map<string, number>();
  for (const [index, level] of levels.entries()) byIdentity.getOrInsert(getLevelIdentity(level), index);
  const indices = values.map((value) => byIdentity.get(getLevelIdentity(value)));
  if (!indices.includes(undefined)) return indices as number[];
  const levelsByKey = Map.groupBy(levels.keys(), (index) => levelKey(levels[index]));
  const valuesByKey = Map.groupBy(values, levelKey);
  return values.map((value, index) => {
    const similar = levelsByKey.get(levelKey(value));
    return (
      indices[index] ?? (similar?.length === 1 && valuesByKey.get(levelKey(value))?.length === 1 ? similar[0] : -1)
    );
  });
}

export function indexOfLevel(levels: readonly string[], value: Level): number {
  const exact = levels.indexOf(String(value));
  return exact >= 0 ? exact : matchLevels(levels, [value])[0];
}

/** The same column with these levels first, in this order. Its other levels follow. */
export function withLevels(column: Column, first: readonly string[]): Column & { levels: string[] } {
  const own = column.levels ?? [];
  const levels = [...first];
  const moved = matchLevels(first, own).map((index, ownIndex) => (index < 0 ? levels.push(own[ownIndex]) - 1 : index));
  return { name: column.name, levels, values: column.values.map((value) => moved[value] ?? Number.NaN) };
}
