/** The units of an events table's onsets and durations, and the signs that a column has another unit. */
import type { TaskEvent, Timing } from "../../fmri/design.ts";
import { sum } from "../../numeric/vector.ts";
import type { GlmSettings } from "./schema.ts";
import type { TimeUnit } from "./types.ts";

/** A run may continue this long after its last event, for the response to return to baseline. */
const RESPONSE_SECONDS = 32;

/** No stimulus is briefer than this in milliseconds, so a smaller duration is no sign of that unit. */
const MIN_MILLISECONDS = 10;

export function getTimeUnits({ time_unit }: GlmSettings): { onset?: TimeUnit; duration?: TimeUnit } {
  return typeof time_unit === "object" ? time_unit : { onset: time_unit, duration: time_unit };
}

export function toSeconds(time: number, unit: TimeUnit | undefined, { tr }: Timing): number {
  return unit === "milliseconds" ? time / 1000 : time * { seconds: 1, minutes: 60, scans: tr }[unit ?? "seconds"];
}

const getLastOnset = (events: readonly TaskEvent[]): number =>
  events.reduce((max, { onset }) => Math.max(max, onset), -Infinity);

/**
 * The time at which the task ends. An unmodelled row extends it only as a continuation, as a final rest block does: an
 * isolated marker, or a row that spans the run, says nothing about the unit of the other rows.
 */
function getTaskEnd(events: readonly TaskEvent[], unmodelled: readonly TaskEvent[]): number {
  const lastOnset = getLastOnset(events);
  let taskEnd = events.reduce((max, { onset, duration }) => Math.max(max, onset + duration), -Infinity);
  for (const { onset, duration } of unmodelled.toSorted((a, b) => a.onset - b.onset)) {
    if (onset > lastOnset && onset <= taskEnd + RESPONSE_SECONDS) taskEnd = Math.max(taskEnd, onset + duration);
  }
  return taskEnd;
}

/** Why the onsets of the modelled `events` are probably not in seconds, or undefined if they fit the run. */
export function findOnsetMismatch(
  events: readonly TaskEvent[],
  unmodelled: readonly TaskEvent[],
  { scans, tr }: Timing,
): string | undefined {
  if (events.length < 2) return undefined;
  const runSeconds = scans * tr;
  const inRun = events.filter(({ onset }) => onset < runSeconds);

  // Below a TR of 1 s, onsets in scans overshoot the run, though by much less than milliseconds do.
  const maxOnset = getLastOnset(events);
  if (events.length - inRun.length > events.length / (maxOnset <= scans ? 10 : 2))
    return `The onsets reach ${maxOnset}`;

  const lastOnset = getLastOnset(inRun);
  const endsEarly = runSeconds - getTaskEnd(inRun, unmodelled) > Math.max(RESPONSE_SECONDS, runSeconds / 4);
  if (endsEarly && (lastOnset < runSeconds / 2 || (tr > 1 && lastOnset <= scans)))
    return `The last onset is ${lastOnset}`;
}

/** Whether several onsets, converted from milliseconds, would fit the run without the conversion. */
export function areOnsetsCompressed(events: readonly TaskEvent[], { scans, tr }: Timing): boolean {
  const onsets = new Set(events.map(({ onset }) => onset));
  return onsets.size > 1 && 1000 * getLastOnset(events) < 2 * scans * tr;
}

/** Why the durations of `events`, all of which begin before the run ends, are too long for it. */
function findExcessDuration(events: readonly TaskEvent[], runSeconds: number): string | undefined {
  const maxOffset = runSeconds + RESPONSE_SECONDS;
  const longEvent = events.find(({ onset, duration }) => Math.min(duration, onset + duration) > maxOffset);
  if (longEvent) return `An event of "${longEvent.condition}" lasts ${longEvent.duration} s`;

  for (const [condition, group] of Map.groupBy(events, ({ condition }) => condition)) {
    const totalDuration = sum(group.map(({ duration }) => duration));
    if (totalDuration > 2 * runSeconds)
      return `The durations of "${condition}" add up to ${Math.round(totalDuration)} s`;
  }

  // A block may contain other events, but blocks are then the minority. Impulses have no unit, and are not counted.
  const epochs = events.filter(({ duration }) => duration > 0);
  const onsets = [...new Set(epochs.map(({ onset }) => onset))].sort((a, b) => a - b);
  const offsetLimits = new Map(onsets.map((onset, index) => [onset, onsets[index + 2] ?? maxOffset]));
  const overlapCount = epochs.filter(
    ({ onset, duration }) => duration >= MIN_MILLISECONDS && onset + duration > (offsetLimits.get(onset) as number) + 1,
  ).length;
  if (overlapCount > Math.max(1, epochs.length / 2))
    return `${overlapCount} of ${epochs.length} events last past the next two onsets or the end of the run`;
}

/** Why the durations, already converted from `unit` to seconds, may have another unit; undefined if they fit the run. */
export function findDurationMismatch(
  events: readonly TaskEvent[],
  unit: TimeUnit | undefined,
  { scans, tr }: Timing,
): string | undefined {
  const runSeconds = scans * tr;
  const inRun = events.filter(({ onset }) => onset < runSeconds);
  const excess = findExcessDuration(inRun, runSeconds);
  if (excess || unit !== "milliseconds") return excess;

  // Brief events are legitimate, so the unit is in doubt only where the same numbers also fit as seconds.
  const unconverted = inRun.map((event) => ({ ...event, duration: 1000 * event.duration }));
  const maxDuration = unconverted.reduce((max, { duration }) => Math.max(max, duration), 0);
  if (maxDuration > 0 && !findExcessDuration(unconverted, runSeconds))
    return `The longest duration is ${Number(maxDuration.toPrecision(12))} ms, and the durations also fit as seconds`;
}
