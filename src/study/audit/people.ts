/** Checks that an id means one person, and that one person has one id. */
import { isConstantWithin, listGroups } from "../../inference/partitions.ts";
import { listSome } from "../../io/suggest.ts";
import type { Column } from "../../numeric/column.ts";
import { pick } from "../../numeric/vector.ts";
import { ProblemList } from "../document/problems.ts";
import type { Inputs } from "../inputs.ts";
import type { Rows } from "../samples/rows.ts";
import { isSummaryLabel } from "../samples/summary-rows.ts";
import { checkSessionSuffixes } from "./session-suffixes.ts";

/** Who the samples are. Those who share a value of `groupBy` are never split, and may resemble each other. */
export interface People {
  subject: Column;
  groupBy: Column[];
}

/** A `leave_out` column that keeps every person whole, such as a pair or a site, joins people as a family does. */
export function getPeople(subject: Column, families: Column[], leftOut?: Column): People {
  return { subject, groupBy: leftOut && isConstantWithin(leftOut, subject) ? [...families, leftOut] : families };
}

const SEX_COLUMN = /^(pt_?)?(sex|gender)(_at_birth)?$/i;
const BIRTH_COLUMN = /^(dob|(date|year)_?of_?birth|birth_?(date|year)|yob)$/i;
const AGE_COLUMN = /^age(_at_scan|_years)?$/i;
/** Larger ages are in months or days. */
const MAX_AGE_YEARS = 120;
const MAX_FOLLOW_UP_YEARS = 15;
const SITE_COLUMN = /^(site|cent(re|er)|cohort|study|data_?set)(_?id)?$/i;
/** With such a column, a person's rows are meant to lie apart in time. */
const SESSION_COLUMN = /^(session|ses|visit|viscode|wave|time_?point|event_?name)(_?id)?$/i;
const MIN_AGE_JUMP_YEARS = 2;
const MIN_JUMP_FRACTION = 0.2;
/** An id without a digit is a placeholder if it repeats, and this fraction of the others have one. */
const MIN_NUMBERED_FRACTION = 0.9;
const MIN_PLACEHOLDER_ROW_COUNT = 3;

const getId = (subject: Column, sample: number): string => subject.levels?.[subject.values[sample]] ?? "";

/** Ids such as `no_filename`, which would make many people one, or `Mean`, which is nobody. */
function findPlaceholders(ids: string[], samplesByPerson: number[][], subject: Column): string[] {
  const unnumbered = samplesByPerson.filter(([sample]) => !/\d/.test(ids[subject.values[sample]]));
  if (unnumbered.length > (1 - MIN_NUMBERED_FRACTION) * ids.length) return [];
  const rowCounts = samplesByPerson.map(({ length }) => length).sort((a, b) => a - b);
  const minRowCount = MIN_PLACEHOLDER_ROW_COUNT * rowCounts[rowCounts.length >> 1];
  return unnumbered
    .map(([sample]) => getId(subject, sample))
    .filter((id, k) => unnumbered[k].length >= minRowCount || isSummaryLabel(id));
}

/** Returns whether it found any. */
function findInconsistentTraits(inputs: Inputs, rows: Rows, subject: Column, repeated: number[][]): boolean {
  const hasSessions = rows.table.header.some((name) => SESSION_COLUMN.test(name));
  // The study did not name these columns, so one that cannot be read is no reason to stop.
  const ignored = new ProblemList();
  for (const name of rows.table.header) {
    const isAge = !hasSessions && AGE_COLUMN.test(name);
    if (!isAge && !SEX_COLUMN.test(name) && !BIRTH_COLUMN.test(name)) continue;
    const column = ignored.attempt(() => rows.column(name, isAge ? "numeric" : "categorical"));
    if (!column || (isAge && column.values.some((age) => age > MAX_AGE_YEARS))) continue;
    const inconsistent = repeated.filter((samples) => {
      const known = pick(column.values, samples).filter((value) => value >= 0);
      return known.sort()[known.length - 1] - known[0] > (isAge ? MAX_FOLLOW_UP_YEARS : 0);
    });
    // A few long follow-ups are plausible.
    if (inconsistent.length <= (isAge ? repeated.length / 4 : 0)) continue;
    const ids = inconsistent.map(([sample]) => getId(subject, sample));
    inputs.refuseUnlessAllowed(
      ["samples"],
      "inconsistent-person",
      `"${name}" differs${isAge ? ` by more than ${MAX_FOLLOW_UP_YEARS} years` : ""} between the rows of ${listSome(ids)}, so different people seem to share an id.`,
      "Correct those cells, or give each person an id of their own.",
    );
    return true;
  }
  return false;
}

/**
 * Where ids restart in each class or site, the age of an id jumps between them in either direction. That of one person
 * stays the same, or moves the same way for everyone.
 */
function checkAgeJumps(inputs: Inputs, rows: Rows, subject: Column, repeated: number[][]): void {
  const ignored = new ProblemList();
  const { header } = rows.table;
  const ageName = header.find((name) => AGE_COLUMN.test(name));
  const ages = ageName === undefined ? undefined : ignored.attempt(() => rows.column(ageName, "numeric"))?.values;
  if (!ages || ages.some((age) => age > MAX_AGE_YEARS)) return;
  for (const name of header.filter((name) => name === inputs.study.target || SITE_COLUMN.test(name))) {
    const groups = ignored.attempt(() => rows.column(name, "categorical").values) ?? [];
    const jumps = repeated.map((samples) => {
      const sorted = samples.toSorted((a, b) => groups[a] - groups[b]);
      const [first, last] = [sorted[0], sorted[sorted.length - 1]];
      return groups[first] < groups[last] ? ages[last] - ages[first] : 0;
    });
    const counts = [-1, 1].map((sign) => jumps.filter((jump) => sign * jump > MIN_AGE_JUMP_YEARS).length);
    if (Math.min(...counts) < Math.max(3, MIN_JUMP_FRACTION * repeated.length)) continue;
    const ids = repeated
      .filter((_, k) => Math.abs(jumps[k]) > MIN_AGE_JUMP_YEARS)
      .map(([sample]) => getId(subject, sample));
    const message = `"${ageName}" differs by years between the values of "${name}" for ${listSome(ids)}, so the ids seem to restart in each.`;
    return void inputs.refuseUnlessAllowed(
      ["samples"],
      "inconsistent-person",
      message,
      "Give each person an id of their own.",
    );
  }
}

export function auditPeople(inputs: Inputs, rows: Rows, people: People): void {
  const { subject } = people;
  const samplesByPerson = listGroups(subject);
  const placeholders = findPlaceholders(subject.levels ?? [], samplesByPerson, subject);
  const repeated = samplesByPerson.filter(({ length }) => length > 1);
  if (placeholders.length) {
    inputs.refuseUnlessAllowed(
      ["samples"],
      "inconsistent-person",
      `"${subject.name}" holds ${listSome(placeholders.map((id) => `"${id}"`))}, which is a placeholder rather than one person's id.`,
      `To leave those rows out, state \`exclude_subjects: ${JSON.stringify(placeholders)}\`.`,
    );
  } else if (repeated.length && !findInconsistentTraits(inputs, rows, subject, repeated)) {
    checkAgeJumps(inputs, rows, subject, repeated);
  }
  checkSessionSuffixes(inputs, people);
}
