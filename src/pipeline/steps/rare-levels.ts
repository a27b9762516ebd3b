/** The effect that is fitted for a level is the mean of its rows. For one or two subjects, that is their own data. */
import type { Column } from "../../numeric/column.ts";
import { pick, sum } from "../../numeric/vector.ts";

/** A column with a value for each feature row. Without `subjects`, nothing that is fitted to it is saved. */
export interface Covariate extends Column {
  /** The subject code of each row. */
  subjects?: Float64Array;
}

/** The minimum number of subjects behind any per-feature mean in a model file. */
export const MIN_SUBJECT_COUNT = 3;

/** Above this fraction of subjects, rare levels are the design, as pairs are, and pooling would undo the adjustment. */
const MAX_POOLED_FRACTION = 0.25;

export interface Pooling {
  /** For each pooled value, the value whose effect it shares. */
  targets: Map<number, number>;
  /** Whether a rare level keeps an effect of its own. */
  hasRareLevels: boolean;
}

function groupSubjects(values: Float64Array, subjects: Float64Array, rows: Int32Array): Map<number, Set<number>> {
  const subjectsByValue = new Map<number, Set<number>>();
  for (const row of rows) {
    if (!Number.isNaN(values[row]))
      subjectsByValue.getOrInsertComputed(values[row], () => new Set()).add(subjects[row]);
  }
  return subjectsByValue;
}

/** Whether the column is categorical, or has two values in `rows`. */
export function isDiscrete({ levels, values }: Covariate, rows: Int32Array): boolean {
  return levels !== undefined || new Set(pick(values, rows).filter((value) => !Number.isNaN(value))).size === 2;
}

/**
 * Pools the values that fewer than `MIN_SUBJECT_COUNT` subjects of `rows` have: with each other if that makes enough,
 * and otherwise with the commonest value. Leaving them out would not do, since the difference between a mean with and
 * a mean without a subject is that subject's data too.
 */
export function poolRareLevels({ values, subjects }: Covariate, rows: Int32Array): Pooling {
  const targets = new Map<number, number>();
  if (!subjects) return { targets, hasRareLevels: false };
  const levels = [...groupSubjects(values, subjects, rows)].sort(([a, ofA], [b, ofB]) => ofB.size - ofA.size || a - b);
  const rare = levels.filter(([, members]) => members.size < MIN_SUBJECT_COUNT);
  const rareCount = new Set(rare.flatMap(([, members]) => [...members])).size;
  const maxCount = Math.max(MIN_SUBJECT_COUNT - 1, MAX_POOLED_FRACTION * sum(levels.map(([, { size }]) => size)));
  if (!rare.length || rare.length === levels.length || rareCount > maxCount)
    return { targets, hasRareLevels: rare.length > 0 };
  const [target] = (rareCount < MIN_SUBJECT_COUNT ? levels : rare)[0];
  for (const [value] of rare) if (value !== target) targets.set(value, target);
  return { targets, hasRareLevels: false };
}

/**
 * The known values of `rows`, with each rare one replaced by a mean of three neighbouring values. A quantile of these,
 * such as a spline's knot, is no subject's own measurement. The column must have at least three distinct values.
 */
export function smoothRareValues({ values, subjects }: Covariate, rows: Int32Array): Float64Array {
  const known = pick(values, rows).filter((value) => !Number.isNaN(value));
  if (!subjects) return known;
  const subjectsByValue = groupSubjects(values, subjects, rows);
  const distinct = Float64Array.from(subjectsByValue.keys()).sort();
  const smoothed = new Map<number, number>();
  for (const [index, value] of distinct.entries()) {
    if ((subjectsByValue.get(value) as Set<number>).size >= MIN_SUBJECT_COUNT) continue;
    const first = Math.max(0, Math.min(distinct.length - 3, index - 1));
    smoothed.set(value, (distinct[first] + distinct[first + 1] + distinct[first + 2]) / 3);
  }
  return known.map((value) => smoothed.get(value) ?? value);
}
