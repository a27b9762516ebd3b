/** The columns besides the ids, such as `session`, on which a source's rows are matched to the samples. */
import { listSome } from "../../io/suggest.ts";
import type { Column } from "../../numeric/column.ts";
import { asList } from "../document/fields.ts";
import type { KeyPath } from "../document/validate.ts";
import type { Inputs } from "../inputs.ts";
import { placeholders } from "../pattern.ts";
import { idsOf } from "../samples/ids.ts";
import { categoricalColumn, withLevels } from "../samples/levels.ts";
import type { Rows } from "../samples/rows.ts";
import type { StudySource } from "../study.ts";

/** The rows of one table of a join, and the name of its id column. */
export interface JoinSide {
  rows: Rows;
  idColumn: string;
}

/** A column of both tables, coded with one list of levels. A missing value is NaN, and matches another. */
export interface KeyColumn {
  name: string;
  levels: string[];
  /** For the samples table, and for the source's table. */
  values: [Column["values"], Column["values"]];
}

const MAX_REPORTED_PAIRS = 5;

function readKeyColumn(name: string, samples: Rows, own: Rows): KeyColumn {
  const ofSamples = categoricalColumn(name, samples.cells(name));
  const { levels, values } = withLevels(categoricalColumn(name, own.cells(name)), ofSamples.levels);
  return { name, levels, values: [ofSamples.values, values] };
}

const extendKeys = (keys: readonly string[], values: Column["values"]): string[] =>
  keys.map((key, position) => `${key}\0${values[position]}`);

/** For each side, one string for each row, which is equal for rows that match. */
export function computeRowKeys(sides: readonly JoinSide[], columns: readonly KeyColumn[]): string[][] {
  return sides.map(({ rows, idColumn }, side) =>
    columns.reduce(
      (keys, { values }) => extendKeys(keys, values[side]),
      idsOf(rows, idColumn).map((id) => id ?? ""),
    ),
  );
}

/**
 * The columns in which the source's `where` keeps only values that no sample has, as when baseline features predict a
 * follow-up target.
 */
function findLaggedColumns(samples: Rows, own: Rows, { where = {} }: StudySource): string[] {
  return Object.keys(where).filter((name) => {
    if (!samples.table.has(name) || !own.table.has(name)) return false;
    const [ofSamples, ofSource] = readKeyColumn(name, samples, own).values;
    return new Set(ofSamples).isDisjointFrom(new Set(ofSource));
  });
}

/**
 * Shared columns, for as long as each tells more of a person's rows apart in either table. `sides` holds the whole
 * samples table and the source's rows, and `samples` the rows that are analysed.
 */
export function chooseKeyColumns(
  inputs: Inputs,
  sides: [JoinSide, JoinSide],
  samples: Rows,
  source: StudySource,
): KeyColumn[] {
  const [{ rows: allSamples }, { rows: own }] = sides;
  const paths = [...asList(source.images), source.mask].filter((pattern) => typeof pattern === "string");
  const isPath = (name: string): boolean =>
    paths.includes(`{${name}}`) || allSamples.cells(name).some((cell) => /\.(nii|img|hdr)/.test(cell ?? ""));
  const isMeasurement = (name: string): boolean =>
    allSamples.cells(name).some((cell) => /^-?\d*[.,]\d*[1-9]/.test(cell ?? ""));
  const lagged = findLaggedColumns(samples, own, source);
  const excluded = new Set([...sides.map(({ idColumn }) => idColumn), ...asList(source.columns), ...lagged]);
  // Across visits, the target and any other column may differ between a sample and its row of the source.
  const comparedSides = lagged.length ? [1] : [0, 1];
  const countDistinct = (keys: string[][]): number =>
    comparedSides.reduce((total, side) => total + new Set(keys[side]).size, 0);
  const rowCount = comparedSides.reduce((total, side) => total + sides[side].rows.length, 0);

  const { target, validation } = inputs.study;
  const candidates = new Set([target, validation?.leave_out, ...paths.flatMap(placeholders), ...samples.table.header]);
  let keys = computeRowKeys(sides, []);
  let distinctCount = countDistinct(keys);
  const chosen: KeyColumn[] = [];
  for (const name of candidates) {
    if (distinctCount === rowCount) break;
    if (!name || excluded.has(name) || !samples.table.has(name) || !own.table.has(name)) continue;
    if (isPath(name) || isMeasurement(name)) continue;
    const column = readKeyColumn(name, allSamples, own);
    const finer = keys.map((sideKeys, side) => extendKeys(sideKeys, column.values[side]));
    if (countDistinct(finer) === distinctCount) continue;
    keys = finer;
    distinctCount = countDistinct(finer);
    chosen.push(column);
  }
  return chosen;
}

