import { Inheritance } from "../../../io/bids/inheritance.ts";
import { isMissing } from "../../../io/table/cells.ts";
import { readTable } from "../../../io/table/read.ts";
import { groupIndices } from "../../../numeric/vector.ts";
import { InputError } from "../../../problems.ts";
import { pathIn } from "../../document/document.ts";
import { placeholders } from "../../pattern.ts";
import type { GlmDocument } from "../schema.ts";
import { ownColumns, pathOf } from "./cells.ts";
import { createFileNote, type Findings, type ListedRun, subjectColumn } from "./run.ts";

export async function runsOfTable(
  document: GlmDocument,
  samples: string,
  { problems, note }: Findings,
): Promise<ListedRun[]> {
  const { bold, events, confounds, mask } = document.value;
  const patterns = [bold, events, confounds, mask].filter((pattern) => pattern !== undefined);
  const read = await readTable(pathIn(document, samples));
  const table = read.spelledAs([subjectColumn(document.value), ...patterns.flatMap(placeholders)]);
  for (const text of table.notes) createFileNote(document, table.file, note)(text);
  const find = (...names: string[]): string | undefined =>
    names.map((name) => table.spelling(name)).find((name) => table.has(name));
  const labels = [subjectColumn(document.value), find("session", "session_id", "ses"), find("run", "run_id")];
  const [subjects = [], sessions, runs] = labels.map((name) => (name === undefined ? undefined : table.text(name)));
  const pathColumns = table.header.filter((name) => patterns.some((pattern) => pattern.endsWith(`{${name}}`)));
  const inheritance = new Inheritance();
  const places = new Map<number, number>();
  for (const rows of groupIndices(table.length, (row) => JSON.stringify([subjects[row], sessions?.[row]])).values()) {
    for (const [place, row] of rows.entries()) places.set(row, place + 1);
  }

  function runAt(row: number): ListedRun {
    if (isMissing(subjects[row])) {
      throw new InputError({
        code: "missing-cell",
        file: table.file,
        line: table.line(row),
        message: "The row names no person.",
      });
    }
    const image = pathOf(document, "bold", table, row) as string;
    return {
      subject: subjects[row],
      session: sessions && !isMissing(sessions[row]) ? sessions[row] : undefined,
      run: runs && !isMissing(runs[row]) ? runs[row] : String(places.get(row)),
      bold: image,
      events: pathOf(document, "events", table, row) as string,
      confounds: pathOf(document, "confounds", table, row),
      mask: pathOf(document, "mask", table, row),
      sidecars: inheritance.sidecarsOf(image),
      rawSidecars: [],
      columns: ownColumns(table, row, [...labels, ...pathColumns]),
    };
  }
  if (table.length === 0) problems.add({ code: "empty-table", file: table.file, message: "The table lists no run." });
  return subjects.flatMap((_, row) => problems.attempt(() => runAt(row)) ?? []);
}
