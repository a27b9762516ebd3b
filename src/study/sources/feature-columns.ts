/** Which columns of a table are features, and which must not be. */
import { didYouMean } from "../../io/suggest.ts";
import type { Table } from "../../io/table/table.ts";
import type { Column } from "../../numeric/column.ts";
import { asList } from "../document/fields.ts";
import { matchesWildcard } from "../pattern.ts";
import { columnUses } from "../samples/roles.ts";
import type { SourceRequest } from "./types.ts";

/** Row numbers, as pandas and R write them. */
export const isUnnamed = (name: string): boolean => /^(|Unnamed: \d+)$/.test(name);

export function chooseColumns(
  { inputs, name, source, subject }: SourceRequest,
  table: Table,
  keys: readonly string[],
): string[] {
  const { study } = inputs;
  const notFeatures = new Set([subject.name, ...keys]);
  const expand = (key: "columns" | "exclude", pattern: string): string[] => {
    const at = ["sources", name, key];
    if (table.has(pattern) || !pattern.includes("*")) return inputs.hasColumn(table, pattern, at) ? [pattern] : [];
    const found = table.header.filter((column) => matchesWildcard(pattern, column));
    if (!found.length)
      inputs.refuse(
        at,
        "unknown-column",
        `No column of ${table.file} matches "${pattern}".`,
        didYouMean(pattern, table.header),
      );
    return found.filter((column) => !notFeatures.has(column) && !isUnnamed(column));
  };
  const before = inputs.problems.count;
  const chosen = new Set(
    asList(source.columns ?? (source.table ? "*" : [])).flatMap((pattern) => expand("columns", pattern)),
  );
  for (const column of asList(source.exclude).flatMap((pattern) => expand("exclude", pattern))) chosen.delete(column);

  const forbidden = [
    { column: study.target, code: "target-as-feature", what: "the target" },
    ...[subject.name, keys[0]].map((column) => ({ column, code: "id-as-feature", what: "the column of ids" })),
    ...columnUses(study)
      .filter(({ role }) => role === "split")
      .map((use) => ({ column: use.name, code: "split-as-feature", what: "what the samples are split by" })),
  ];
  for (const { column, code, what } of forbidden) {
    if (column === undefined || !chosen.delete(column)) continue;
    const remedy = asList(source.columns).includes(column)
      ? "Remove it."
      : `Add \`exclude: [${column}]\` to this source.`;
    inputs.refuse(["sources", name, "columns"], code, `"${column}" is ${what}, and cannot be a feature.`, remedy);
  }
  if (!chosen.size && (source.columns ?? source.table) && inputs.problems.count === before)
    inputs.refuse(["sources", name], "no-features", "This source has no columns to use as features.");
  return [...chosen];
}

/** Whether a column names each person: as text, or as the number inside their id. */
export function isId({ values, levels }: Column, idNumbers: Float64Array): boolean {
  if (levels) return levels.length > Math.max(10, values.length / 2);
  return values.length >= 10 && values.every((value, row) => value === idNumbers[row]);
}

/** For each row, the last number in its id. */
export function numbersInIds({ values, levels = [] }: Column): Float64Array {
  const numbers = levels.map((id) => Number(id.match(/\d+/g)?.at(-1)));
  return values.map((person) => numbers[person]);
}

const REMARKS = /(^|[^a-z])(notes?|comments?|remarks?|description|initials)($|[^a-z])/i;
const MOST_WORDS = 3;
const ROWS_PER_CATEGORY = 3;
/** Longer phrases are categories too where they recur this often, as the answers of a form do. */
const ROWS_PER_PHRASE = 10;

/** Whether a column holds remarks, names or paths, unlike categories: a few short labels that recur, in most rows. */
export function isFreeText({ name, values, levels }: Column): boolean {
  if (!levels) return false;
  const filled = values.filter(Number.isFinite).length;
  return (
    REMARKS.test(name) ||
    filled <= values.length / 2 ||
    filled < ROWS_PER_CATEGORY * levels.length ||
    (filled < ROWS_PER_PHRASE * levels.length && levels.some((level) => level.split(/\s+/).length > MOST_WORDS))
  );
}