/**
 * Pairs of labels that may name one session: a person has an unmatched row with each, one table never uses the other's
 * label, and nobody has both in one table. `unmatched` holds the positions of each side's unmatched rows.
 */
function findMismatchedLabels(
  { values }: KeyColumn,
  ids: readonly string[][],
  unmatched: readonly number[][],
): number[][] {
  const peopleByLabel = values.map((labels, side) => {
    const people = new Map<number, Set<string>>();
    for (const [position, label] of labels.entries())
      people.getOrInsertComputed(label, () => new Set()).add(ids[side][position]);
    return people;
  });
  const isMismatch = (sampleLabel: number, sourceLabel: number): boolean =>
    (!peopleByLabel[1].has(sampleLabel) || !peopleByLabel[0].has(sourceLabel)) &&
    peopleByLabel.every(
      (people) => people.get(sampleLabel)?.isDisjointFrom(people.get(sourceLabel) ?? new Set()) ?? true,
    );
  const [sampleLabels, sourceLabels] = unmatched.map((positions, side) => {
    const labels = new Map<string, Set<number>>();
    for (const position of positions)
      labels.getOrInsertComputed(ids[side][position], () => new Set()).add(values[side][position]);
    return labels;
  });
  const visited = new Set<string>();
  const pairs: number[][] = [];
  for (const [id, labels] of sampleLabels) {
    for (const sampleLabel of labels) {
      for (const sourceLabel of sourceLabels.get(id) ?? []) {
        const key = `${sampleLabel} ${sourceLabel}`;
        if (visited.has(key)) continue;
        visited.add(key);
        if (isMismatch(sampleLabel, sourceLabel) && pairs.push([sampleLabel, sourceLabel]) === MAX_REPORTED_PAIRS)
          return pairs;
      }
    }
  }
  return pairs;
}

/** Refuses a session that is `bl` in one table and `sc` in the other. A session that one table just lacks is no fault. */
export function checkKeyLabels(
  inputs: Inputs,
  keyPath: KeyPath,
  sides: [JoinSide, JoinSide],
  columns: readonly KeyColumn[],
  unmatched: [samples: number[], source: number[]],
): void {
  if (!columns.length || unmatched.some((positions) => !positions.length)) return;
  const ids = computeRowKeys(sides, []);
  for (const column of columns) {
    const pairs = findMismatchedLabels(column, ids, unmatched).map((labels) => {
      const [ofSample, ofSource] = labels.map((label) => column.levels[label] ?? "n/a");
      return `"${ofSample}" where it has "${ofSource}"`;
    });
    if (!pairs.length) continue;
    const { file } = sides[1].rows.table;
    const message = `${unmatched[0].length} samples match no row of ${file}. In the column "${column.name}", the samples have ${listSome(pairs)}.`;
    const remedy = `Use the same labels in both tables. To take the features from another session, choose it with \`where: { ${column.name}: … }\` in this source.`;
    inputs.refuseUnlessAllowed(keyPath, "unmatched-rows", message, remedy);
  }
}
