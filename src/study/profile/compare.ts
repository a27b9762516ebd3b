/**
 * Compares new values with a profile. The limits are wide: sites and patients differ from a study by a few SDs, and
 * another unit by far more.
 */
import type { Column } from "../../numeric/column.ts";
import { sum, where } from "../../numeric/vector.ts";
import { MIN_SUBJECT_COUNT } from "../../pipeline/steps/rare-levels.ts";
import type { ColumnProfile, SourceProfile, Spread } from "../../results/input-profile.ts";
import { computeMedian, getLogMagnitude, MIN_VALUE_COUNT, mapToFinite } from "./column-profile.ts";
import { measureRows } from "./source-profile.ts";

export interface Comparison {
  /** Why the values as a whole are on another scale, if they are. It completes a sentence about them. */
  mismatch?: string;
  /** The rows that are far outside the training range, and why. */
  outliers: { row: number; reason: string }[];
}

/** How many SDs from the mean make one value far, on the linear and on the logarithmic scale. */
const [FAR_SDS, FAR_LOG_SDS] = [10, 5];
/** How many SDs from the mean make the median of a large sample far. */
const SHIFT_SDS = 4;
/** The smallest ratio of magnitudes that is another unit: for a column, a whole source, and one row of a source. */
const MIN_RATIO = { column: 7, source: 2, row: 3 };

const FEW_COLUMNS = 20;

/** The limit for a median of `count` values, which falls from that of one value to that of a large sample. */
const interpolateLimit = (single: number, large: number, count: number): number =>
  large + (single - large) / Math.sqrt(count);

const formatNumber = (value: number): string => String(Number(value.toPrecision(3)));

const describeRatio = (logRatio: number): string =>
  `values about ${formatNumber(Math.exp(Math.abs(logRatio)))} times ${logRatio > 0 ? "larger" : "smaller"} than in training`;

function isFarValue(value: number, { values, magnitudes, signed }: ColumnProfile, columnCount: number): boolean {
  if (!values || !magnitudes || Number.isNaN(value)) return false;
  const z = Math.abs(value - values.mean) / values.sd;
  if (signed) return z > Math.max(FAR_SDS, 3 * values.reach);
  // A skewed column has a long tail on the linear scale, but not on the logarithmic one.
  const logRatio = Math.log(Math.max(0, value)) - magnitudes.mean;
  if (z > Math.max(FAR_SDS, 1.5 * values.reach)) return Math.abs(logRatio) > FAR_LOG_SDS * magnitudes.sd;
  // A value in a much larger unit is near 0, which may be few SDs away. Among many columns, some are near 0 by chance.
  const logLimit = Math.max(FAR_LOG_SDS + 1, 2 * magnitudes.reach) * magnitudes.sd;
  return value > 0 && -logRatio > Math.max(logLimit, Math.log(Math.min(500, MIN_RATIO.column * columnCount)));
}

/** `columnCount` is the number of columns that are compared at once. */
export function compareColumn({ values }: Column, profile: ColumnProfile, columnCount: number): Comparison {
  if (!profile.values || !profile.magnitudes) return { outliers: [] };
  const { mean, sd, reach } = profile.values;
  const training = `the training values had a mean of ${formatNumber(mean)} and an SD of ${formatNumber(sd)}`;
  const farRows = where(values.length, (row) => isFarValue(values[row], profile, columnCount));
  const outliers = Array.from(farRows, (row) => ({ row, reason: `is ${formatNumber(values[row])}, and ${training}` }));
  const known = mapToFinite(values);
  const median = computeMedian(known);
  const shiftLimit = Math.max(reach, interpolateLimit(FAR_SDS, SHIFT_SDS, known.length));
  // Patients lie many SDs above controls on a symptom scale, but not on its logarithm.
  const logShift = Math.abs(Math.log(Math.max(0, median)) - profile.magnitudes.mean);
  const isShifted =
    known.length >= MIN_VALUE_COUNT &&
    Math.abs(median - mean) > shiftLimit * sd &&
    (profile.signed || logShift > SHIFT_SDS * profile.magnitudes.sd);
  const logs = mapToFinite(known, getLogMagnitude);
  const logLimit = profile.magnitudes.sd * (1 + (4 + Math.log(columnCount) / 2) / Math.sqrt(logs.length));
  const isRescaled =
    logs.length >= MIN_VALUE_COUNT &&
    Math.abs(computeMedian(logs) - profile.magnitudes.mean) > Math.max(logLimit, Math.log(MIN_RATIO.column));
  const isMismatch = 2 * farRows.length > known.length || isShifted || isRescaled;
  return { outliers, mismatch: isMismatch ? `has a median of ${formatNumber(median)}, but ${training}` : undefined };
}

