/** Gathers the impossible values in the columns that a study reads, to report each cause once. */
import { listSome } from "../../io/suggest.ts";
import type { Column } from "../../numeric/column.ts";
import type { Inputs } from "../inputs.ts";
import { findMissingCodes } from "./missing-codes.ts";
import { findMixedUnits } from "./mixed-units.ts";

/** Codes from here down are impossible in practically every column. */
const MAX_SHARED_CODE = -777;
/** Measurements that are never 0, which some tables write for a missing value. */
const POSITIVE_COLUMN = /^((fs?|v|p)?iq|bmi|height|weight|e?t?icv|e?tiv)$/i;

export class ValueAudit {
  private readonly columnsByCode = new Map<number, Set<string>>();
  private readonly certainCodes = new Set<number>();
  private readonly mixedUnits = new Map<string, string>();

  /** The classes of a target are inspected too, where all are numbers. */
  inspect(column: Column, isTarget = false): void {
    const { name, values, levels } = column;
    const numbers = isTarget ? levels?.map(Number) : undefined;
    if (levels && (!numbers || numbers.length < 3 || numbers.some(Number.isNaN))) return;
    const codes = findMissingCodes(numbers ? Float64Array.from(numbers) : values, isTarget);
    if (
      POSITIVE_COLUMN.test(name) &&
      values.includes(0) &&
      values.some((value) => value > 10) &&
      !values.some((value) => value > 0 && value <= 1)
    )
      codes.push({ code: 0, isCertain: true });
    for (const { code, isCertain } of codes) {
      this.columnsByCode.getOrInsert(code, new Set()).add(name);
      if (isCertain) this.certainCodes.add(code);
    }
    const mixed = findMixedUnits(column);
    if (mixed) this.mixedUnits.set(name, `"${name}" (${mixed.rows.length} values are ${mixed.description})`);
  }

  report(inputs: Inputs): void {
    for (const [code, names] of this.columnsByCode) {
      const message = `${code} looks like a code for a missing value in ${listSome([...names])}.`;
      // Any other code can be a real value of another column.
      const entries =
        code <= MAX_SHARED_CODE
          ? String(code)
          : `{ ${[...names].map((name) => `${JSON.stringify(name)}: ${code}`).join(", ")} }`;
      const remedy = `If it is one, list it under \`missing_values\`, as in \`missing_values: [${entries}]\`.`;
      if (this.certainCodes.has(code)) inputs.refuseUnlessAllowed([], "missing-value-code", message, remedy);
      else inputs.notes.add(`${message} It was read as a number. ${remedy}`);
    }
    if (!this.mixedUnits.size) return;
    const message = `Some rows seem to be in other units than the rest: ${listSome([...this.mixedUnits.values()], 5)}.`;
    inputs.refuseUnlessAllowed([], "extreme-values", message, "Convert them to one unit.");
  }
}
