import { copyFeatures, type Features } from "../numeric/features.ts";
import { gramOf } from "../numeric/gram.ts";
import { lazy } from "../numeric/lazy.ts";
import type { Matrix } from "../numeric/matrix.ts";
import type { Recipe } from "./saved.ts";
import type { Source } from "./source.ts";
import type { Excess } from "./steps/cap.ts";
import type { Covariates } from "./steps/encoding.ts";
import { knownMeans } from "./steps/moments.ts";
import { applyStep, type Step } from "./steps/step.ts";

/** Up to this many values, a transformed matrix is worth holding; a larger one is recomputed as it is read. */
export const HELD_VALUES = 2 ** 22;

/**
 * Every row of a source, after steps that were fitted on one set of training rows. Both routes are lazy: a step that
 * can act on the Gram matrix never touches the features unless a later step asks for them.
 */
export interface Space {
  readonly rows: number;
  readonly width: number;
  readonly covariates: Covariates;
  /** What the step that made it has to tell, for the results. */
  readonly facts?: Record<string, number>;
  /** Under `cap: auto`, on the result of `prepare`: what the cap removed from the training rows. */
  getExcess?(): Excess;
  features(): Features;
  /** About any origin: a view centres it. */
  gram(): Matrix;
  /** How to make these features for new people. */
  recipe(): Recipe;
  /** Carries one weight for each column back to the columns of the sources. */
  toSources(values: Float32Array): Map<string, Float32Array>;
}

export function spaceOfSource({ name, features, gram }: Source, covariates: Covariates): Space {
  const { rows, columns } = features;
  return {
    rows,
    width: columns,
    covariates,
    features: () => features,
    gram: lazy(() => (gram ? { rows, columns: rows, data: gram } : gramOf(features))),
    recipe: () => ({ source: name }),
    toSources: (values) => new Map([[name, values]]),
  };
}

interface Shortcuts {
  width?: number;
  gram?: () => Matrix;
  back?: (values: Float32Array) => Float32Array;
}

export function afterStep(parent: Space, fit: () => Step, { width = parent.width, gram, back }: Shortcuts = {}): Space {
  const step = lazy(fit);
  const features = lazy(() => {
    const streamed = applyStep(step(), parent.features(), parent.covariates);
    return parent.rows * width <= HELD_VALUES ? copyFeatures(streamed) : streamed;
  });
  return {
    rows: parent.rows,
    width,
    covariates: parent.covariates,
    features,
    gram: lazy(gram ?? (() => gramOf(features()))),
    recipe: () => ({ step: step(), from: parent.recipe() }),
    toSources: (values) => parent.toSources(back ? back(values) : values),
  };
}

/** Some of the columns, in ascending order. */
export function withColumns(parent: Space, width: number, list: () => Int32Array, gram?: () => Matrix): Space {
  const columns = lazy(list);
  const back = (values: Float32Array): Float32Array => {
    const spread = new Float32Array(parent.width);
    for (let j = 0, at = columns(); j < width; j++) spread[at[j]] = values[j];
    return spread;
  };
  return afterStep(parent, () => ({ kind: "select", columns: columns() }), { width, gram, back });
}

/** One feature for each group of columns: its mean. In new data, a missing column counts as its mean over `rows`. */
export function withAverages(parent: Space, groups: Int32Array[], rows: Int32Array): Space {
  const back = (values: Float32Array): Float32Array => {
    const spread = new Float32Array(parent.width);
    for (const [g, group] of groups.entries()) for (const column of group) spread[column] += values[g] / group.length;
    return spread;
  };
  const step: Step = { kind: "average", groups };
  const fitImputation = (): Step => ({ kind: "impute", values: new Float32Array(knownMeans(parent.features(), rows)) });
  return {
    ...afterStep(parent, () => step, { width: groups.length, back }),
    recipe: () => ({ step, from: { step: fitImputation(), from: parent.recipe() } }),
  };
}
