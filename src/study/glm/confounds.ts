import type { Regressor } from "../../fmri/design.ts";
import type { Motion } from "../../fmri/motion.ts";
import { listSome } from "../../io/suggest.ts";
import { readTable } from "../../io/table/read.ts";
import type { Table } from "../../io/table/table.ts";
import { mean } from "../../numeric/vector.ts";
import { InputError } from "../../problems.ts";
import { asList } from "../document/fields.ts";
import { matchesWildcard } from "../pattern.ts";
import { createMotion, findMotionLayout, MOTION } from "./motion-formats.ts";
import type { GlmSettings } from "./schema.ts";

export interface Confounds {
  regressors: Regressor[];
  /** Absent where the table does not say which columns are translations and which rotations. */
  motion?: Motion;
  /** The patterns of `confound_columns` that match no column. */
  unmatched?: string[];
}

/** Each marks one volume from before the magnetisation settled. */
const NON_STEADY_STATE = /^non_?steady_?state_?outlier/i;

/** A difference from the previous volume has no first value. The column's mean takes its place, and so has no pull. */
function valuesOf(table: Table, name: string): Float64Array {
  const values = table.numbers(name);
  if (Number.isNaN(values[0])) values[0] = mean(values.subarray(1));
  const gap = values.findLastIndex(Number.isNaN);
  if (gap < 0) return values;
  const message = `The confound "${name}" has no value here. Only the first row may lack one.`;
  throw new InputError({ code: "missing-confound", file: table.file, line: table.line(gap), message });
}

export async function readConfounds(
  file: string,
  settings: GlmSettings,
  scans: number,
  note: (text: string) => void,
): Promise<Confounds> {
  const table = await readTable(file);
  for (const text of table.notes) note(text);
  if (table.length !== scans) {
    const message = `The table has ${table.length} rows, but its run has ${scans} volumes.`;
    throw new InputError({
      code: "confound-rows",
      file,
      message,
      remedy: "If volumes were removed, remove their rows too.",
    });
  }
  const layout = findMotionLayout(table, settings.motion_order);
  const motion = layout?.columns;
  // Motion columns answer to fMRIPrep's present names, whatever the table calls them.
  const nameOf = (column: string): string => MOTION[motion?.indexOf(column) ?? -1] ?? column;
  const matching = (pattern: string): string[] => {
    const found = table.header.filter(
      (column) => column && [column, nameOf(column)].some((name) => matchesWildcard(pattern, name)),
    );
    return found.length > 0 || pattern.includes("*") ? found : [table.spelling(pattern)];
  };
  const byDefault = (layout?.includesOtherColumns ?? !table.hasHeader) ? table.header : motion;
  const chosen =
    settings.confound_columns === undefined ? byDefault : asList(settings.confound_columns).flatMap(matching);
  if (!chosen) {
    throw new InputError({
      code: "no-confound-columns",
      file,
      message: `The default confounds are ${MOTION.join(", ")}, which this table lacks.`,
      remedy: `Set confound_columns to some of ${listSome(table.header, 12)}, or to "*" for all.`,
    });
  }
  const read = (column: string): Regressor => ({ name: nameOf(column), values: valuesOf(table, column) });
  const columns = new Set([...chosen, ...table.header.filter((column) => NON_STEADY_STATE.test(column))]);
  return {
    regressors: [...columns].map(read),
    motion: layout && createMotion(layout.columns.map(read), layout, settings, table),
    unmatched: asList(settings.confound_columns).filter((pattern) => matching(pattern).length === 0),
  };
}
