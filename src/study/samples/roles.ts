/** The columns that a study's settings name, and what each use demands of them. */
import { listSome } from "../../io/suggest.ts";
import type { Column } from "../../numeric/column.ts";
import { createColumnAudit } from "../audit/columns.ts";
import { asList } from "../document/fields.ts";
import { ProblemList } from "../document/problems.ts";
import type { KeyPath } from "../document/validate.ts";
import type { Inputs } from "../inputs.ts";
import { combineOf, harmoniseOf, relationsOf } from "../settings/shorthands.ts";
import type { Study, StudyPipeline } from "../study.ts";
import { isCategoryCode, listAdjustedColumns } from "./confounds.ts";
import { tellingGaps } from "./leaks.ts";
import { checkLevels } from "./level-checks.ts";
import { withinRange } from "./magnitude.ts";
import { distinctValues, type Rows } from "./rows.ts";

/**
 * `split` decides the folds, as `family` does with missing values allowed. `block` (never missing) and `group` divide the
 * samples, `input` reaches a model, `outcome` is tested against the predictions, and `filter` picks rows.
 */
type Role = "split" | "family" | "block" | "group" | "input" | "outcome" | "filter";

interface Use {
  name: string;
  role: Role;
  key: KeyPath;
}

export function columnUses(study: Study): Use[] {
  const uses: Use[] = [];
  const use = (role: Role, names: string | string[] | undefined, ...key: KeyPath): void => {
    for (const name of asList(names)) uses.push({ name, role, key });
  };
  const usePipeline = (keys: StudyPipeline, ...key: KeyPath): void => {
    use("input", keys.confounds, ...key, "confounds");
    use("block", harmoniseOf(keys)?.by, ...key, "harmonise", "by");
    use("input", harmoniseOf(keys)?.preserve, ...key, "harmonise", "preserve");
  };
  const { validation } = study;
  use("split", validation?.leave_out, "validation", "leave_out");
  use("split", validation?.inner?.leave_out, "validation", "inner", "leave_out");
  use("split", validation?.permute_within, "validation", "permute_within");
  use("split", validation?.block_by || undefined, "validation", "block_by");
  use("family", validation?.group_by || undefined, "validation", "group_by");
  use("block", study.univariate?.condition, "univariate", "condition");
  usePipeline(study);
  for (const [name, source] of Object.entries(study.sources)) usePipeline(source, "sources", name);
  use("input", combineOf(study)?.columns, "combine", "columns");
  use("filter", Object.keys(study.train_on ?? {}), "train_on");
  use("group", study.report_by, "report_by");
  relationsOf(study).forEach(({ column, by, where, key }) => {
    use("outcome", column, ...key, "column");
    use("group", by, ...key, "by");
    use("filter", Object.keys(where ?? {}), ...key, "where");
  });
  return uses;
}

function checkUse(
  inputs: Inputs,
  rows: Rows,
  { name, role, key }: Use,
  column: Column,
  subject: Column,
  target?: Column,
): void {
  const missing = [...column.values.keys()].filter((position) => Number.isNaN(column.values[position]));
  const feedsModel = role === "input" || role === "block";
  const gaps = role === "input" ? tellingGaps(column, target) : undefined;
  const audit = createColumnAudit(key[0] === "combine" ? target : undefined);
  audit.inspect(column);
  const recoding = audit.listRecodings().get(column.name);
  if (name === inputs.study.target && (feedsModel || role === "split" || role === "family")) {
    inputs.refuse(
      key,
      "target-misused",
      `"${name}" is the target, which a model must not be given or split by.`,
      "Remove it here.",
    );
  } else if (name === subject.name && role === "input") {
    inputs.refuse(
      key,
      "id-as-feature",
      `"${name}" holds the ids, which say nothing about new people.`,
      "Remove it here.",
    );
  } else if (missing.length && (role === "split" || role === "block" || missing.length === rows.length)) {
    const lines = listSome(missing.map((position) => rows.line(position)));
    const remedy = "Fill it in, or leave those rows out with `where`.";
    inputs.refuse(key, "missing-value", `"${name}" is missing on line ${lines} of ${rows.table.file}.`, remedy);
  } else if (gaps) {
    const message = `"${name}" is missing for ${gaps.counts}, which would give a model the class.`;
    inputs.refuse(key, "telling-gaps", message, "Remove it here.");
  } else if (target && recoding) {
    const message = `"${name}" gives away the target "${target.name}": it ${recoding}.`;
    inputs.refuseUnlessAllowed(key, "perfect-predictor", message, "Remove it here.");
  } else if (
    missing.length &&
    role === "input" &&
    (key.at(-1) !== "confounds" || inputs.study.missing_confounds === "impute")
  ) {
    inputs.notes.add(
      `"${name}" is missing in ${missing.length} of ${rows.length} rows, and is imputed from the training rows wherever a model is fitted.`,
    );
  }
}

/** Every column that a setting names. The subject and the target keep their levels. */
export function readNamedColumns(inputs: Inputs, rows: Rows, subject: Column, target?: Column): Map<string, Column> {
  const uses = columnUses(inputs.study).filter(({ name, key }) => inputs.hasColumn(rows.table, name, key));
  const columns = new Map<string, Column>();
  for (const name of new Set(uses.map((use) => use.name))) {
    const own = uses.filter((use) => use.name === name);
    const has = (...roles: Role[]): boolean => own.some(({ role }) => roles.includes(role));
    const column = inputs.problems.attempt(() => {
      const divides = has("split", "family", "block", "group");
      if (name === subject.name) return subject;
      if (name === target?.name && (target.levels || !divides)) return target;
      if (divides || !has("input", "outcome")) return rows.column(name, "categorical");
      const read = withinRange(rows.column(name));
      if (listAdjustedColumns(inputs.study).includes(name) && isCategoryCode(read, subject, inputs.study)) {
        inputs.notes.add(
          `The whole numbers of "${name}" were read as category codes. If they are amounts, list it under \`continuous\`.`,
        );
        return rows.column(name, "categorical");
      }
      return has("outcome") && distinctValues(read).length === 2 ? rows.column(name, "categorical") : read;
    });
    if (!column) continue;
    columns.set(name, column);
    inputs.valueAudit.inspect(column);
    if (column !== subject && column !== target) checkLevels(inputs, column, own[0].key);
    for (const use of own) checkUse(inputs, rows, use, column, subject, target);
  }
  return columns;
}

const DESCRIBES_PEOPLE =
  /^(age|sex|gender|hand|edu|site|scanner|[fvp]?s?iq|mean_fd|e?t?icv|e?tiv)(edness|cation)?([_ ].*)?$/i;

/** The confounds, and columns with names such as age and sex. */
export function readDemographics(inputs: Inputs, rows: Rows, named: ReadonlyMap<string, Column>): Column[] {
  const { study } = inputs;
  const confounds = [study, ...Object.values(study.sources)].flatMap((keys) => asList(keys.confounds));
  const names = new Set([
    ...rows.table.header.filter((name) => DESCRIBES_PEOPLE.test(name)).slice(0, 12),
    ...confounds,
  ]);
  // Nobody asked for these columns, so one that cannot be read is no reason to stop.
  const ignored = new ProblemList();
  return [...names]
    .filter((name) => name !== study.target)
    .flatMap((name) => named.get(name) ?? ignored.attempt(() => rows.column(name)) ?? [])
    .filter((column) => distinctValues(column).length > 1);
}
