/** The refusal of onsets and durations that do not fit their run. */
import { isObserved, type TaskEvent, type Timing } from "../../fmri/design.ts";
import { InputError } from "../../problems.ts";
import { asList } from "../document/fields.ts";
import { levelKey } from "../samples/levels.ts";
import { areOnsetsCompressed, findDurationMismatch, findOnsetMismatch, getTimeUnits } from "./event-units.ts";
import type { ListedEvent } from "./events.ts";
import type { GlmSettings } from "./schema.ts";

const UNITS = "seconds, milliseconds, minutes or scans";

/** It asks for both units, since the unit of the onsets does not imply that of the durations. */
const ONSET_REMEDY = `State \`time_unit: { onset: UNIT, duration: UNIT }\` with each column's own unit: ${UNITS}.`;

/** `events` are in seconds and in order of onset. `unnamed` are the rows that have an onset but no condition. */
export function checkEventTimes(
  file: string,
  events: readonly ListedEvent[],
  unnamed: readonly TaskEvent[],
  settings: GlmSettings,
  timing: Timing,
): void {
  function refuseTimes(code: string, message: string, remedy: string, line?: number): never {
    throw new InputError({ code, file, line, message, remedy });
  }
  const units = getTimeUnits(settings);
  const runSeconds = timing.scans * timing.tr;
  const runLength = `${runSeconds} s (${timing.scans} volumes)`;
  const baseline = new Set(asList(settings.baseline).map(levelKey));
  const { modelled = [], unmodelled = [] } = Object.groupBy(events, ({ condition }) =>
    baseline.has(levelKey(condition)) ? "unmodelled" : "modelled",
  );

  const negative = events.find(({ duration }) => duration < 0);
  if (negative) {
    const remedy = "Correct it, or write 0 or n/a to model the event as an impulse.";
    refuseTimes("bad-duration", "The duration is negative.", remedy, negative.line);
  }

  if (
    events[events.length >> 1].onset > 5 * runSeconds ||
    !events.some((event) => isObserved(event, timing)) ||
    (units.onset === "milliseconds" && areOnsetsCompressed(modelled, timing))
  ) {
    const range = [events[0], events[events.length - 1]].map(({ onset }) => Number(onset.toPrecision(12))).join(" to ");
    const message = `Read in ${units.onset ?? "seconds"}, the onsets run from ${range} s, but the run lasts ${runLength}.`;
    refuseTimes("events-outside-run", message, `${ONSET_REMEDY} Onsets count from the start of the run.`);
  }
  const onsetMismatch = !units.onset && findOnsetMismatch(modelled, [...unmodelled, ...unnamed], timing);
  if (onsetMismatch) {
    const message = `${onsetMismatch}, but the run lasts ${runLength}, so the onsets may not be in seconds.`;
    refuseTimes("time-unit", message, ONSET_REMEDY);
  }

  const onsetEntry = units.onset ? `onset: ${units.onset}, ` : "";
  const durationRemedy = `State \`time_unit: { ${onsetEntry}duration: UNIT }\` with the durations' own unit: ${UNITS}.`;
  const impossible = events.find(({ duration }) => duration > 2 * runSeconds);
  if (impossible) {
    const message = `An event cannot last ${impossible.duration} s in a run of ${runLength}.`;
    refuseTimes("bad-duration", message, `${durationRemedy} If the unit is right, correct this row.`, impossible.line);
  }
  const durationMismatch =
    typeof settings.time_unit !== "object" && findDurationMismatch(modelled, units.duration, timing);
  if (durationMismatch) {
    const message = `${durationMismatch}. The run lasts ${runLength}, so the durations may not be in ${units.duration ?? "seconds"}.`;
    refuseTimes("time-unit", message, durationRemedy);
  }
}
