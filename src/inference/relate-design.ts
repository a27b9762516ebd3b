/** The regression by which `relate` asks whether a column goes with the predictions beyond what both follow. */
import type { Column } from "../numeric/column.ts";
import { buildConfoundBasis } from "../pipeline/steps/encoding.ts";
import type { RegressionDesign } from "../stats/robust-regression.ts";
import type { Dependence } from "./dependence.ts";
import {
  aggregateColumn,
  createPartition,
  intersectPartitions,
  isConstantWithin,
  joinPartitions,
} from "./partitions.ts";
import type { Plan } from "./plan.ts";
import type { RelationSample } from "./relate-observations.ts";

/** A left-out unit with this many observations on average, such as a site, is a fixed effect; a smaller one is a cluster. */
export const MIN_FIXED_EFFECT_SIZE = 4;

export interface RelationDesign extends RegressionDesign {
  /** Residuals are permuted within these. */
  strata: Column[];
  /** The names of the columns behind the nuisance terms. */
  adjustedFor: string[];
}

/** Predictions follow the target, the sites and the confounds, so all of those are nuisance terms. */
export function buildRelationDesign(
  plan: Plan<unknown>,
  dependence: Dependence,
  { observations, column }: RelationSample,
): RelationDesign {
  const count = observations.length;
  const aggregate = (columns: Column[]): Column[] =>
    columns
      .map((other) => aggregateColumn(other, observations))
      .filter(({ values }) => values.some((value) => !Object.is(value, values[0])));
  const isFixedEffect = (unit: Column): boolean =>
    (unit.levels?.length ?? 0) * MIN_FIXED_EFFECT_SIZE <= count && !isConstantWithin(column, unit);
  const leftOut = aggregate(dependence.units.filter((unit) => unit !== dependence.cluster && unit !== plan.subject));
  const confounds = aggregate(dependence.confounds);
  const covariates = [...confounds, ...leftOut.filter(isFixedEffect)];
  const specifiedStrata = aggregate(dependence.strata);
  // Crossing further columns would add their interactions to the model, which is then no longer the usual ANCOVA.
  const strata = specifiedStrata.length ? specifiedStrata : covariates.filter(({ levels }) => levels).slice(0, 1);
  // The cells of the strata are terms too, or their means would shift every permuted statistic.
  const cells = createPartition("strata", intersectPartitions(count, strata));
  const isLinear = plan.sources.some(({ settings }) => settings.confound_model === "linear");
  const modelled = [...new Map(covariates.map((covariate) => [covariate.name, covariate])).values()];
  const { values, levels } = column;
  return {
    effects: levels ? levels.slice(1).map((_, k) => values.map((level) => Number(level === k + 1))) : [values],
    nuisance: buildConfoundBasis([cells, ...modelled], isLinear ? "linear" : "spline"),
    clusters: joinPartitions(count, [
      aggregateColumn(dependence.samplingUnit, observations),
      ...leftOut.filter((unit) => !isFixedEffect(unit)),
    ]),
    strata,
    adjustedFor: [...new Set([...covariates, ...strata].map(({ name }) => name))],
  };
}
