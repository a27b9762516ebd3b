/** Reads some of a source's features back as columns, in their own units and levels. */
import type { Layout } from "../../image/types.ts";
import { type FeatureStore, openFeatures } from "../../io/feature-store.ts";
import type { Column } from "../../numeric/column.ts";
import { selectColumns } from "../../numeric/features.ts";
import { indices, where } from "../../numeric/vector.ts";
import type { Source } from "../../pipeline/source.ts";

export type LoadedSource = Pick<Source<FeatureStore>, "name" | "features" | "layout" | "trainingRows">;

export interface SourceColumns {
  /** With a value for each row. An unknown level has the index that follows the last of `levels`. */
  columns: Column[];
  /** The sample of each row. */
  samples: number[];
}

const VOXEL_COUNT = 320;
/** A table's columns are all profiled, up to a limit that falls from the first to the second as its rows grow. */
const [MAX_COLUMN_COUNT, MIN_COLUMN_COUNT, MAX_VALUE_COUNT] = [2048, 320, 2 ** 19];

/** At most `count` of the items, evenly spaced. */
export function sampleEvenly<Item>(items: ArrayLike<Item>, count: number): Item[] {
  const length = Math.min(count, items.length);
  return Array.from({ length }, (_, i) => items[Math.floor((i * items.length) / length)]);
}

/** The first feature of each column that is profiled. */
export function chooseFeatures({ layout, features: { rows, columns } }: LoadedSource): number[] {
  if (layout.kind === "image") return sampleEvenly(indices(columns), VOXEL_COUNT);
  const firsts = where(columns, (j) => layout.features[j].column !== layout.features[j - 1]?.column);
  return sampleEvenly(
    firsts,
    Math.min(MAX_COLUMN_COUNT, Math.max(MIN_COLUMN_COUNT, Math.floor(MAX_VALUE_COUNT / rows))),
  );
}

function describeColumn(layout: Layout, first: number): Omit<Column, "values"> & { offset: number } {
  if (layout.kind === "image") return { name: "", offset: 0 };
  const { column: name, offset } = layout.features[first];
  const levels: string[] = [];
  for (let j = first; layout.features[j]?.column === name && layout.features[j].level !== undefined; j++)
    levels.push(layout.features[j].level as string);
  return { name, offset, levels: levels.length ? levels : undefined };
}

export function readSourceColumns({ features, layout, trainingRows }: LoadedSource, firsts: number[]): SourceColumns {
  const rows = trainingRows.flat();
  const described = firsts.map((first) => describeColumn(layout, first));
  const columns = described.map(({ name, levels }) => ({ name, levels, values: new Float64Array(rows.length) }));
  const selected = Int32Array.from(
    firsts.flatMap((first, c) => described[c].levels?.map((_, k) => first + k) ?? first),
  );
  const [reader, buffer] = [selectColumns(openFeatures(features), selected), new Float32Array(selected.length)];
  for (const [index, row] of rows.entries()) {
    reader.read(row, 0, buffer);
    for (let c = 0, j = 0; c < columns.length; c++) {
      const { levels, offset } = described[c];
      let level = 0;
      while (levels && level < levels.length && buffer[j + level] === 0) level++;
      columns[c].values[index] = levels && !Number.isNaN(buffer[j]) ? level : buffer[j] + offset;
      j += levels?.length ?? 1;
    }
  }
  return { columns, samples: trainingRows.flatMap((own, sample) => own.map(() => sample)) };
}
