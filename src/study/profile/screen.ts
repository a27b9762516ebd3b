/** Refuses new data that are on another scale than a model's, and finds the single samples that are. */

import { listSome } from "../../io/suggest.ts";
import { plainNumber } from "../../io/table/cells.ts";
import type { Column } from "../../numeric/column.ts";
import type { ColumnProfile, SourceProfile } from "../../results/input-profile.ts";
import type { KeyPath } from "../document/validate.ts";
import type { Inputs } from "../inputs.ts";
import { type Comparison, compareColumn, compareSource, findRecodedColumns } from "./compare.ts";
import { type LoadedSource, readSourceColumns } from "./source-columns.ts";

/** Why each sample is far outside the training range, by sample index. */
export type Outliers = Map<number, string>;

const MAX_LISTED_COLUMNS = 5;

function refuseMismatch(inputs: Inputs, key: KeyPath, sentences: string[]): void {
  if (!sentences.length) return;
  const restCount = sentences.length - MAX_LISTED_COLUMNS;
  const rest = restCount > 0 ? [`${restCount} more columns differ too.`] : [];
  const message = [...sentences.slice(0, MAX_LISTED_COLUMNS), ...rest].join(" ");
  inputs.refuseUnlessAllowed(key, "other-scale", message, "Use the units and codes of the training study.");
}

function describeRecoding({ name, levels }: Column, { codes = [] }: ColumnProfile): string {
  const trained = codes.map(({ value }) => levels?.[value] ?? value);
  return `The column "${name}" is coded otherwise than in training, where its values were ${listSome(trained)}.`;
}

function compareColumns(columns: Column[], profiles: ColumnProfile[]): { sentences: string[] } & Comparison {
  const recoded = new Set(findRecodedColumns(columns, profiles));
  const comparisons = columns.map((column, c) => compareColumn(column, profiles[c], columns.length));
  return {
    sentences: comparisons.flatMap(({ mismatch }, c) => {
      if (recoded.has(c)) return [describeRecoding(columns[c], profiles[c])];
      return mismatch ? [`The column "${columns[c].name}" ${mismatch}.`] : [];
    }),
    outliers: comparisons.flatMap(({ outliers }, c) =>
      outliers.map(({ row, reason }) => ({ row, reason: `"${columns[c].name}" ${reason}` })),
    ),
  };
}

/** A single voxel says nothing about an image's units, so only a table's columns are also compared one by one. */
export function screenSource(inputs: Inputs, source: LoadedSource, profile: SourceProfile): Outliers {
  const { columns, samples } = readSourceColumns(
    source,
    profile.columns.map(({ feature }) => feature),
  );
  const whole = compareSource(columns, profile);
  const single = compareColumns(source.layout.kind === "table" ? columns : [], profile.columns);
  const sentences = whole.mismatch ? [`The source "${source.name}" ${whole.mismatch}.`] : single.sentences;
  refuseMismatch(inputs, ["sources", source.name], sentences);
  return new Map([
    ...single.outliers.map(({ row, reason }) => [samples[row], reason] as const),
    ...whole.outliers.map(({ row, reason }) => [samples[row], `"${source.name}" ${reason}`] as const),
  ]);
}

/** Whether names have become numbers, or numbers names. The first `savedCount` levels are the model's. */
function hasOtherKindOfLevel({ levels = [] }: Column, savedCount: number): boolean {
  const isNumber = levels.map((level) => !Number.isNaN(plainNumber(level)));
  const [saved, added] = [new Set(isNumber.slice(0, savedCount)), new Set(isNumber.slice(savedCount))];
  return saved.isDisjointFrom(added);
}

/** A column of the samples table. With `isSite`, new levels are expected, as long as they are named like the model's. */
export function screenColumn(
  inputs: Inputs,
  column: Column,
  { profile, levels = [] }: { profile: ColumnProfile; levels?: string[] },
  isSite: boolean,
): Outliers {
  if (isSite && column.levels && !hasOtherKindOfLevel(column, levels.length)) return new Map();
  const { sentences, outliers } = compareColumns([column], [profile]);
  refuseMismatch(inputs, ["samples"], sentences);
  return new Map(outliers.map(({ row, reason }) => [row, reason]));
}
