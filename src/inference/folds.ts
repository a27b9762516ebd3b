import type { Stream } from "../numeric/random.ts";
import { groupIndices } from "../numeric/vector.ts";

/** Positions within some list of samples. */
export type Unit = number[];

export function unitsOf(samples: Int32Array, column: Float64Array): Unit[] {
  return [...groupIndices(samples.length, (i) => column[samples[i]])].sort(([a], [b]) => a - b).map(([, unit]) => unit);
}

/**
 * Deals whole units into folds, one kind after another, so that the folds differ by at most one unit of any kind
 * and by at most one in all. The same holds for each variety within a kind. Returns each position's fold.
 */
export function dealFolds(
  units: Unit[],
  [kindOf, varietyOf]: ((unit: Unit) => string)[],
  folds: number,
  random: Stream,
): Int32Array {
  const shuffled = random.shuffle([...units]);
  const groupedBy = (some: Unit[], keyOf: (unit: Unit) => string): Unit[][] => [...Map.groupBy(some, keyOf).values()];
  return assign(
    groupedBy(shuffled, kindOf).flatMap((kind) => groupedBy(kind, varietyOf).flat()),
    folds,
  );
}

/** Each position's fold, when the units go to the folds in turn. */
export function assign(units: Unit[], folds: number): Int32Array {
  const foldOf = new Int32Array(units.reduce((count, unit) => count + unit.length, 0));
  for (const [i, unit] of units.entries()) for (const position of unit) foldOf[position] = i % folds;
  return foldOf;
}
