/** The entries of `missing_values`, as they apply to each column. */
import { bare } from "../../io/suggest.ts";
import { plainNumber } from "../../io/table/cells.ts";
import { asList } from "../document/fields.ts";
import type { Study } from "../study.ts";
import { levelKey } from "./levels.ts";

export interface MissingMarks {
  /** These match in any notation. */
  numbers: Set<number>;
  /** The level keys of the other entries. */
  texts: Set<string>;
}

function parseMarks(marks: (string | number)[]): MissingMarks {
  const keys = marks.map(levelKey);
  return {
    numbers: new Set(keys.map(plainNumber).filter(Number.isFinite)),
    texts: new Set(keys.filter((key) => !Number.isFinite(plainNumber(key)))),
  };
}

/** Each column that has marks of its own, with those marks. */
export function listColumnMarks({ missing_values }: Pick<Study, "missing_values">): [string, (string | number)[]][] {
  return asList(missing_values)
    .flatMap((entry) => (typeof entry === "object" ? Object.entries(entry) : []))
    .map(([name, marks]) => [name, asList(marks)]);
}

/** Returns a lookup by column name, whatever its case and separators. */
export function createMarkLookup(study: Pick<Study, "missing_values">): (name: string) => MissingMarks {
  const shared = asList(study.missing_values).filter((entry) => typeof entry !== "object");
  const sharedMarks = parseMarks(shared);
  const byColumn = Map.groupBy(listColumnMarks(study), ([name]) => bare(name));
  return (name) => {
    const own = byColumn.size ? byColumn.get(bare(name)) : undefined;
    return own ? parseMarks([...shared, ...own.flatMap(([, marks]) => marks)]) : sharedMarks;
  };
}