/** All columns of a source together, which tells another unit from a single row. */
export function compareSource(columns: Column[], profile: SourceProfile): Comparison {
  if (!profile.magnitude || !profile.distance) return { outliers: [] };
  const { magnitudes, distances } = measureRows(columns, profile.columns);
  const getUpperBound = ({ mean, sd, reach }: Spread): number => mean + reach * sd;
  const [{ mean, sd, reach }, maxDistance] = [profile.magnitude, getUpperBound(profile.distance)];
  const describe = (
    magnitude: number,
    distance: number,
    logLimit: number,
    distanceLimit: number,
  ): string | undefined => {
    if (Math.abs(magnitude - mean) > logLimit) return `has ${describeRatio(magnitude - mean)}`;
    if (distance > distanceLimit) return `has values typically ${formatNumber(distance)} SDs from their training means`;
  };
  // Someone may well score low on all of a few columns, so their ratio must be larger.
  const minRowRatio = MIN_RATIO.row * (1 + FEW_COLUMNS / columns.length);
  const rowLogLimit = Math.max(Math.log(minRowRatio), Math.max(FAR_LOG_SDS + 1, 1.5 * reach) * sd);
  const rowDistanceLimit = Math.max(SHIFT_SDS + 1, 1.5 * maxDistance);
  const outliers = Array.from(magnitudes).flatMap((magnitude, row) => {
    const reason = describe(magnitude, distances[row], rowLogLimit, rowDistanceLimit);
    return reason ? [{ row, reason }] : [];
  });
  const known = mapToFinite(magnitudes);
  const mismatch = describe(
    computeMedian(known),
    computeMedian(mapToFinite(distances)),
    interpolateLimit(rowLogLimit, Math.max(Math.log(MIN_RATIO.source), 2 * sd), known.length),
    interpolateLimit(rowDistanceLimit, SHIFT_SDS, magnitudes.length),
  );
  return { outliers, mismatch };
}

/** A recoding removes training codes that this fraction of the training samples had, or more. */
const MIN_REPLACED_FRACTION = 0.2;
const RECODING_ALPHA = 0.05;
/** A column that had rare levels in training is expected to have more, so fewer unknown values are no evidence. */
const MIN_UNKNOWN_COUNT = 3;

/**
 * The indices of the columns in which unknown codes have replaced common ones. A rare level that training happened to
 * lack is no recoding, so the unknown codes must be too many to have all fallen among the new samples by chance.
 */
export function findRecodedColumns(columns: Column[], profiles: ColumnProfile[]): number[] {
  const coded = [...columns.keys()].filter((c) => (profiles[c].codes?.length ?? 0) > 1);
  const candidates = coded.flatMap((c) => {
    const { codes = [] } = profiles[c];
    const known = mapToFinite(columns[c].values);
    const [present, trained] = [new Set(known), new Set(codes.map(({ value }) => value))];
    const trainingCount = sum(codes.map(({ count }) => count));
    const replaced = sum(codes.map(({ value, count }) => (present.has(value) ? 0 : count))) / trainingCount;
    const unknownCount = known.filter((value) => !trained.has(value)).length;
    if (replaced < MIN_REPLACED_FRACTION || !(unknownCount / known.length >= replaced / 2)) return [];
    if (unknownCount < MIN_UNKNOWN_COUNT && codes.some(({ count }) => count < MIN_SUBJECT_COUNT)) return [];
    let pValue = 1;
    for (let i = 0; i < unknownCount; i++) pValue *= (known.length - i) / (trainingCount + known.length - i);
    return [{ c, pValue }];
  });
  // As in the false discovery rate: a few among thousands of genotypes are chance, and all of them are a recoding.
  return candidates
    .filter(({ pValue }) => pValue * coded.length < RECODING_ALPHA * candidates.length)
    .map(({ c }) => c);
}
