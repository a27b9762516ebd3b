/** How confounds are read: which integer columns are category codes, and who is left out for a missing value. */
import { listSome } from "../../io/suggest.ts";
import type { Column } from "../../numeric/column.ts";
import { groupIndices, mean, pick } from "../../numeric/vector.ts";
import type { Source } from "../../pipeline/source.ts";
import { asList } from "../document/fields.ts";
import type { Inputs } from "../inputs.ts";
import { harmoniseOf } from "../settings/shorthands.ts";
import type { Study } from "../study.ts";
import { tellingGaps } from "./leaks.ts";
import { distinctValues, type Rows } from "./rows.ts";
import { rowsWithValue } from "./target.ts";

/** Such as `site`, `SITE_ID` or `imaging_centre`, but not `days_in_hospital`. */
export const CATEGORY_NAME =
  /^([a-z]+[_ .-])?(sites?|scanner|cent(re|er)|batch|cohort|study|data_?set|protocol|vendor|manufacturer|coil|country|hospital|clinic|race|ethnicity|rater)([_ .-]?(id|no|nr|num|number|code))?$/i;
/** A category has this many people in most levels. A rating or a count has a tail of rare values. */
const MIN_PEOPLE_PER_LEVEL = 3;
const MIN_COMMON_LEVEL_FRACTION = 0.9;

/**
 * Whether a numeric confound holds category codes: common integers that count up from 0 or 1, or repeated integers under
 * a name such as `site`. A short rating can pass too, which costs a few degrees of freedom but still removes its effect.
 */
export function isCategoryCode(column: Column, subject: Column, { continuous }: Study): boolean {
  const levels = distinctValues(column).sort((a, b) => a - b);
  if (column.levels || levels.length < 3 || !levels.every(Number.isInteger)) return false;
  if (asList(continuous).includes(column.name)) return false;
  const samplesByLevel = groupIndices(column.values.length, (sample) => column.values[sample]);
  // In a study of one person, such as under `each`, the rows take the place of people.
  const hasOnePerson = distinctValues(subject).length === 1;
  const sizes = levels.map((level) => {
    const samples = samplesByLevel.get(level) as number[];
    return hasOnePerson ? samples.length : new Set(pick(subject.values, samples)).size;
  });
  if (CATEGORY_NAME.test(column.name)) return mean(sizes) >= 2;
  const countsUp = (levels[0] === 0 || levels[0] === 1) && levels[levels.length - 1] <= 2 * levels.length;
  return countsUp && mean(sizes.map((size) => Number(size >= MIN_PEOPLE_PER_LEVEL))) >= MIN_COMMON_LEVEL_FRACTION;
}

/** Whether the rows that lack a value are mostly those of one class, which `readNamedColumns` refuses. */
function isMissingByClass({ study }: Inputs, rows: Rows, name: string): boolean {
  if (study.target === undefined || study.task === "regression" || !rows.table.has(study.target)) return false;
  const target = rows.column(study.target, "categorical");
  const isNumeric = target.levels?.length !== 2 && target.levels?.every((level) => /^[-+.,\d]/.test(level));
  const isClassification = study.task || !isNumeric || asList(study.categorical).includes(study.target);
  return Boolean(isClassification && tellingGaps(rows.column(name, "categorical"), target));
}

/** A site that never recorded a confound leaves the study whole, which changes whom the results describe. */
function noteLostSites({ study, notes }: Inputs, rows: Rows, complete: Rows): void {
  for (const name of rows.table.header) {
    if (!CATEGORY_NAME.test(name) && name !== harmoniseOf(study)?.by) continue;
    const [before, after] = [rows, complete].map(
      (own) => new Set(own.cells(name).filter((cell) => cell !== undefined)),
    );
    const lost = [...before.difference(after)];
    if (lost.length)
      notes.add(`No row is left of these values of "${name}", for missing confounds: ${listSome(lost)}.`);
  }
}

/** Complete-case analysis: an imputed confound cannot be removed from the features, so its rows would stay confounded. */
export function dropRowsWithMissingConfounds(inputs: Inputs, rows: Rows): Rows {
  const { study } = inputs;
  if (study.missing_confounds === "impute") return rows;
  const [first = [], ...others] = Object.values(study.sources).map(({ confounds }) =>
    asList(confounds ?? study.confounds),
  );
  const complete = first
    .filter((name) => others.every((names) => names.includes(name)) && rows.table.has(name))
    .reduce((kept, name) => (isMissingByClass(inputs, kept, name) ? kept : rowsWithValue(inputs, kept, name)), rows);
  inputs.incompleteRowCount = rows.length - complete.length;
  if (inputs.incompleteRowCount) noteLostSites(inputs, rows, complete);
  return complete;
}

/** The same for a confound of only some sources: a sample that lacks it lacks those sources. */
export function excludeSamplesWithMissingConfounds<Store>(
  inputs: Inputs,
  source: Source<Store>,
  columns: ReadonlyMap<string, Column>,
): Source<Store> {
  if (inputs.study.missing_confounds === "impute") return source;
  const isMissing = (sample: number): boolean =>
    source.settings.confounds.some((name) => Number.isNaN(columns.get(name)?.values[sample]));
  const excludedCount = source.testRows.filter((row, sample) => row >= 0 && isMissing(sample)).length;
  if (!excludedCount) return source;
  inputs.notes.add(
    `The source "${source.name}" leaves out ${excludedCount} samples in which one of its confounds is missing.`,
  );
  return {
    ...source,
    trainingRows: source.trainingRows.map((rows, sample) => (isMissing(sample) ? [] : rows)),
    testRows: source.testRows.map((row, sample) => (isMissing(sample) ? -1 : row)),
  };
}

/** The columns that are adjusted for, or whose effect ComBat preserves. */
export function listAdjustedColumns(study: Study): string[] {
  return [study, ...Object.values(study.sources)].flatMap((keys) => [
    ...asList(keys.confounds),
    ...(harmoniseOf(keys)?.preserve ?? []),
  ]);
}
