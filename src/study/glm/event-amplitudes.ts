/** The amplitude of each modelled event: its parametric modulation, and the merging of duplicate rows. */
import { listSome } from "../../io/suggest.ts";
import { sum } from "../../numeric/vector.ts";
import type { ListedEvent } from "./events.ts";
import type { LoadedRun } from "./load-runs.ts";
import type { Findings } from "./runs/run.ts";
import type { GlmDocument } from "./schema.ts";
import { estimateOf } from "./spec.ts";

const UNMODULATED_REMEDY = "set modulation_column: false to give every event an amplitude of 1.";

/** An event without a value has amplitude 1, unless its condition is modulated in some run. */
export function checkModulation({ value, at }: GlmDocument, runs: LoadedRun[], { problems, note }: Findings): void {
  const modulated = new Set(
    runs.flatMap(({ taskEvents }) =>
      taskEvents.filter(({ amplitude = 1 }) => amplitude !== 1).map(({ condition }) => condition),
    ),
  );
  if (modulated.size === 0) return;
  const names = listSome([...modulated].map((name) => `"${name}"`));
  const estimate = estimateOf(value);
  if (estimate && estimate !== "condition") {
    problems.add({
      ...at("estimate"),
      code: "modulated-trials",
      message: `The events of ${names} are modulated, but estimate: ${estimate} measures each event's own amplitude.`,
      remedy: `Use estimate: condition, or ${UNMODULATED_REMEDY}`,
    });
    return;
  }
  for (const { events: file, taskEvents } of runs) {
    const missing = taskEvents.find(({ condition, amplitude }) => amplitude === undefined && modulated.has(condition));
    if (!missing) continue;
    problems.add({
      code: "missing-modulation",
      file,
      line: missing.line,
      message: `This event has no modulation value, but other events of "${missing.condition}" have one.`,
      remedy: `Give it a value or another condition, or ${UNMODULATED_REMEDY}`,
    });
  }
  note(`The events of ${names} are modulated, so their effects are per unit of the modulation column.`);
}

/** Rows with the same condition, onset and duration would add up, and so divide the condition's effect. */
export function mergeDuplicateEvents({ value }: GlmDocument, runs: LoadedRun[], { problems }: Findings): void {
  const policy = value.duplicate_events;
  const getKey = ({ condition, onset, duration }: ListedEvent): string => `${onset} ${duration} ${condition}`;
  const getAmplitudes = (group: ListedEvent[]): number[] => group.map(({ amplitude = 1 }) => amplitude);
  const isResolved = (group: ListedEvent[]): boolean =>
    group.length === 1 || policy === "sum" || (policy === "drop" && new Set(getAmplitudes(group)).size === 1);
  for (const run of runs) {
    const groups = [...Map.groupBy(run.taskEvents, getKey).values()];
    run.taskEvents = groups.map((group) =>
      policy === "sum" ? { ...group[0], amplitude: sum(getAmplitudes(group)) } : group[0],
    );
    const unresolved = groups.filter((group) => !isResolved(group));
    if (unresolved.length === 0) continue;
    const [[first, second]] = unresolved;
    const difference = policy ? ", but another modulation" : "";
    const count = unresolved.length > 1 ? ` ${unresolved.length} events are repeated in all.` : "";
    problems.add({
      code: "duplicate-event",
      file: run.events,
      line: second.line,
      message: `This event has the condition, onset and duration of line ${first.line}${difference}.${count}`,
      remedy: policy
        ? "Delete the wrong row, or set duplicate_events: sum to add their amplitudes."
        : "Set duplicate_events to drop, to count each event once, or to sum, to add their amplitudes.",
    });
  }
}
