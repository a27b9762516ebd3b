/** The limits at which values are winsorised, and the training values beyond them. Nothing here reads a label. */
import type { Features } from "../../numeric/features.ts";
import { wholeTiles } from "../../numeric/padded.ts";
import { copyIn, float32sAt, int32sAt, reserve, withScratch } from "../../numeric/scratch.ts";
import { groupIndices, mean } from "../../numeric/vector.ts";
import { standardDeviation } from "../../stats/descriptive.ts";
import { findOutsideLimits } from "./columnwise.wasm.ts";
import { MIN_SUBJECT_COUNT } from "./rare-levels.ts";
import type { CapStep } from "./scale.ts";

/** The limit of `cap: auto`, in standard deviations. 1 normal value in 16,000 exceeds it. */
export const AUTO_CAP_SDS = 4;

/** Values beyond this many SDs do not count towards the limits of `cap: auto`. That lowers a normal SD by 1.3%. */
const TRIM_SDS = 3;

/** A level counts as shifted in a column if at least this fraction of its rows is outside the limits. */
const SHIFTED_FRACTION = 0.25;

export interface Moments {
  means: Float64Array;
  deviations: Float64Array;
}

export function createCap({ means, deviations }: Moments, sdCount: number): CapStep {
  const [lowest, highest] = [new Float32Array(means.length), new Float32Array(means.length)];
  for (let j = 0; j < means.length; j++) {
    lowest[j] = means[j] - sdCount * deviations[j];
    highest[j] = means[j] + sdCount * deviations[j];
  }
  return { kind: "cap", lowest, highest };
}

/** Calls `visit` for each value outside the limits, in row order. `position` indexes `rows`. */
function visitOutliers(
  features: Features,
  rows: Int32Array,
  { lowest, highest }: CapStep,
  visit: (position: number, column: number, value: number) => void,
): void {
  const { columns } = features;
  withScratch(() => {
    const [lower, upper] = [copyIn(lowest), copyIn(highest)];
    const [row, out] = [reserve(4 * wholeTiles(columns)), reserve(4 * columns)];
    const [values, found] = [float32sAt(row, columns), int32sAt(out, columns)];
    for (let i = 0; i < rows.length; i++) {
      features.read(rows[i], 0, values);
      const count = findOutsideLimits(out, row, lower, upper, columns);
      for (let k = 0; k < count; k++) visit(i, found[k], values[found[k]]);
    }
  });
}

function hasMajorityValue(features: Features, rows: Int32Array, column: number): boolean {
  const values = new Float32Array(rows.length);
  for (let i = 0; i < rows.length; i++) features.read(rows[i], column, values.subarray(i, i + 1));
  const median = values.sort()[rows.length >> 1];
  return 2 * (values.lastIndexOf(median) - values.indexOf(median) + 1) > rows.length;
}

/**
 * Widens `cap`, in place, for each column in which a level of `levels` is shifted as a whole. A small site's offset is
 * for ComBat or the confound regression to remove, and capping it first would flatten that site's values.
 */
function widenForShiftedLevels(features: Features, rows: Int32Array, cap: CapStep, levels: Float64Array): void {
  const levelSizes = groupIndices(rows.length, (i) => levels[rows[i]]);
  const outliers = new Map<number, Map<number, number[]>>();
  visitOutliers(features, rows, cap, (position, column, value) => {
    outliers
      .getOrInsertComputed(levels[rows[position]], () => new Map())
      .getOrInsert(column, [])
      .push(value);
  });
  const halfWidths = cap.highest.map((highest, j) => (highest - cap.lowest[j]) / 2);
  for (const [level, byColumn] of outliers) {
    const minCount = Math.max(MIN_SUBJECT_COUNT, SHIFTED_FRACTION * (levelSizes.get(level) as number[]).length);
    for (const [j, values] of byColumn) {
      if (values.length < minCount) continue;
      const centre = mean(values);
      const halfWidth = Math.max(halfWidths[j], AUTO_CAP_SDS * standardDeviation(Float64Array.from(values)));
      cap.lowest[j] = Math.min(cap.lowest[j], centre - halfWidth);
      cap.highest[j] = Math.max(cap.highest[j], centre + halfWidth);
    }
  }
}

/**
 * The limits of `cap: auto`, from the mean and SD after one round of sigma clipping. Without it, a misplaced decimal
 * point among the training rows would inflate the SD and so widen its own limit. `moments` are those of all `rows`.
 * `categories` hold the level of each feature row in the categorical columns whose effects are removed afterwards.
 */
export function fitRobustCap(
  features: Features,
  rows: Int32Array,
  moments: Moments,
  categories: Float64Array[],
): CapStep {
  const [counts, sums, squares] = [0, 0, 0].map(() => new Float64Array(features.columns));
  visitOutliers(features, rows, createCap(moments, TRIM_SDS), (_, j, value) => {
    counts[j]++;
    sums[j] += value - moments.means[j];
    squares[j] += (value - moments.means[j]) ** 2;
  });
  const [means, deviations] = [moments.means.slice(), moments.deviations.slice()];
  for (let j = 0; j < counts.length; j++) {
    if (!counts[j]) continue;
    const keptCount = rows.length - counts[j];
    const shift = -sums[j] / keptCount;
    const variance = (rows.length * deviations[j] ** 2 - squares[j]) / keptCount - shift * shift;
    // Clipping would remove all the variation of a rare category's indicator, or of a count that is mostly zero.
    if (!(variance > deviations[j] ** 2 / 4) && hasMajorityValue(features, rows, j)) continue;
    means[j] += shift;
    deviations[j] = Math.sqrt(Math.max(0, variance));
  }
  const cap = createCap({ means, deviations }, AUTO_CAP_SDS);
  for (const levels of categories) widenForShiftedLevels(features, rows, cap, levels);
  return cap;
}

/** What a cap removes from the training rows: a sparse matrix in coordinate form, in SDs of the uncapped columns. */
export interface Excess {
  positions: number[];
  columns: number[];
  values: number[];
}

export function measureExcess(features: Features, rows: Int32Array, cap: CapStep, { deviations }: Moments): Excess {
  const excess: Excess = { positions: [], columns: [], values: [] };
  visitOutliers(features, rows, cap, (position, j, value) => {
    excess.positions.push(position);
    excess.columns.push(j);
    excess.values.push((value - (value > cap.highest[j] ? cap.highest[j] : cap.lowest[j])) / deviations[j]);
  });
  return excess;
}
