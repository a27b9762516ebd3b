import { listSome } from "../../io/suggest.ts";
import type { Task } from "../../models/settings.ts";
import type { Column } from "../../numeric/column.ts";
import type { Inputs } from "../inputs.ts";
import { idsOf } from "./ids.ts";
import { indexOfLevel, isReferenceLevel, withLevels } from "./levels.ts";
import { withinRange } from "./magnitude.ts";
import { distinctValues, type Rows } from "./rows.ts";
import { subjectName } from "./samples.ts";
import { hasLevel } from "./where.ts";

const MOST_CLASSES = 100;

/** What is predicted. Of two classes, the second is the positive one. */
export interface Outcome {
  name: string;
  task: Task;
  classes?: string[];
}

/** Leaves out, and lists, the rows in which a column is missing. */
export function rowsWithValue(inputs: Inputs, rows: Rows, name: string): Rows {
  const cells = rows.cells(name);
  const ids = idsOf(rows, subjectName(inputs.study));
  const lacking = cells.flatMap((cell, at) => (cell === undefined ? [`${ids[at]} (row ${rows.indices[at] + 1})`] : []));
  if (lacking.length === rows.length) {
    inputs.problems.add({
      code: "no-rows",
      file: rows.table.file,
      message: `The column "${name}" is missing in every row that is used.`,
    });
    throw inputs.problems.toError();
  }
  if (lacking.length)
    inputs.notes.add(
      `Left out because "${name}" is missing, ${lacking.length} of ${rows.length} rows: ${listSome(lacking, 50)}.`,
    );
  return rows.filter((position) => cells[position] !== undefined);
}

/** Of two numeric codes, 1 is positive by convention only beside 0 or −1. With 1 and 2, data sets differ. */
export function needsPositiveClass(levels: readonly string[]): boolean {
  const codes = levels.map(Number);
  return codes.length === 2 && !codes.some(Number.isNaN) && !(codes[1] === 1 && (codes[0] === 0 || codes[0] === -1));
}

/** Whether the order of two named classes is alphabetical only, as neither or both are named like a control group. */
export function isGuessedPositive(levels: readonly string[]): boolean {
  return (
    levels.length === 2 &&
    levels.some((level) => Number.isNaN(Number(level))) &&
    levels.filter(isReferenceLevel).length !== 1
  );
}

function orderClasses(inputs: Inputs, column: Column & { levels: string[] }): string[] {
  const { positive } = inputs.study;
  const { levels, name } = column;
  if (positive === undefined) {
    if (needsPositiveClass(levels)) {
      const message = `"${name}" is coded ${levels.join(" and ")}, which does not say which class is the positive one.`;
      const remedy = `State the code of the patients or cases, as \`positive: ${levels[0]}\` or \`positive: ${levels[1]}\`.`;
      inputs.refuse(["target"], "ambiguous-positive", message, remedy);
    } else if (levels.length === 2)
      inputs.notes.add(`"${levels[1]}" was taken as the positive class of "${name}". The key \`positive\` chooses it.`);
  } else if (hasLevel(inputs, column, positive, ["positive"])) {
    if (levels.length === 2) return indexOfLevel(levels, positive) ? levels : levels.toReversed();
    const remedy = `Remove it, or keep two classes with \`where: { ${name}: [${levels.slice(0, 2).join(", ")}] }\`.`;
    inputs.refuse(
      ["positive"],
      "unused-key",
      `A positive class needs two classes, and "${name}" has ${levels.length}.`,
      remedy,
    );
  }
  return levels;
}

/** Undefined, with the problem reported, where the column cannot be a target. */
export function inferOutcome(inputs: Inputs, rows: Rows, name: string): Outcome | undefined {
  const { task, positive } = inputs.study;
  const kind = task && (task === "regression" ? "numeric" : "categorical");
  const column = inputs.problems.attempt(() => withinRange(rows.column(name, kind)));
  if (!column) return;
  const count = distinctValues(column).length;
  if (column.levels || (!task && count === 2)) {
    if (count <= MOST_CLASSES) {
      return {
        name,
        task: "classification",
        classes: orderClasses(inputs, rows.column(name, "categorical") as Required<Column>),
      };
    }
    return inputs.refuse(
      ["target"],
      "too-many-classes",
      `"${name}" has ${count} classes, and the limit is ${MOST_CLASSES}.`,
    );
  }
  if (positive !== undefined && count > 1) {
    const remedy = `If its numbers name classes, add \`categorical: [${name}]\`. Otherwise remove this key.`;
    inputs.refuse(
      ["positive"],
      "unused-key",
      `"${name}" has ${count} different numbers, so this is regression.`,
      remedy,
    );
  } else if (!task && count > 2 && count <= 5 && column.values.every(Number.isInteger)) {
    inputs.notes.add(
      `The ${count} values of "${name}" were taken as amounts. If they name classes, add \`task: classification\`.`,
    );
  }
  return { name, task: "regression" };
}

export function targetColumn(rows: Rows, { name, classes }: Pick<Outcome, "name" | "classes">): Column {
  return classes ? withLevels(rows.column(name, "categorical"), classes) : rows.column(name, "numeric");
}

/** There must be something to tell apart, and under `each` every class must occur for every value. */
export function checkVariation(inputs: Inputs, target: Column, within = ""): void {
  const present = distinctValues(target);
  const absent = target.levels?.filter((_, index) => !present.includes(index)) ?? [];
  if (absent.length) {
    inputs.refuse(
      ["target"],
      "absent-class",
      `No row${within} has the class ${listSome(absent)}.`,
      "Leave those rows out with `where`.",
    );
  } else if (present.length < 2) {
    const only = target.levels?.[0] ?? present[0];
    inputs.refuse(
      ["target"],
      "constant-target",
      `"${target.name}" is ${only} in every row${within}, so there is nothing to predict.`,
    );
  }
}
