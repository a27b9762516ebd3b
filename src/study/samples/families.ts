/** Finds the columns that mark relatives, who share both features and targets and must not be split. */
import { listGroups } from "../../inference/partitions.ts";
import type { Column } from "../../numeric/column.ts";
import { asList } from "../document/fields.ts";
import type { Inputs } from "../inputs.ts";
import type { Rows } from "./rows.ts";

const ID_SUFFIX = "(ids?|no|nr|num|number|code|pair|pair_?id)";
/** Tested against the column's name in snake case: `family_id`, `rel_family_id`, `famid`, `Mother_ID`, PLINK's `FID`. */
const FAMILY_COLUMN = new RegExp(
  `^(fid|fam|family|twins?|household|pedigree)$|(^|_)(fam|family|twin|household|pedigree|sib|sibling|sibship|mother|father|kinship)_?${ID_SUFFIX}$`,
);
/** A column with fewer levels, such as zygosity or birth order, describes people and does not identify families. */
const MIN_FAMILY_COUNT = 4;
/** A level with more people than this, and than MAX_FAMILY_FRACTION of the study, may be a placeholder. */
const MAX_FAMILY_SIZE = 12;
const MAX_FAMILY_FRACTION = 0.1;

function isFamilyColumn(inputs: Inputs, rows: Rows, subject: Column, name: string): boolean {
  const snakeCase = name.replace(/(?<=[a-z])(?=[A-Z])|[ .-]/g, "_").toLowerCase();
  if (!FAMILY_COLUMN.test(snakeCase) || name === subject.name || name === inputs.study.target) return false;
  const column = rows.column(name, "categorical");
  const families = listGroups(column).map((samples) => ({
    level: column.levels?.[column.values[samples[0]]],
    size: new Set(samples.map((sample) => subject.values[sample])).size,
  }));
  const largest = families.reduce((most, family) => (family.size > most.size ? family : most));
  if (largest.size < 2 || (column.levels?.length ?? 0) < MIN_FAMILY_COUNT) return false;
  if (largest.size <= Math.max(MAX_FAMILY_SIZE, MAX_FAMILY_FRACTION * new Set(subject.values).size)) return true;
  inputs.refuse(
    ["samples"],
    "ambiguous-family",
    `"${name}" seems to identify families, but ${largest.size} people share the value "${largest.level}".`,
    `If that value means "no relatives", empty those cells. Otherwise state \`validation: { group_by: ${name} }\`, or \`group_by: false\` if the people are unrelated.`,
  );
  return false;
}

/** The columns of `validation.group_by` or, where it is unspecified, those of the table that identify families. */
export function readFamilyColumns(inputs: Inputs, rows: Rows, subject: Column): Column[] {
  const specified = inputs.study.validation?.group_by;
  if (specified === false) return [];
  const names =
    specified === undefined
      ? rows.table.header.filter((name) => inputs.problems.attempt(() => isFamilyColumn(inputs, rows, subject, name)))
      : asList(specified).filter((name) => inputs.hasColumn(rows.table, name, ["validation", "group_by"]));
  if (specified === undefined && names.length) {
    inputs.notes.add(
      `People who share a value of ${names.map((name) => `"${name}"`).join(" or ")} were treated as relatives, and kept together. The key \`validation.group_by\` chooses this.`,
    );
  }
  return [...new Set(names)].map((name) => (name === subject.name ? subject : rows.column(name, "categorical")));
}
