import type { Column } from "../numeric/column.ts";
import { Inputs, type StudyFile } from "./inputs.ts";
import { dropRowsWithMissingConfounds } from "./samples/confounds.ts";
import { subjectColumn } from "./samples/ids.ts";
import { determines, type Rows } from "./samples/rows.ts";
import { readSamples, subjectName } from "./samples/samples.ts";
import { rowsWithValue } from "./samples/target.ts";

/** The rows that are analysed: those that `where` keeps, and that have a target, a value of `each` and the confounds. */
export async function usableRows(inputs: Inputs): Promise<Rows> {
  let rows = await readSamples(inputs);
  for (const key of ["target", "each"] as const) {
    const name = inputs.study[key];
    if (name !== undefined && inputs.hasColumn(rows.table, name, [key])) rows = rowsWithValue(inputs, rows, name);
  }
  return dropRowsWithMissingConfounds(inputs, rows);
}

/** The column that `each` names, checked. Undefined without one. */
export function eachColumn(inputs: Inputs, rows: Rows): Required<Column> | undefined {
  const { each, target, validation } = inputs.study;
  if (each === undefined || !rows.table.has(each)) return;
  if (each === target)
    inputs.refuse(["each"], "target-misused", "Within each value of the target there is nothing to predict.");
  if (each !== subjectName(inputs.study)) return rows.column(each, "categorical") as Required<Column>;
  const people = subjectColumn(rows, each);
  const unit = validation?.leave_out;
  if (unit === undefined || (rows.table.has(unit) && determines(people, rows.column(unit, "categorical")))) {
    const message = "An analysis for each person needs a column that splits a person's rows.";
    inputs.refuse(["each"], "conflicting-keys", message, "Name one, as in `validation: { leave_out: run }`.");
  }
  return people;
}

/** The values that a study with `each` is run for. */
export async function eachValues(study: StudyFile): Promise<string[]> {
  const inputs = new Inputs(study);
  const column = eachColumn(inputs, await usableRows(inputs));
  inputs.problems.throwIfAny();
  return column?.levels ?? [];
}
