import type { Subset } from "../../inference/plan.ts";
import { didYouMean, listSome } from "../../io/suggest.ts";
import type { Column } from "../../numeric/column.ts";
import { asList } from "../document/fields.ts";
import type { KeyPath } from "../document/validate.ts";
import type { Inputs } from "../inputs.ts";
import type { Level, Where } from "../study.ts";
import { findSimilarLevels, refuseSimilarLevels } from "./level-checks.ts";
import { categoricalColumn, indexOfLevel, levelKey } from "./levels.ts";
import { Rows } from "./rows.ts";

/** Reports a value that no row has: it is a slip far more often than not. */
export function hasLevel(inputs: Inputs, { name, levels = [] }: Column, value: Level, key: KeyPath): boolean {
  if (indexOfLevel(levels, value) >= 0) return true;
  const remedy = didYouMean(String(value), levels) ?? `Its values are ${listSome(levels)}.`;
  inputs.refuse(key, "unknown-level", `No row has "${value}" in the column "${name}".`, remedy);
  return false;
}

/** The rows that meet every condition. A faulty condition is reported, and keeps all rows. */
export function rowsWhere(inputs: Inputs, rows: Rows, where: Where | undefined, key: KeyPath): Rows {
  let kept = rows;
  for (const [name, values] of Object.entries(where ?? {})) {
    if (!inputs.hasColumn(rows.table, name, [...key, name])) continue;
    const whole = categoricalColumn(name, new Rows(rows.table, inputs.study).cells(name));
    if (asList(values).filter((value) => !hasLevel(inputs, whole, value, [...key, name])).length) continue;
    const selected = new Set(asList(values).map((value) => indexOfLevel(whole.levels, value)));
    // `where: { sex: M }` would drop the rows that say `male`.
    const partlySelected = findSimilarLevels(whole.levels).filter(
      (group) => new Set(group.map((level) => selected.has(whole.levels.indexOf(level)))).size > 1,
    );
    refuseSimilarLevels(inputs, name, partlySelected, [...key, name]);
    const { indices } = kept;
    kept = kept.filter((position) => selected.has(whole.values[indices[position]]));
  }
  if (kept.length) return kept;
  inputs.refuse(key, "no-rows", "No row meets all of these conditions.");
  return rows;
}

/** A checked `where`, in terms of the columns that the statistics see. */
export function subsetOf(where: Where, columns: ReadonlyMap<string, Column>): Subset {
  const entries = Object.entries(where);
  const conditions = entries.map(([column, wanted]) => {
    const levels = columns.get(column)?.levels;
    const values = asList(wanted).map((value) => (levels ? indexOfLevel(levels, value) : Number(levelKey(value))));
    return { column, values: levels ? values.filter((index) => index >= 0) : values };
  });
  return {
    description: entries.map(([name, values]) => `${name} = ${asList(values).join(" or ")}`).join(", "),
    conditions,
  };
}
