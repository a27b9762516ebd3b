import type { Column } from "../../numeric/column.ts";
import { InputError } from "../../problems.ts";

/** Beyond these, squares and their sums overflow float32, or vanish in it. */
const [SMALLEST, LARGEST] = [1e-18, 1e15];

/** What is wrong with numbers whose largest magnitude is this, if anything. */
export function rangeFault(largest: number): { code: string; says: string } | undefined {
  if (largest > LARGEST)
    return { code: "huge-value", says: `reaches ±${largest.toExponential(1)}, and the limit is ±1e15` };
  if (largest > 0 && largest < SMALLEST)
    return { code: "tiny-values", says: "lies within ±1e-18, which is too small to compute with" };
}

/** The same column. Throws where its numbers are out of range. */
export function withinRange(column: Column): Column {
  const { name, values } = column;
  let largest = 0;
  for (let row = 0; row < values.length; row++) if (Math.abs(values[row]) > largest) largest = Math.abs(values[row]);
  const fault = rangeFault(largest);
  if (!fault) return column;
  const remedy = "Rescale it, or list a code for missing values under `missing_values`.";
  throw new InputError({ code: fault.code, message: `The column "${name}" ${fault.says}.`, remedy });
}
