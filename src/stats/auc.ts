import { indices } from "../numeric/vector.ts";
import type { HeldOut } from "./held-out.ts";

/** How each entry ranks among the entries of the other class in its own group (DeLong et al. 1988). */
interface Placements {
  group: Int32Array;
  /** Whether a group is a whole repeat, not a fold. */
  isPooled: boolean;
  /** The pairs that each entry is in, and those of them that are in the right order, a tie counting one half. */
  pairs: Float64Array;
  wins: Float64Array;
  /** Each pair is counted once. */
  totalPairs: number;
  /** NaN where there is no pair. */
  auc: number;
}

/** The Mann–Whitney count within each group, in O(n log n). */
function place(score: Float64Array, positive: Uint8Array, group: Int32Array): Omit<Placements, "isPooled"> {
  const n = score.length;
  const order = indices(n).sort((a, b) => group[a] - group[b] || score[a] - score[b]);
  const [pairs, wins] = [new Float64Array(n), new Float64Array(n)];
  let [totalPairs, totalWins] = [0, 0];
  for (let start = 0, end = 0; start < n; start = end) {
    let positives = 0;
    for (; end < n && group[order[end]] === group[order[start]]; end++) positives += positive[order[end]];
    const negatives = end - start - positives;
    totalPairs += positives * negatives;
    for (let first = start, positivesAbove = positives, negativesBelow = 0; first < end;) {
      let last = first + 1;
      let tiedPositives = positive[order[first]];
      for (; last < end && score[order[last]] === score[order[first]]; last++) tiedPositives += positive[order[last]];
      const tiedNegatives = last - first - tiedPositives;
      positivesAbove -= tiedPositives;
      totalWins += tiedPositives * (negativesBelow + tiedNegatives / 2);
      for (; first < last; first++) {
        const entry = order[first];
        pairs[entry] = positive[entry] ? negatives : positives;
        wins[entry] = positive[entry] ? negativesBelow + tiedNegatives / 2 : positivesAbove + tiedPositives / 2;
      }
      negativesBelow += tiedNegatives;
    }
  }
  return { group, pairs, wins, totalPairs, auc: totalWins / totalPairs };
}

function foldKeys({ repeat, fold }: HeldOut): Int32Array {
  const folds = 1 + fold.reduce((most, value) => Math.max(most, value), 0);
  return fold.map((value, i) => repeat[i] * folds + value);
}

/**
 * The within-fold AUC is used only where more than this fraction of the entries, of the class and of the rest alike,
 * belong to a pair. Otherwise it describes a small subset, such as the one subject whose diagnosis changed.
 */
const MIN_PAIRED_FRACTION = 0.5;

function hasEnoughPairs(positive: Uint8Array, pairs: Float64Array): boolean {
  return [0, 1].every((side) => {
    const pairCounts = pairs.filter((_, i) => positive[i] === side);
    return pairCounts.filter((count) => count > 0).length > MIN_PAIRED_FRACTION * pairCounts.length;
  });
}

/** The placements of the positive class; of more than two classes, those of each against the rest. */
export function placementsOf(heldOut: HeldOut): Placements[] {
  const { classes, observed, score, probability } = heldOut;
  const folds = foldKeys(heldOut);
  const placeClass = (label: number, values: Float64Array): Placements => {
    const positive = new Uint8Array(observed.map((value) => Number(value === label)));
    const withinFolds = place(values, positive, folds);
    if (hasEnoughPairs(positive, withinFolds.pairs)) return { ...withinFolds, isPooled: false };
    return { ...place(values, positive, heldOut.repeat), isPooled: true };
  };
  // A row's scores may share an offset, which its probabilities lack.
  const evidence = probability ?? score;
  const evidenceFor = (label: number): Float64Array => observed.map((_, i) => evidence[i * classes + label]);
  const all =
    classes === 2 ? [placeClass(1, score)] : Array.from({ length: classes }, (_, k) => placeClass(k, evidenceFor(k)));
  return all.filter(({ totalPairs }) => totalPairs > 0);
}

/** Whether the AUC of any class compares the scores of different folds' models. */
export function aucIsPooled(heldOut: HeldOut): boolean {
  return placementsOf(heldOut).some(({ isPooled }) => isPooled);
}

/** From (0, 0), with a point for each distinct score, from the highest down. */
export function rocCurve(
  score: Float64Array,
  positive: Uint8Array,
): { false_positive_rate: number[]; true_positive_rate: number[] } {
  const order = indices(score.length).sort((a, b) => score[b] - score[a]);
  const [falses, trues] = [[0], [0]];
  let hits = 0;
  for (const [rank, entry] of order.entries()) {
    hits += positive[entry];
    if (score[order[rank + 1]] === score[entry]) continue;
    trues.push(hits);
    falses.push(rank + 1 - hits);
  }
  return {
    false_positive_rate: falses.map((count) => count / (score.length - hits)),
    true_positive_rate: trues.map((count) => count / hits),
  };
}
