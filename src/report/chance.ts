/** A score against chance and against its permutation null distribution, which need not be centred on chance. */
import { mean } from "../numeric/vector.ts";
import type { ModelResult } from "../results/types.ts";
import { standardDeviation } from "../stats/descriptive.ts";
import { pEquals, sentences } from "./format.ts";
import { METRICS, metricText, type Scores } from "./metrics.ts";

export const ALPHA = 0.05;

/** In balanced accuracy or R²: the smallest distance of the null's mean from chance that is reported. */
const MIN_NULL_SHIFT = 0.05;

type Classes = Pick<ModelResult, "classes" | "confusion">;

/** A model's scores with their test. A group's null distribution is not nested under `permutations`. */
export type TestedScores = Scores &
  Classes &
  Pick<ModelResult, "p_value" | "p_value_familywise" | "permutations"> & { null_distribution?: number[] };

/** New or transfer samples may lack some of a model's classes. */
export function listTestedClasses({ classes = [], confusion }: Classes): string[] {
  return classes.filter((_, k) => !confusion || confusion[k].some(Boolean));
}

/** The balanced accuracy of a constant prediction. */
export function getChanceLevel(model: Classes): number | undefined {
  return model.classes?.length ? 1 / Math.max(2, listTestedClasses(model).length) : undefined;
}

/** The sign of the score minus chance (R² = 0 for regression), and 0 where the two print alike. */
export function compareWithChance(model: Scores & Classes): number | undefined {
  const name = model.classes?.length ? "balanced_accuracy" : "r2";
  const [score, chance] = [model.metrics[name], getChanceLevel(model) ?? 0];
  if (score === undefined) return undefined;
  return metricText(model, name) === METRICS[name].format(chance) ? 0 : Math.sign(score - chance);
}

export const isBelowChance = (model: Scores & Classes): boolean => compareWithChance(model) === -1;

export interface NullShift {
  /** The mean of the permuted leading metric. */
  meanScore: number;
  /** The mean permuted balanced accuracy or R², minus chance. */
  excess: number;
}

/** Undefined where the null distribution is centred on chance, within `MIN_NULL_SHIFT` or three standard errors. */
export function findNullShift(model: TestedScores): NullShift | undefined {
  const { rmse, r2 = Number.NaN } = model.metrics;
  const permuted = model.permutations?.null_distribution ?? model.null_distribution ?? [];
  if (permuted.length < 2) return undefined;
  const scores = rmse === undefined ? permuted : permuted.map((score) => 1 - (1 - r2) * (score / rmse) ** 2);
  const excess = mean(scores) - (getChanceLevel(model) ?? 0);
  const threshold = Math.max(MIN_NULL_SHIFT, (3 * standardDeviation(scores)) / Math.sqrt(scores.length));
  return Math.abs(excess) > threshold ? { meanScore: mean(permuted), excess } : undefined;
}

function describeVerdict(model: TestedScores, p: number, pText: string): string {
  const isSignificant = p <= ALPHA;
  const isRegression = !model.classes?.length;
  if (isSignificant && (compareWithChance(model) ?? 1) <= 0) {
    return `This is better than with shuffled labels (${pText}), but no better than ${isRegression ? "predicting the mean" : "guessing"}.`;
  }
  const comparison = `This is ${isSignificant ? "" : "not clearly "}better than`;
  const lower = isRegression ? model.intervals.r2?.[0] : model.intervals.balanced_accuracy?.[0];
  const isAboveChance = lower !== undefined && lower > (getChanceLevel(model) ?? 0);
  const shift = findNullShift(model);
  // Beating a null that lies below chance shows nothing about chance, unless the interval does.
  if (shift && (shift.excess > 0 || (isSignificant && !isAboveChance))) {
    const average = isRegression
      ? `an RMSE of ${METRICS.rmse.format(shift.meanScore)}`
      : METRICS.balanced_accuracy.format(shift.meanScore);
    return `${comparison} with shuffled labels (${pText}), which averaged ${average}.`;
  }
  return sentences(
    `${comparison} chance (${pText}).`,
    !isRegression &&
      lower !== undefined &&
      isSignificant !== isAboveChance &&
      `The 95% CI ${isAboveChance ? "excludes" : "includes"} chance, but the p-value is the test.`,
  );
}

/** `isOneOfSeveral` is set where the model shares the headline, or was chosen for it, so that its own p is no verdict. */
export function describeTest(model: TestedScores, isOneOfSeveral: boolean): string {
  const { p_value: p, p_value_familywise: corrected } = model;
  if (p === null) return "It was not tested against chance.";
  if (!isOneOfSeveral) return describeVerdict(model, p, pEquals(p));
  if (corrected !== undefined) return describeVerdict(model, corrected, `family-wise ${pEquals(corrected)}`);
  return `Its ${pEquals(p)} is not corrected for the number of models.`;
}
