import { isObserved, type TaskEvent, type Timing } from "../../fmri/design.ts";
import { listSome } from "../../io/suggest.ts";
import { isMissingCondition } from "../../io/table/cells.ts";
import { readTable } from "../../io/table/read.ts";
import type { Table } from "../../io/table/table.ts";
import { indices } from "../../numeric/vector.ts";
import { InputError } from "../../problems.ts";
import { ProblemList } from "../document/problems.ts";
import { checkEventTimes } from "./event-times.ts";
import { getTimeUnits, toSeconds } from "./event-units.ts";
import { getExclusionRemedy } from "./runs/run.ts";
import type { GlmSettings } from "./schema.ts";

export interface ListedEvent extends TaskEvent {
  line: number;
}

/** The condition of a table that has only onsets and durations. */
const ONLY_CONDITION = "task";

function conditionsIn(table: Table, column: string | undefined): string[] {
  const name = table.spelling(column ?? "trial_type");
  if (column !== undefined || table.has(name)) return table.text(name);
  if (table.header.length <= 2) return new Array(table.length).fill(ONLY_CONDITION);
  throw new InputError({
    code: "unknown-column",
    file: table.file,
    message: 'There is no column "trial_type".',
    remedy: `Set condition_column to one of ${listSome(table.header, 12)}.`,
  });
}

/** Empty where no column of amplitudes applies. As in nilearn, one named `modulation` applies by default. */
function readAmplitudes(table: Table, column: GlmSettings["modulation_column"]): Float64Array {
  const name = table.spelling(column || "modulation");
  return (column ?? table.has(name)) ? table.numbers(name) : new Float64Array();
}

/** The events that begin before the run ends, in order of onset. */
export async function readEvents(
  file: string,
  settings: GlmSettings,
  timing: Timing,
  note: (text: string) => void,
): Promise<ListedEvent[]> {
  const table = await readTable(file);
  for (const text of table.notes) note(text);
  const problems = new ProblemList();
  const [onsets, durations] = ["onset", "duration"].map((name) =>
    problems.attempt(() => table.numbers(table.spelling(name))),
  );
  const conditions = problems.attempt(() => conditionsIn(table, settings.condition_column));
  const amplitudes = problems.attempt(() => readAmplitudes(table, settings.modulation_column));
  if (!onsets || !durations || !conditions || !amplitudes) throw problems.toError();
  const units = getTimeUnits(settings);
  let events: ListedEvent[] = Array.from(indices(table.length), (row) => ({
    condition: conditions[row],
    onset: toSeconds(onsets[row], units.onset, timing),
    duration: toSeconds(durations[row], units.duration, timing),
    amplitude: Number.isNaN(amplitudes[row]) ? undefined : amplitudes[row],
    line: table.line(row),
  }));

  function report(test: (event: ListedEvent) => boolean, what: string): void {
    const lines = events.filter(test).map(({ line }) => line);
    if (lines.length) note(`${file}: ${what} (${lines.length === 1 ? "line" : "lines"} ${listSome(lines)}).`);
  }
  function leaveOut(test: (event: ListedEvent) => boolean, why: string): void {
    report(test, `events ${why} are left out`);
    events = events.filter((event) => !test(event));
  }

  const unnamed = events
    .filter(({ condition, onset }) => isMissingCondition(condition) && !Number.isNaN(onset))
    .map((event) => ({ ...event, duration: event.duration || 0 }));
  leaveOut(
    ({ condition, onset }) => isMissingCondition(condition) || Number.isNaN(onset),
    "without a condition or an onset",
  );
  report(({ duration }) => Number.isNaN(duration), "events without a duration are modelled as impulses");
  events = events.map((event) => ({ ...event, duration: event.duration || 0 })).sort((a, b) => a.onset - b.onset);
  const end = timing.scans * timing.tr;
  if (events.length === 0) {
    throw new InputError({
      code: "no-events",
      file,
      message: "The table has no event with a condition and an onset.",
      remedy: `Add the run's events, or ${getExclusionRemedy(settings, "the run")}.`,
    });
  }
  checkEventTimes(file, events, unnamed, settings, timing);

  report(
    ({ condition }) => condition === "NA",
    "NA is modelled as a condition; to leave it out, list it under `baseline`",
  );
  leaveOut(({ onset }) => onset >= end, `past the end of the run at ${end} s`);
  report(
    (event) => !isObserved(event, timing),
    "events whose response the scans hardly catch are not counted as trials",
  );
  report(
    (event) => isObserved(event, timing) && event.onset + event.duration > end,
    `events last past the end of the run at ${end} s`,
  );
  return events;
}
