/** Numbers that mark a missing value, such as -9999, and would be fitted as measurements. */
import { sum } from "../../numeric/vector.ts";

const withNegatives = (codes: number[]): number[] => codes.flatMap((code) => [code, -code]);
/** Codes that are suspect even in a single cell. */
const COMMON_CODES = new Set(withNegatives([99, 999, 9999, 99999, 999999, 888, 8888, 777, 7777]));
/** With those that are suspect only where they repeat. */
const CODES = new Set([...COMMON_CODES, ...withNegatives([9, 77, 88, 97, 98, 555, 666, 997, 998, 9997, 9998])]);
/** The highest probability with which the lower tail of a measurement may look like small negative codes. */
const MAX_CHANCE = { target: 1e-2, other: 1e-5 };
/** Fewer rows, such as a few new patients, say too little of the range to call a value up to 99 impossible. */
const MIN_ROW_COUNT = 20;
/** The number of values that a fractional measurement can take between two integers, at the least. */
const FRACTIONAL_RESOLUTION = 100;

export interface MissingCode {
  code: number;
  /** False for a single large value, which a long tail can also produce. */
  isCertain: boolean;
}

const isSmallNegative = (value: number): boolean => value < 0 && value >= -9;

/** How often each candidate code occurs, and the range of all other values. */
function scanValues(values: Float64Array): { counts: Map<number, number>; range: number[]; hasFractions: boolean } {
  const counts = new Map<number, number>();
  let [low, high, hasFractions] = [Infinity, -Infinity, false];
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    const isInteger = Number.isInteger(value);
    if (isInteger && (isSmallNegative(value) || CODES.has(value))) {
      counts.set(value, (counts.get(value) ?? 0) + 1);
      continue;
    }
    if (value < low) low = value;
    if (value > high) high = value;
    hasFractions ||= !isInteger && !Number.isNaN(value);
  }
  return { counts, range: [low, high], hasFractions };
}

/** The codes that lie far outside the other values. Under `isTarget` a single cell is as harmful as several. */
export function findMissingCodes(values: Float64Array, isTarget = false): MissingCode[] {
  const { counts, range, hasFractions } = scanValues(values);
  let [low, high] = range;
  if (low > high) return [];
  const candidates = [...counts.keys()].sort((a, b) => a - b);
  const getCount = (code: number): number => counts.get(code) as number;

  // A tail would spread over all values down to the lowest code, instead of piling up on a few of them.
  let tailEnd = low;
  while (!hasFractions && counts.has(tailEnd - 1)) tailEnd--;
  const small = candidates.filter((code) => isSmallNegative(code) && code < tailEnd);
  const slotCount = (tailEnd - small[0]) * (hasFractions ? FRACTIONAL_RESOLUTION : 1);
  const chance = slotCount ** (small.length - 1) * (small.length / slotCount) ** sum(small.map(getCount));
  const smallCodes = low >= 0 && chance < MAX_CHANCE[isTarget ? "target" : "other"] ? small : [];

  // A candidate within reach of the other values is one of them, and extends their range in turn.
  const getReach = (code: number): number => (Math.abs(code) === 9 ? 3 : 1) * Math.max(high - low, Math.abs(code) / 10);
  const outlying: number[] = [];
  for (const code of candidates
    .filter((code) => !smallCodes.includes(code))
    .sort((a, b) => Math.abs(a) - Math.abs(b))) {
    const isImpossible = code < -9 && low >= 0;
    const isRangeKnown = isTarget || values.length >= MIN_ROW_COUNT || Math.abs(code) > 100;
    const isOutlying = isRangeKnown && (code > 0 ? code > high + getReach(code) : code < low - getReach(code));
    if (CODES.has(code) && (isImpossible || isOutlying)) outlying.push(code);
    else [low, high] = [Math.min(low, code), Math.max(high, code)];
  }
  const isRepeated = (code: number): boolean => isTarget || getCount(code) > 1;
  return [
    ...smallCodes.map((code) => ({ code, isCertain: true })),
    ...outlying
      .filter((code) => isRepeated(code) || COMMON_CODES.has(code) || code === -9)
      .map((code) => ({ code, isCertain: isRepeated(code) || code < -9 })),
  ];
}
