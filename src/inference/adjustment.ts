/** What the removal of sites and confounds takes out: their association with the target, and the analysis without it. */
import type { Column } from "../numeric/column.ts";
import { dot, pick, sum } from "../numeric/vector.ts";
import type { Source } from "../pipeline/source.ts";
import { buildConfoundBasis } from "../pipeline/steps/encoding.ts";
import { sumOfSquares } from "../stats/descriptive.ts";
import { createDesign, type Fold } from "./design.ts";
import { findDomains } from "./domains.ts";
import { aggregateColumn, isConstantWithin, listGroups } from "./partitions.ts";
import { columnOf, type Plan } from "./plan.ts";

/** The `harmonise.by` and `confounds` columns of the sources. */
export function listAdjustedColumns(sources: Pick<Source, "settings">[]): string[] {
  const names = sources.flatMap(({ settings: { harmonise, confounds } }) =>
    harmonise ? [harmonise.by, ...confounds] : confounds,
  );
  return [...new Set(names)];
}

/** The sources that feed a model. The index after the last source is the combined model. */
export function listModelSources<Store>({ sources, combine }: Plan<Store>, model: number): Source<Store>[] {
  return model < sources.length ? [sources[model]] : sources.filter(({ name }) => combine?.sources.includes(name));
}

export function removeAdjustment<Store>(source: Source<Store>): Source<Store> {
  return { ...source, settings: { ...source.settings, confounds: [], harmonise: undefined } };
}

/** The models that adjustment affects, without it. Undefined if there are none. Run it on the folds of `plan`. */
export function createUnadjustedPlan<Store>(plan: Plan<Store>): Plan<Store> | undefined {
  const combinedSources = listModelSources(plan, plan.sources.length);
  const combine = listAdjustedColumns(combinedSources).length ? plan.combine : undefined;
  const sources = plan.sources.filter(
    (source) => listAdjustedColumns([source]).length > 0 || (combine && combinedSources.includes(source)),
  );
  return sources.length ? { ...plan, sources: sources.map(removeAdjustment), combine } : undefined;
}

/**
 * The adjusted columns from which cross-validation can predict. Under leave-one-site-out no held-out site occurs in
 * training, so a model of the site would predict a constant however much the sites differ.
 */
export function listPredictiveColumns(plan: Plan<unknown>): string[] {
  const names = listAdjustedColumns(plan.sources);
  if (!names.length) return names;
  const folds = createDesign(plan).split(plan.target.values);
  const domains = findDomains(plan);
  const isLearnable = ({ values, levels }: Column, { training, held }: Fold): boolean => {
    const seen = new Set(pick(values, training.samples));
    const isInformed = (sample: number): boolean =>
      (!domains || domains.isTransfer[sample] === 1) && (!levels || seen.has(values[sample]));
    return seen.size > 1 && held.some(isInformed);
  };
  return names.filter((name) => folds.some((fold) => isLearnable(columnOf(plan, name), fold)));
}

/**
 * The adjusted R² of the target's regression on the columns, at least 0, over the whole sample and so under any
 * splitting. Classes enter as indicators, with their sums of squares pooled (Goodman and Kruskal's tau for one
 * categorical column). Undefined where no residual degree of freedom is left.
 */
export function computeVarianceExplained(plan: Plan<unknown>, names: string[]): number | undefined {
  let columns = [plan.target, ...names.map((name) => columnOf(plan, name))];
  // Repeated rows of one person would inflate the degrees of freedom.
  if (isConstantWithin(plan.target, plan.subject)) {
    const subjects = listGroups(plan.subject);
    columns = columns.map((column) => aggregateColumn(column, subjects));
  }
  const [{ values, levels }, ...predictors] = columns;
  const isLinear = plan.sources.some(({ settings }) => settings.confound_model === "linear");
  const basis = buildConfoundBasis(predictors, isLinear ? "linear" : "spline");
  const residualDegrees = values.length - 1 - basis.length;
  if (residualDegrees < 1) return undefined;
  const responses = levels?.map((_, level) => values.map((value) => Number(value === level))) ?? [values];
  const explained = sum(responses.flatMap((response) => basis.map((axis) => dot(axis, response) ** 2)));
  const unexplainedFraction = 1 - explained / sum(responses.map((response) => sumOfSquares(response)));
  return Math.min(1, Math.max(0, 1 - (unexplainedFraction * (values.length - 1)) / residualDegrees));
}
