import { existsSync } from "node:fs";
import { basename, dirname, join, parse, resolve } from "node:path";
import { glob } from "tinyglobby";
import { getRelativePath } from "../../io/paths.ts";
import { formatTsv } from "../../io/table/format.ts";
import { readTable } from "../../io/table/read.ts";
import type { Table } from "../../io/table/table.ts";
import type { Column } from "../../numeric/column.ts";
import { InputError } from "../../problems.ts";
import { createColumnAudit } from "../audit/columns.ts";
import { pathIn } from "../document/document.ts";
import { ProblemList } from "../document/problems.ts";
import { idsOf, subjectColumn } from "../samples/ids.ts";
import { tellingGaps } from "../samples/leaks.ts";
import { distinctValues, Rows } from "../samples/rows.ts";
import { withoutSummaries } from "../samples/summary-rows.ts";
import { isGuessedPositive, needsPositiveClass } from "../samples/target.ts";
import { stated } from "../settings/defaults.ts";
import { isFreeText, isId, isUnnamed, numbersInIds } from "../sources/feature-columns.ts";
import { findIdColumn } from "../sources/join.ts";
import type { StudySource } from "../study.ts";
import { findMask, findSeries, idsInPaths } from "./images.ts";
import { guessSubject, guessTarget, pathColumns, variables } from "./tables.ts";
import { type Draft, draftText } from "./text.ts";

const SEARCH = {
  caseSensitiveMatch: false,
  deep: 6,
  ignore: ["**/node_modules/**", "{results,predictions,univariate}{,-*}/**", "sourcedata/**", "**/~$*"],
};

const USUAL_FOLDS = 5;
const DESIGN = /^(run|session|pair|fold|block|trial)$/i;

interface Candidate {
  rows: Rows;
  subject: string;
  columns: Column[];
  target?: Column;
}

function asCandidate(table: Table, subject = guessSubject(table)): Candidate {
  const rows = new Rows(withoutSummaries(table, subject), {});
  const columns = variables(rows, subject);
  return { rows, subject, columns, target: guessTarget(columns) };
}

/** A table with something to predict, and of those the one that is named like a list of samples. */
function rank({ rows, target }: Candidate): number {
  return (target ? 2 : 0) + (/^(participants|samples|subjects)\./i.test(basename(rows.table.file)) ? 1 : 0);
}

/** Columns that a model may see: not an id or the design, not the target under another name, not measured in one class only. */
function fairFeatures({ rows, subject, columns }: Candidate, target: Column | undefined): string[] {
  const idNumbers = numbersInIds(subjectColumn(rows, subject));
  const audit = createColumnAudit(target, { tableRows: rows.indices, people: subjectColumn(rows, subject).values });
  for (const column of columns) audit.inspect(column);
  const leaks = new Set([target?.name, ...audit.listRowCounters().keys(), ...audit.listRecodings().keys()]);
  const isUnfair = (column: Column): boolean => leaks.has(column.name) || tellingGaps(column, target) !== undefined;
  return columns
    .filter(
      (column) => !isId(column, idNumbers) && !isFreeText(column) && !DESIGN.test(column.name) && !isUnfair(column),
    )
    .map(({ name }) => name);
}

/** A table with one row for each of most people. */
function tableSource(other: Candidate, samples: Candidate, people: readonly string[]): StudySource | undefined {
  const { table } = other.rows;
  const id = findIdColumn(table, samples.subject, people);
  const ids = id === undefined ? [] : idsOf(other.rows, id);
  const present = new Set(ids);
  if (present.size < ids.length || people.filter((person) => present.has(person)).length < people.length / 2) return;
  const features = other.columns.filter(({ name }) => name !== id && !samples.rows.table.has(name));
  const exclude = table.header.filter((name) => name !== id && samples.rows.table.has(name));
  return features.length && !pathColumns(table).length
    ? stated({ exclude: exclude.length ? exclude : undefined })
    : undefined;
}

/** The same table, under another column of ids if only that one joins it to the other tables. */
function withJoiningIds(samples: Candidate, others: Candidate[]): Candidate {
  const { table } = samples.rows;
  const countJoins = (subject: string): number => {
    const people = subjectColumn(samples.rows, subject).levels;
    const isId = people.length > table.length / 2 && !isUnnamed(subject);
    return isId ? others.filter((other) => tableSource(other, { ...samples, subject }, people)).length : 0;
  };
  if (!others.length || countJoins(samples.subject)) return samples;
  // Numbers could match by accident, as row numbers do.
  const subject = table.header.find((name, column) => /\p{L}/u.test(table.cell(0, column)) && countJoins(name));
  return subject === undefined ? samples : asCandidate(table, subject);
}

/** Paths that lead nowhere, such as those that `glm` carries over from its runs, count only if there are no others. */
function columnsOfImages(table: Table, out: string): string[] {
  const all = pathColumns(table);
  const exists = (path: string): boolean =>
    path !== "" && [out, dirname(table.file)].some((folder) => existsSync(pathIn({ folder }, path)));
  const found = all.filter((name) => table.text(name).some(exists));
  return found.length ? found : all;
}

