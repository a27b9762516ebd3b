/** Missing values that tell a model the class. */
import type { Column } from "../../numeric/column.ts";

/** Where two classes' shares of missing values differ by more, guessing by the gaps alone is right 3 times in 4. */
const WIDEST_GAP = 0.5;

export interface Gaps {
  /** Such as `18 of 18 in "control" and 0 of 18 in "patient"`. */
  counts: string;
  /** Whether some class has no value at all. */
  isTotal: boolean;
}

/** Gaps that mark a class. A model would learn who was measured, since every imputed value is the same. */
export function tellingGaps({ values }: Pick<Column, "values">, target: Column | undefined): Gaps | undefined {
  if (!target?.levels || !values.includes(Number.NaN)) return;
  const classes = target.levels.map((name) => ({ name, size: 0, lacking: 0 }));
  values.forEach((value, row) => {
    const own = classes[target.values[row]];
    if (!own) return;
    own.size++;
    if (Number.isNaN(value)) own.lacking++;
  });
  const share = ({ lacking, size }: (typeof classes)[number]): number => lacking / size;
  const sorted = classes.filter(({ size }) => size > 0).sort((a, b) => share(b) - share(a));
  if (!sorted.length) return;
  const [most, least] = [sorted[0], sorted[sorted.length - 1]];
  const isTotal = share(most) === 1 && share(least) < 1;
  if (!isTotal && share(most) - share(least) <= WIDEST_GAP) return;
  return {
    isTotal,
    counts: [most, least].map(({ name, size, lacking }) => `${lacking} of ${size} in "${name}"`).join(" and "),
  };
}
