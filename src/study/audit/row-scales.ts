/** Finds the rows of a source that are on another scale than the rest. */
import { mean } from "../../numeric/vector.ts";
import { quantile } from "../../stats/descriptive.ts";
import type { SampledColumn } from "./feature-sample.ts";
import { findOutlyingGroup, type OutlyingGroup } from "./outlying-group.ts";

const MIN_COLUMN_COUNT = 5;
const MIN_RATIO = 5;
/** What a 0 counts as, relative to the median, so that a row of zeros stands apart too. */
const MIN_MAGNITUDE = 1e-6;
const MAX_VARIANCE_RATIO = 10;
/** A row's median over this many columns is precise enough. */
const MAX_COLUMN_COUNT = 64;

/** For each row, a quantile of a measure of its cells. Cells whose measure is zero or NaN are left out. */
function computeRowQuantiles(
  columns: SampledColumn[],
  measure: (value: number, column: SampledColumn) => number,
  probability = 0.5,
): Float64Array {
  const chosen = columns.filter((_, k) => k % Math.ceil(columns.length / MAX_COLUMN_COUNT) === 0);
  const measures = new Float64Array(chosen.length);
  return new Float64Array(columns.length < MIN_COLUMN_COUNT ? 0 : columns[0].values.length).map((_, row) => {
    let count = 0;
    for (const column of chosen) {
      measures[count] = Math.abs(measure(column.values[row], column));
      if (measures[count] > 0) count++;
    }
    return count < MIN_COLUMN_COUNT ? 0 : quantile(measures.subarray(0, count).sort(), probability);
  });
}

/** Such as a volume or a thickness. A count or a score, by contrast, can well be 0. */
const isFarFromZero = ({ median, offset, spread }: SampledColumn): boolean => median + offset > 4 * spread;

/** Voxels share their unit. The columns of a table do not, so there only the positive ones have a magnitude. */
export function findRescaledRows(columns: SampledColumn[], isImage: boolean): OutlyingGroup | undefined {
  const magnitudes = isImage
    ? computeRowQuantiles(columns, (value) => value)
    : computeRowQuantiles(
        columns.filter((column) => column.isPositive || isFarFromZero(column)),
        (value, column) =>
          Math.max(
            isFarFromZero(column) ? MIN_MAGNITUDE : 0,
            (value + column.offset) / (column.median + column.offset),
          ),
      );
  return findOutlyingGroup(magnitudes, MIN_RATIO);
}

/** Rows that lie far from the median in three quarters of the columns, as raw values do among standard scores. */
export function findDistantRows(columns: SampledColumn[]): OutlyingGroup | undefined {
  const deviations = computeRowQuantiles(columns, (value, { median, spread }) => (value - median) / spread, 0.25);
  const group = findOutlyingGroup(deviations, MIN_RATIO);
  return group && group.ratio > 1 ? group : undefined;
}

/**
 * Images whose largest magnitude stands apart. A high one counts only if that voxel alone outweighs the variation of a
 * whole typical image, as it then dominates every kernel.
 */
export function findExtremeImages(
  peaks: Float64Array,
  columns: SampledColumn[],
  voxelCount: number,
): OutlyingGroup | undefined {
  const group = findOutlyingGroup(peaks, MIN_RATIO);
  if (!group || group.ratio < 1) return group;
  const typicalEnergy = voxelCount * (mean(columns.map(({ spread }) => spread ** 2)) || 0);
  const indices = group.indices.filter((row) => peaks[row] ** 2 > typicalEnergy);
  return indices.length ? { ...group, indices } : undefined;
}

/**
 * How many times the largest voxels vary more than ordinary ones, where they alone outweigh all others several times
 * over. The default models would then learn from those voxels only.
 */
export function findDominantVoxelRatio(
  peaks: Float64Array,
  columns: SampledColumn[],
  voxelCount: number,
): number | undefined {
  const [sortedPeaks, spreads] = [peaks.toSorted(), Float64Array.from(columns, ({ spread }) => spread).sort()];
  const ratio = (quantile(sortedPeaks, 0.75) - quantile(sortedPeaks, 0.25)) / quantile(spreads, 0.9);
  return columns.length >= MIN_COLUMN_COUNT && ratio ** 2 > MAX_VARIANCE_RATIO * voxelCount ? ratio : undefined;
}
