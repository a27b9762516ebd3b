import { isConstantIn } from "../../inference/partitions.ts";
import type { Column } from "../../numeric/column.ts";
import { dot, mean, pick } from "../../numeric/vector.ts";
import type { ConfoundModel } from "../../pipeline/settings.ts";
import { buildConfoundBasis } from "../../pipeline/steps/encoding.ts";
import { orthonormalBasis, orthonormalTo } from "../../stats/orthonormal.ts";

/** The samples that make one observation, and the weight of each. */
export interface Summary {
  samples: number[];
  weights: Float64Array;
}

export const selectSamples = (column: Column, samples: ArrayLike<number>): Column => ({
  ...column,
  values: pick(column.values, samples),
});

/** Of no factors, the constant. Of one, that factor beside the constant. Of two, their product beside all three. */
export function highestTerm(factors: Float64Array[], count: number): { effect: Float64Array; lower: Float64Array[] } {
  let terms = [new Float64Array(count).fill(1)];
  for (const factor of factors) {
    const centre = mean(factor);
    terms = [...terms, ...terms.map((term) => term.map((value, i) => value * (factor[i] - centre)))];
  }
  return { effect: terms[terms.length - 1], lower: terms.slice(0, -1) };
}

/**
 * The weights that give one person's own estimate of the highest term of some factors: their mean, difference, slope
 * or difference of differences. Undefined if their samples do not determine it.
 */
export function summarise(samples: number[], factors: Float64Array[]): Summary | undefined {
  const own = factors.map((factor) => pick(factor, samples));
  const { effect, lower } = highestTerm(own, samples.length);
  const direction = orthonormalTo(orthonormalBasis(lower), effect);
  if (!direction) return undefined;
  const length = dot(direction, effect);
  return { samples, weights: direction.map((value) => value / length) };
}

/**
 * The covariates' regressors over the observations. If `isDifferenced`, a covariate that varies within observations is
 * differenced with them. Every other regressor is centred, so that it leaves the constant term alone.
 */
export function buildCovariateTerms(
  covariates: Column[],
  summaries: Summary[],
  isDifferenced: boolean,
  confoundModel: ConfoundModel,
): Float64Array[] {
  const buildBasis = (columns: Column[], samples: number[]): Float64Array[] =>
    buildConfoundBasis(
      columns.map((column) => selectSamples(column, samples)),
      confoundModel,
    );
  const constant = covariates.filter((column) => summaries.every(({ samples }) => isConstantIn(column, samples)));
  const varying = covariates.filter((column) => !constant.includes(column));
  const varyingBasis = buildBasis(
    varying,
    summaries.flatMap(({ samples }) => samples),
  );
  const varyingTerms = varyingBasis.map((axis) => {
    let end = 0;
    const term = Float64Array.from(summaries, ({ weights }) => {
      end += weights.length;
      const values = axis.subarray(end - weights.length, end);
      // Subtracting the first value makes the difference of equal values exactly 0.
      return dot(weights, isDifferenced ? values.map((value) => value - values[0]) : values);
    });
    const centre = isDifferenced ? 0 : mean(term);
    return term.map((value) => value - centre);
  });
  const firstSamples = summaries.map(({ samples }) => samples[0]);
  // The axes have unit length, so a shorter term than this is rounding error.
  return [...buildBasis(constant, firstSamples), ...varyingTerms.filter((term) => dot(term, term) > 1e-20)];
}
