import type { Layout } from "../image/types.ts";
import type { Features } from "../numeric/features.ts";
import type { PipelineSettings } from "./settings.ts";

/**
 * One source of a study. A sample is a row of the samples table; the feature matrix has rows of its own, since a
 * sample may have several or none. `Store` is what holds that matrix: between threads, a description of it.
 */
export interface Source<Store = Features> {
  name: string;
  features: Store;
  layout: Layout;
  /** Whether any feature value is NaN, and so has to be imputed. */
  hasMissingValues: boolean;
  /** For each sample, the feature rows that train. Empty where the sample lacks this source. */
  trainingRows: number[][];
  /** For each sample, the feature row that is predicted: its only one, or an added row with their mean. −1 if none. */
  testRows: Int32Array;
  settings: PipelineSettings;
  /** The inner products of all feature rows, where they have been computed ahead on several threads. */
  gram?: Float64Array;
}

/** With fewer multiplications than this, each thread is quicker to make its own. */
const WORTH_SHARING = 1e7;

/** Whether every fold can start from the Gram matrix of the features as they are. */
export function startsFromGram({
  settings: { scale, cap, harmonise, select },
  hasMissingValues,
  features: { rows, columns },
}: Source<{ rows: number; columns: number }>): boolean {
  const isUntouched = scale === "centre" && !cap && !harmonise && !select.length && !hasMissingValues;
  return isUntouched && columns >= rows / 2 && rows * rows * columns > WORTH_SHARING;
}
