/** Paths with `{column}` placeholders, and column names with `*` wildcards. */
import { isMissing } from "../io/table/cells.ts";
import type { Table } from "../io/table/table.ts";

const PLACEHOLDER = /\{([^{}]+)\}/g;

export function placeholders(pattern: string): string[] {
  return [...pattern.matchAll(PLACEHOLDER)].map(([, name]) => name);
}

/** The pattern with one row's cells filled in; undefined where one is missing. Throws for an unknown column. */
export function fillPattern(pattern: string, table: Table, row: number): string | undefined {
  const cell = (name: string): string => table.cell(row, table.indexOf(name));
  if (placeholders(pattern).map(cell).some(isMissing)) return undefined;
  return pattern.replace(PLACEHOLDER, (_, name) => cell(name));
}

/** `*` stands for any run of characters. Taking each piece at its first place needs no backtracking. */
export function matchesWildcard(pattern: string, name: string): boolean {
  const [first, ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined) return name === first;
  let at = first.length;
  for (const piece of pieces) {
    const found = name.indexOf(piece, at);
    if (found < 0) return false;
    at = found + piece.length;
  }
  return name.startsWith(first) && name.endsWith(last) && at <= name.length - last.length;
}
