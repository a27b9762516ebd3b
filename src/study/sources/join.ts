/** Matches the rows of a source's own table to the samples: by id, never by order. */
import { didYouMean, listSome } from "../../io/suggest.ts";
import { looksNumeric } from "../../io/table/cells.ts";
import { FREESURFER_ID } from "../../io/table/conventions.ts";
import type { Table } from "../../io/table/table.ts";
import type { KeyPath } from "../document/validate.ts";
import type { Inputs } from "../inputs.ts";
import { idsOf, looseId } from "../samples/ids.ts";
import { Rows } from "../samples/rows.ts";
import { subjectName } from "../samples/samples.ts";
import { rowsWhere } from "../samples/where.ts";
import type { StudySource } from "../study.ts";
import { checkKeyLabels, chooseKeyColumns, computeRowKeys, type JoinSide } from "./join-keys.ts";

export interface Joined {
  rows: Rows;
  /** For each sample, its positions among `rows`. */
  matches: number[][];
  /** The columns that they were matched on, which are no features. */
  keys: string[];
}

/** Given `--inputs`, FreeSurfer writes each file's index from 0 in place of its id. `--skip` can leave gaps. */
function holdsRowIndices(table: Table, name: string): boolean {
  const cells = table.text(name);
  return cells.includes("0") && cells.every((cell) => /^(0|[1-9]\d*)$/.test(cell) && Number(cell) < 2 * cells.length);
}

/** The table's column of ids: the study's, FreeSurfer's, or else a first column that plainly holds them. */
export function findIdColumn(table: Table, name: string, people: readonly (string | undefined)[]): string | undefined {
  if (table.has(name)) return name;
  const [first] = table.header;
  if (FREESURFER_ID.test(first)) return holdsRowIndices(table, first) ? undefined : first;
  const known = new Set(people);
  // Row numbers could match numeric ids by accident, which would be a join on row order.
  const holdsIds = (column: string): boolean =>
    table.text(column).some((cell) => known.has(cell) && !looksNumeric(cell));
  return table.header.find((column) => (column === first || FREESURFER_ID.test(column)) && holdsIds(column));
}

/** `007` for `sub-007` is one person under two spellings, not one who lacks the source. */
function checkNearMatches(inputs: Inputs, at: KeyPath, file: string, unmatched: Set<string>, spare: string[]): void {
  const digits = (id: string): string => looseId(id).replace(/^\D+/, "");
  const alike = new Map(spare.map((id) => [looseId(id), id]));
  const sameDigits = new Map(spare.map((id) => [digits(id), id]));
  const pairs = [...unmatched].flatMap((id) => {
    const other = sameDigits.get(digits(id));
    // A prefix on one side only, as in `Pitt_0050003`; but `C01` and `P01` are two people.
    const isPrefixed = other !== undefined && [id, other].some((one) => looseId(one) === digits(id));
    const near = alike.get(looseId(id)) ?? (isPrefixed ? other : undefined);
    return near === undefined ? [] : [`"${id}" is "${near}" there`];
  });
  if (!pairs.length) return;
  const message = `Ids of the samples table nearly match those of ${file}: ${listSome(pairs, 5)}.`;
  inputs.refuse(
    at,
    "near-ids",
    message,
    "Spell the ids alike in both tables. A spreadsheet may have dropped leading zeros.",
  );
}

export async function joinTable(
  inputs: Inputs,
  samples: Rows,
  name: string,
  source: StudySource,
): Promise<Joined | undefined> {
  const input = source.table ?? source.samples;
  if (input === undefined) {
    return { rows: samples, matches: samples.indices.map((_, position) => [position]), keys: [] };
  }
  const at = ["sources", name, source.table ? "table" : "samples"];
  const table = await inputs.table(input, at, source.sheet);
  const subject = subjectName(inputs.study);
  const everyRow = new Rows(samples.table, inputs.study);
  const everyone = new Set(idsOf(everyRow, subject));
  const id = source.subject ?? findIdColumn(table, subject, [...everyone]);
  if (id === undefined && FREESURFER_ID.test(table.header[0])) {
    const message = `The column "${table.header[0]}" of ${table.file} counts from 0, as FreeSurfer writes it with --inputs, so it holds row indices and no ids.`;
    const remedy = `Write the table with --subjects. If these are the ids, state \`subject: "${table.header[0]}"\` in this source.`;
    return inputs.refuse(at, "row-index-ids", message, remedy);
  }
  if (id === undefined) {
    const remedy = `Name its column of ids with \`subject\` inside this source. ${didYouMean(subject, table.header) ?? ""}`;
    return inputs.refuse(at, "unknown-column", `${table.file} has no column "${subject}".`, remedy.trim());
  }
  if (!inputs.hasColumn(table, id, ["sources", name, "subject"])) return;
  const rows = rowsWhere(inputs, new Rows(table, inputs.study), source.where, ["sources", name, "where"]);
  const sides: [JoinSide, JoinSide] = [
    { rows: everyRow, idColumn: subject },
    { rows, idColumn: id },
  ];
  const keyColumns = chooseKeyColumns(inputs, sides, samples, source);
  const shared = keyColumns.map((column) => column.name);
  const [ourIds, theirIds] = [idsOf(samples, subject) as string[], idsOf(rows, id)];
  const [ourKeys, theirKeys] = computeRowKeys(sides, keyColumns);
  const positions = Map.groupBy(theirKeys.keys(), (position) => theirKeys[position]);
  const matches = samples.indices.map((row) => positions.get(ourKeys[row]) ?? []);
  for (const [first, second] of source.table ? matches.filter((match) => match.length > 1) : []) {
    const message = `${theirIds[first]} already has a row, on line ${rows.line(first)}.`;
    const remedy =
      "Delete one, or choose with the source's `where`. To train on several rows, write `samples` for `table`.";
    inputs.problems.add({ code: "duplicate-row", file: table.file, line: rows.line(second), message, remedy });
  }

  const spare = [...new Set(theirIds)].filter((one) => one !== undefined && !everyone.has(one)) as string[];
  // With several rows each, one misspelt row would be lost although its person is matched.
  const unmatched = new Set(ourIds.filter((_, sample) => source.samples || !matches[sample].length));
  const before = inputs.problems.count;
  checkNearMatches(inputs, at, table.file, unmatched, spare);
  const sampleKeys = new Set(ourKeys);
  checkKeyLabels(inputs, at, sides, keyColumns, [
    samples.indices.filter((_, sample) => !matches[sample].length),
    [...theirKeys.keys()].filter((position) => !sampleKeys.has(theirKeys[position])),
  ]);
  if (inputs.problems.count > before) return;
  if (matches.every((match) => !match.length)) {
    const message = `No row of ${table.file} matches a sample on ${[subject, ...shared].join(" and ")}.`;
    return inputs.refuse(
      at,
      "no-matches",
      message,
      `The samples have ids such as "${ourIds[0]}", and this table such as "${theirIds.find(Boolean) ?? ""}".`,
    );
  }
  const nameless = theirIds.flatMap((one, position) => (one === undefined ? [`line ${rows.line(position)}`] : []));
  const unused = [...spare, ...nameless];
  if (unused.length)
    inputs.notes.add(`${name}: not in the samples table, and so not used (${unused.length}): ${listSome(unused, 20)}.`);
  return { rows, matches, keys: [id, ...shared, ...Object.keys(source.where ?? {})] };
}
