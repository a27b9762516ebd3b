import type { Mask } from "../../image/types.ts";
import { type Features, selectColumns } from "../../numeric/features.ts";
import { lazy } from "../../numeric/lazy.ts";
import { originOf } from "../../numeric/row-panels.ts";
import { rowSums } from "../../numeric/row-sums.ts";
import { mean } from "../../numeric/vector.ts";
import { type Conditions, contrastFeatures } from "./clusters-conditions.ts";
import { reselCounts } from "./clusters-extent.ts";
import type { SelectionLesson } from "./selector.ts";
import { withStrengths } from "./strength.ts";

/** A voxel-wise test on the training rows. */
export interface Effect {
  parts: Mask[];
  /** For each column of `parts`, the share R² of its sum of squares that the effect explains. */
  strengths: Float32Array;
  /** Those of its F. */
  df: [effect: number, error: number];
  /** Positive or negative for each of some ascending columns. All alike where the effect has no direction. */
  directions(columns: Int32Array): Float32Array;
  resels(): number[];
}

function effectOfLabels(
  { rows, labels, classes }: SelectionLesson,
  features: Features,
  contrasts: number,
): Pick<Effect, "df" | "directions"> {
  const groups = Math.max(2, classes);
  const df: Effect["df"] = [contrasts * (groups - 1), contrasts * (rows.length - groups)];
  const centre = mean(labels);
  const weights = labels.map((label) => label - centre);
  return {
    df,
    directions: (columns) =>
      df[0] > 1
        ? new Float32Array(columns.length).fill(1)
        : rowSums(selectColumns(features, columns), rows, [{ weights }])[0],
  };
}

const copyOfStrengths = (lesson: SelectionLesson, relative: boolean): Float32Array =>
  withStrengths(lesson, relative, (strengths) => strengths.slice());

export function targetEffect(lesson: SelectionLesson, parts: Mask[]): Effect {
  const features = lesson.space.features();
  return {
    parts,
    strengths: copyOfStrengths(lesson, true),
    ...effectOfLabels(lesson, features, 1),
    resels: lazy(() => reselCounts(features, lesson.rows, parts)),
  };
}

/** The one-sample test of each joined image against zero, which reads no label. */
export function mainEffect(features: Features, rows: Int32Array, parts: Mask[]): Effect {
  const n = rows.length;
  const weights = new Float64Array(n).fill(1);
  const [strengths, means] = rowSums(features, rows, [{ weights, squared: true }, { weights }]);
  const origin = originOf(features);
  for (let j = 0; j < means.length; j++) {
    const error = strengths[j] - means[j] ** 2 / n;
    const varies = error > 1e-5 * strengths[j];
    means[j] = origin[j] + means[j] / n;
    strengths[j] = varies ? 1 / (1 + error / (n * means[j] ** 2)) : 0;
  }
  return {
    parts,
    strengths,
    df: [1, n - 1],
    directions: (columns) => Float32Array.from(columns, (column) => means[column]),
    resels: lazy(() => reselCounts(features, rows, parts)),
  };
}

/** The target × condition F of a mixed ANOVA, which pools the target's effect over the contrasts between conditions. */
export function interactionEffect(lesson: SelectionLesson, source: Features, conditions: Conditions): Effect {
  const { mask, contrastParts } = conditions;
  const features = contrastFeatures(source, conditions);
  const space = { ...lesson.space, width: features.columns, features: () => features };
  const onContrasts = { ...lesson, space, reuse: undefined };
  let strengths = copyOfStrengths(onContrasts, true);
  if (contrastParts.length > 1) {
    const [shares, explained] = [strengths, copyOfStrengths(onContrasts, false)];
    strengths = new Float32Array(mask.voxels.length).map((_, voxel) => {
      let [between, total] = [0, 0];
      for (let column = voxel; column < shares.length; column += mask.voxels.length) {
        between += explained[column];
        total += explained[column] / shares[column] || 0;
      }
      return between / total || 0;
    });
  }
  return {
    parts: [mask],
    strengths,
    ...effectOfLabels(lesson, features, contrastParts.length),
    resels: lazy(() => [mean(reselCounts(features, lesson.rows, contrastParts))]),
  };
}
