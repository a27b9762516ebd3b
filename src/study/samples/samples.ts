import { didYouMean, listSome } from "../../io/suggest.ts";
import { asList } from "../document/fields.ts";
import type { Inputs } from "../inputs.ts";
import { placeholders } from "../pattern.ts";
import type { Study } from "../study.ts";
import { checkSpellings, idsOf, subjectColumn } from "./ids.ts";
import { Rows } from "./rows.ts";
import { withoutSummaries } from "./summary-rows.ts";
import { rowsWhere } from "./where.ts";

export const subjectName = (study: Study): string => study.subject ?? "participant_id";

/** Where a source is matched by position, as a 4D file is, equal rows are different samples. */
function hasSourceByPosition({ sources }: Study): boolean {
  return Object.values(sources).some(
    ({ images, volumes, matrix, samples }) =>
      !samples && (volumes || matrix || asList(images).some((pattern) => !placeholders(pattern).length)),
  );
}

function checkDuplicates(inputs: Inputs, rows: Rows, ids: readonly (string | undefined)[]): void {
  const { table } = rows;
  // A spreadsheet's or data frame's row numbers have no name, and make no row different.
  const named = [...table.header.keys()].filter((column) => table.header[column]);
  const seen = new Map<string, number>();
  rows.indices.forEach((row, position) => {
    const cells = JSON.stringify(named.map((column) => table.cell(row, column)));
    const first = seen.get(cells);
    if (first === undefined) {
      seen.set(cells, table.line(row));
      return;
    }
    const message = `This row of ${ids[position]} repeats line ${first}.`;
    const remedy = "Delete it, or add a column that tells the two apart.";
    inputs.problems.add({ code: "duplicate-row", file: table.file, line: table.line(row), message, remedy });
  });
}

/** `tableIds` are the ids before `where`, so that a mistyped one is refused. */
function excludeSubjects(inputs: Inputs, rows: Rows, name: string, tableIds: readonly string[]): Rows {
  const excluded = new Set(asList(inputs.study.exclude_subjects).map((id) => id.normalize()));
  if (!excluded.size) return rows;
  for (const id of excluded.difference(new Set(tableIds.map((id) => id.normalize()))))
    inputs.refuse(["exclude_subjects"], "unknown-level", `No row has the id "${id}".`, didYouMean(id, tableIds));
  const ids = idsOf(rows, name);
  const kept = rows.filter((position) => !excluded.has(ids[position] as string));
  inputs.notes.add(`Left out by \`exclude_subjects\`: ${rows.length - kept.length} of ${rows.length} rows.`);
  return kept;
}

/** The rows of the samples table that `where` keeps. Throws all problems so far if there can be none. */
export async function readSamples(inputs: Inputs): Promise<Rows> {
  const { study, problems } = inputs;
  const table = await inputs.table(study.samples, ["samples"], study.sheet).catch(problems.absorb);
  if (!table) throw problems.toError();
  const name = subjectName(study);
  if (!study.subject && !table.has(name)) {
    const guess = didYouMean(name, table.header) ?? `Its columns are ${listSome(table.header, 12)}.`;
    const remedy = `Name the column of ids with the key \`subject\`. ${guess}`;
    inputs.refuse(["samples"], "unknown-column", `${table.file} has no column "${name}".`, remedy);
    throw problems.toError();
  }
  if (!inputs.hasColumn(table, name, ["subject"])) throw problems.toError();

  const body = withoutSummaries(table, name);
  const foot = table.text(name).slice(body.length);
  if (foot.length)
    inputs.notes.add(`The last rows of the samples table are summaries, and were left out: ${foot.join(", ")}.`);
  const selected = rowsWhere(inputs, new Rows(body, study), study.where, ["where"]);
  const rows = excludeSubjects(inputs, selected, name, table.text(name));
  const ids = idsOf(rows, name);
  const nameless = rows.filter((position) => ids[position] === undefined).indices.map((row) => table.line(row));
  if (nameless.length) {
    const message = `The column "${name}" has no id on line ${listSome(nameless)}.`;
    problems.add({
      code: "missing-id",
      file: table.file,
      line: nameless[0],
      message,
      remedy: "Give every row an id, or delete it.",
    });
  }
  const { levels: people } = subjectColumn(rows, name);
  checkSpellings(inputs, people);
  const repeats = rows.length - nameless.length - people.length;
  if (repeats && !hasSourceByPosition(study)) checkDuplicates(inputs, rows, ids);
  if (repeats && repeats <= Math.min(5, people.length / 10)) {
    const seen = new Set<string | undefined>();
    const repeated = new Set(ids.filter((id) => seen.has(id) || !seen.add(id)));
    inputs.notes.add(`Everyone has one row, except ${[...repeated].join(", ")}. Check that their ids are right.`);
  }
  return rows.filter((position) => ids[position] !== undefined);
}