/** Safe in file names, and different from each other and from `combined`. */
function withSourceNames(sources: Draft["sources"]): Draft["sources"] {
  const taken = new Set(["combined"]);
  return sources.map(([wanted, source]) => {
    const base =
      wanted
        .replace(/[^\p{L}\p{N}-]+/gu, "_")
        .replace(/^[_-]+/, "")
        .slice(0, 55) || "source";
    let name = base;
    for (let copy = 2; taken.has(name.toLowerCase()); copy++) name = `${base}_${copy}`;
    taken.add(name.toLowerCase());
    return [name, source];
  });
}

/** A study file for the folder `out`, from the images and tables in `folder`. `samplesFile` names the samples table. */
export async function draftStudy(
  folder: string,
  samplesFile: string | undefined,
  out: string,
): Promise<{ yaml: string; table?: { file: string; text: string }; todo: string[] }> {
  const fromOut = (path: string): string => getRelativePath(out, path);
  const images = (await glob("**/*.{nii,nii.gz,img}", { ...SEARCH, cwd: folder })).sort();
  const files = (await glob(["*.{tsv,csv,xlsx}", "phenotype/*.tsv"], { ...SEARCH, cwd: folder }))
    .sort()
    .map((file) => join(folder, file));
  // A BIDS derivative lies in `derivatives/<pipeline>` of the data set that lists the participants.
  if (basename(resolve(folder, "..")) === "derivatives") files.push(join(folder, "../../participants.tsv"));
  const unreadable = new ProblemList();
  const tables: Candidate[] = [];
  for (const file of files.filter((file) => !samplesFile || resolve(file) !== resolve(samplesFile))) {
    const table = await readTable(file).catch(unreadable.absorb);
    if (table?.hasHeader && table.length > 1) tables.push(asCandidate(table));
  }
  const best = samplesFile
    ? asCandidate(await readTable(samplesFile))
    : tables.toSorted((a, b) => rank(b) - rank(a))[0];
  const others = tables.filter((table) => table !== best);
  const samples = best && withJoiningIds(best, others);
  if (!samples && (!images.length || files.some((file) => basename(file) === "participants.tsv" && existsSync(file))))
    unreadable.throwIfAny();
  const subject = samples?.subject ?? "participant_id";
  const people = samples ? subjectColumn(samples.rows, subject).levels : idsInPaths(images);

  const maskFile = findMask(images, people);
  const mask = maskFile && fromOut(join(folder, maskFile));
  const named = samples ? columnsOfImages(samples.rows.table, out) : [];
  const sources: Draft["sources"] = named.map((name) => [name, stated({ images: `{${name}}`, mask })]);
  for (const { name, pattern, hasGaps } of named.length ? [] : findSeries(images, people, subject)) {
    sources.push([
      name,
      stated<StudySource>({ images: fromOut(join(folder, pattern)), mask, missing: hasGaps ? "skip" : undefined }),
    ]);
  }
  const unusedFiles: string[] = [];
  for (const other of others) {
    const { file } = other.rows.table;
    const source = tableSource(other, samples, people);
    if (source) sources.push([parse(file).name, { table: fromOut(file), ...source }]);
    else unusedFiles.push(fromOut(file));
  }
  const own = samples && !sources.length ? fairFeatures(samples, samples.target) : [];
  if (own.length) {
    const chosen = new Set([subject, ...own]);
    const exclude = samples.rows.table.header.filter((name) => name && !chosen.has(name));
    sources.push(["table", exclude.length < own.length ? { columns: "*", exclude } : { columns: own }]);
  }
  if (!sources.length) {
    const remedy =
      "It needs a table of features, or an image for each person with their id in its path. 4D fMRI runs go through `brainfold glm` first.";
    throw new InputError({
      code: "nothing-found",
      file: samplesFile ?? folder,
      message: "There are no features here.",
      remedy,
    });
  }

  const blank = {
    file: join(out, "participants.tsv"),
    text: formatTsv(
      [subject, "group"],
      people.map((id) => [id, null]),
    ),
  };
  const target = samples?.target;
  const hasClasses = target && (target.levels || distinctValues(target).length === 2);
  const classes = (hasClasses && samples.rows.column(target.name, "categorical").levels) || [];
  const yaml = draftText({
    samples: fromOut(samples?.rows.table.file ?? blank.file),
    subject,
    target: samples ? target?.name : "group",
    classes,
    unusedFiles,
    columns: samples?.columns.map(({ name }) => name) ?? [],
    sources: withSourceNames(sources),
    leaveOut:
      people.length < USUAL_FOLDS
        ? samples?.columns.find(({ name }) => /^(run|session)$/i.test(name))?.name
        : undefined,
  });
  if (!samples) return { yaml, table: blank, todo: [`Fill in each person's group in ${blank.file}.`] };
  const todo = [
    !target && "Name the column to predict after `target:`.",
    needsPositiveClass(classes) &&
      `State after \`positive:\` which code of "${target?.name}" is that of the patients or cases: ${classes.join(" or ")}.`,
    isGuessedPositive(classes) &&
      `Confirm \`positive:\`, which is a guess: is "${classes[1]}" the class of the patients or cases?`,
  ];
  return { yaml, todo: todo.filter((step) => step !== false) };
}
