import { existsSync } from "node:fs";
import { join } from "node:path";
import { findRuns } from "../../../io/bids/fmriprep.ts";
import { missingFile } from "../../../io/files.ts";
import { listSome } from "../../../io/suggest.ts";
import { isMissing } from "../../../io/table/cells.ts";
import { readTable } from "../../../io/table/read.ts";
import { tableOfRecords } from "../../../io/table/records.ts";
import { InputError } from "../../../problems.ts";
import { pathIn } from "../../document/document.ts";
import { asList } from "../../document/fields.ts";
import type { GlmDocument, GlmSettings } from "../schema.ts";
import { ownColumns, pathOf } from "./cells.ts";
import type { Findings, ListedRun } from "./run.ts";

type Described = Map<string, ListedRun["columns"]>;

/** The rows of participants.tsv or a sessions table, which are optional, by labels such as `sub-01`. */
async function readRows(file: string, idColumn: string, entity: string): Promise<Described | undefined> {
  if (!existsSync(file)) return undefined;
  const table = (await readTable(file)).spelledAs([idColumn]);
  const rows: Described = new Map();
  for (const [row, id] of table.text(idColumn).entries()) {
    const label = id.startsWith(`${entity}-`) ? id : `${entity}-${id}`;
    const place = { file, line: table.line(row) };
    if (isMissing(id)) throw new InputError({ ...place, code: "missing-cell", message: `The row has no ${idColumn}.` });
    if (rows.has(label)) throw new InputError({ ...place, code: "duplicate-row", message: `${id} is listed twice.` });
    rows.set(label, ownColumns(table, row, [idColumn, "participant_id"]));
  }
  return rows;
}

export async function runsOfBids(
  document: GlmDocument,
  bids: NonNullable<GlmSettings["bids"]>,
  { problems, note }: Findings,
): Promise<ListedRun[]> {
  const root = pathIn(document, bids.root);
  if (!existsSync(root)) throw new InputError({ ...missingFile(root), key: "bids.root" });
  const derivatives = bids.derivatives ? pathIn(document, bids.derivatives) : join(root, "derivatives");
  const { runs, lacking } = findRuns({ ...bids, root, derivatives, exclude: asList(bids.exclude) });
  const people = await readRows(join(root, "participants.tsv"), "participant_id", "sub");
  const sessions = new Map<string, Described | undefined>();
  for (const subject of new Set(runs.map(({ subject }) => subject)))
    sessions.set(subject, await readRows(join(root, subject, `${subject}_sessions.tsv`), "session_id", "ses"));

  const unscanned = [...(people?.keys() ?? [])].filter((subject) => !sessions.has(subject));
  const unlisted = [...sessions.keys()].filter((subject) => people && !people.has(subject));
  if (lacking.length) note(`Left out, for lack of a preprocessed series like the others: ${listSome(lacking)}.`);
  if (unscanned.length) note(`In participants.tsv, but with no run to fit: ${listSome(unscanned)}.`);
  if (unlisted.length) note(`Not in participants.tsv, so their own columns are n/a: ${listSome(unlisted)}.`);
  const table = tableOfRecords(
    runs.map(({ subject, session, run }) => ({ participant_id: subject, session, run })),
    root,
  );

  return runs.flatMap((run, row) => {
    const { subject, session = "", events, confounds, bold } = run;
    function lacks(what: string, folder: string): void {
      const message = `No ${what} in ${folder} applies to this run.`;
      problems.add({
        code: "missing-file",
        file: bold,
        message,
        remedy: "Add it, or list the run under bids.exclude.",
      });
    }
    if (!confounds) lacks("confounds table", derivatives);
    if (!events) lacks("events.tsv", root);
    const mask = problems.attempt(() => pathOf(document, "mask", table, row)) ?? run.mask;
    const columns = new Map([...(people?.get(subject) ?? []), ...(sessions.get(subject)?.get(session) ?? [])]);
    return events && confounds ? [{ ...run, events, mask, columns }] : [];
  });
}
