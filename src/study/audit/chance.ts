/** Whether a column's match with the target could be chance, given how many columns were tested. */
import { sum } from "../../numeric/vector.ts";

/** The highest probability with which any unrelated column of a table matches the target. */
const MAX_CHANCE_MATCH = 0.01;

export interface Recoding {
  /** Completes "The column …". */
  description: string;
  /** The logarithm of an upper bound on the probability that an unrelated column matches as well. */
  logChance: number;
}

function computeLogFactorial(count: number, offset = 1): number {
  let total = 0;
  for (let i = 0; i < count; i++) total += Math.log(i + offset);
  return total;
}

export const sumColumns = (counts: number[][]): number[] => counts[0].map((_, k) => sum(counts.map((row) => row[k])));

/**
 * `counts` has a row for each value and a column for each class. Under permutation all labellings are equally likely, so
 * by Markov's inequality one whose probability under the Krichevsky–Trofimov (1981) estimator is e^s times the uniform
 * one arises with probability below e^−s.
 */
export function computeLogChance(counts: number[][]): number {
  const classSizes = sumColumns(counts);
  const logLabellingCount = computeLogFactorial(sum(classSizes)) - sum(classSizes.map((n) => computeLogFactorial(n)));
  const isOneToOne = counts.length === classSizes.length && counts.every((row) => row.includes(sum(row)));
  if (isOneToOne) return computeLogFactorial(counts.length) - logLabellingCount;
  const logProbabilities = counts.map(
    (row) => sum(row.map((n) => computeLogFactorial(n, 0.5))) - computeLogFactorial(sum(row), row.length / 2),
  );
  return -sum(logProbabilities) - logLabellingCount;
}

/** `candidateCount` is the number of tested columns that could match by chance. */
export function isBeyondChance<Match extends Pick<Recoding, "logChance">>(
  match: Match | undefined,
  candidateCount = 1,
): match is Match {
  return match !== undefined && match.logChance < Math.log(MAX_CHANCE_MATCH / Math.max(1, candidateCount));
}
