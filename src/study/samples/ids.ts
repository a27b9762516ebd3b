import { listSome } from "../../io/suggest.ts";
import { isMissing } from "../../io/table/cells.ts";
import type { Column } from "../../numeric/column.ts";
import type { Inputs } from "../inputs.ts";
import type { Rows } from "./rows.ts";

/** The same for `sub-007`, `007`, `7` and `7.0`. Ids that share it are never joined, only pointed out. */
export function looseId(id: string): string {
  const bare = id
    .normalize()
    .toLowerCase()
    .replace(/^(sub(j(ect)?)?[\W_]*)|^'|\.0$/g, "");
  return (bare.match(/\d+|\p{L}+/gu) ?? [id]).map((part) => part.replace(/^0+(?=\d)/, "")).join("-");
}

/** Ids stay text. Undefined where there is none. */
export function idsOf({ table, indices }: Rows, name: string): (string | undefined)[] {
  const column = table.indexOf(name);
  return indices.map((row) => {
    const id = table.cell(row, column);
    return isMissing(id) ? undefined : id.normalize();
  });
}

/** Who each row comes from, in order of appearance. */
export function subjectColumn(rows: Rows, name: string): Column & { levels: string[] } {
  const ids = idsOf(rows, name);
  const levels = [...new Set(ids)].filter((id) => id !== undefined);
  const indices = new Map<string | undefined, number>(levels.map((id, index) => [id, index]));
  return { name, levels, values: Float64Array.from(ids, (id) => indices.get(id) ?? Number.NaN) };
}

/** One person under two spellings could be trained on and tested at once. */
export function checkSpellings(inputs: Inputs, people: readonly string[]): void {
  const first = new Map<string, string>();
  const pairs: [string, string][] = [];
  for (const id of people) {
    const other = first.get(looseId(id));
    if (other === undefined) first.set(looseId(id), id);
    else pairs.push([other, id]);
  }
  if (!pairs.length) return;
  const listed = listSome(pairs.map(([a, b]) => `"${a}" and "${b}"`));
  const remedy = "Spell each person's id in one way, and make different people's ids clearly different.";
  inputs.refuseUnlessAllowed(["samples"], "similar-ids", `These ids may be one person: ${listed}.`, remedy);
}
