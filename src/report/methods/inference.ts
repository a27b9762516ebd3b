/** The sentences of the methods section on intervals, permutation tests and relations. */
import type { DesignSummary, Results } from "../../results/types.ts";
import { capitalise, count, list, people, pValue, sentences, whole } from "../format.ts";
import { leadingMetric } from "../metrics.ts";
import type { Cite } from "./references.ts";

export const formatMetricName = (name: string): string =>
  /^(rmse|mae|auc)$/.test(name) ? name.toUpperCase() : name.replaceAll("_", " ");

function describeSamplingUnit({ design, study, kind }: Results): string | undefined {
  if (!design.sampling_unit) return undefined;
  const { name, count: unitCount } = design.sampling_unit;
  const units =
    name === study.subject || (unitCount === design.people && unitCount > 1)
      ? people(unitCount)
      : unitCount === design.samples
        ? count(unitCount, "sample")
        : `${whole(unitCount)} groups of samples, one for each ${name},`;
  return `95% CIs treat the ${units} as the sampling units${kind === "external" ? "" : " and allow for shared training data"}.`;
}

/** The clauses are those that `createPermutationScheme` writes into its description. */
function citePermutationScheme({ permutation_scheme: scheme }: DesignSummary, cite: Cite): string {
  const isMultiLevel = / both between and within |, as one for each .* within each /.test(scheme);
  return sentences(
    isMultiLevel && `The permutations respected multi-level exchangeability blocks ${cite("Winkler et al., 2015")}.`,
    scheme.includes(" conditionally on ") &&
      `Conditional permutations kept the association of the labels with the confounds ${cite("Berrett et al., 2020")}.`,
  );
}

function describePermutationTest({ models, design, task, kind }: Results, cite: Cite): string {
  const tested = Object.values(models).flatMap((model) => [model, model.training_domain ?? []].flat());
  const runs = tested.flatMap(({ permutations }) => permutations ?? []);
  if (runs.length === 0) return "No permutation test of the models was completed.";
  const counts = runs.map((run) => run.count);
  const maxCount = Math.max(...counts);
  return sentences(
    `${capitalise(formatMetricName(leadingMetric(task)))} was tested against ${Math.min(...counts) < maxCount ? "up to " : ""}${count(maxCount, "permutation")}, in which ${design.permutation_scheme}.`,
    kind !== "external" && "The whole analysis was rerun for each.",
    citePermutationScheme(design, cite),
    design.domains &&
      "The transfer and the training domain were tested on the same permutations. The transfer was also tested by scoring the real predictions against the permuted labels, and the larger of its two p-values is reported.",
    runs.some(({ stopped_early }) => stopped_early) &&
      `A test stopped early once it could no longer be significant ${cite("Besag & Clifford, 1991")}.`,
    runs.some(({ stopped_early }) => !stopped_early) &&
      `${runs.some(({ stopped_early }) => stopped_early) ? "In the other tests, the" : "The"} observed result counted as one of the permutations ${cite("Phipson & Smyth, 2010")}.`,
    `The smallest possible p-value was ${pValue(design.smallest_p)}.`,
    tested.some(({ p_value_familywise }) => p_value_familywise !== undefined) && describeFamilywise(cite),
  );
}

export const describeFamilywise = (cite: Cite): string =>
  `Family-wise p-values came from the permutation distribution of the minimum p-value across sources ${cite("Westfall & Young, 1993")}.`;

function describeRelations({ models }: Results, cite: Cite): string | undefined {
  const relations = Object.values(models).flatMap((model) => model.relations ?? []);
  if (relations.length === 0) return undefined;
  // Levels of `by` may differ in which nuisance columns vary within them.
  const clauses = Array.from(
    Map.groupBy(relations, ({ column }) => column),
    ([column, levels]) => {
      const nuisance = [...new Set(levels.flatMap(({ adjusted_for = [] }) => adjusted_for))];
      return nuisance.length ? `${column} (adjusted for ${list(nuisance)})` : column;
    },
  );
  const rerunColumns = [
    ...new Set(relations.filter(({ reran_analysis }) => reran_analysis).map(({ column }) => column)),
  ];
  return sentences(
    `Held-out predictions were regressed on ${list(clauses)}${clauses.length > 1 ? ", separately," : ""} with robust standard errors.`,
    relations.some(({ reran_analysis, p_value }) => !reran_analysis && p_value !== null) &&
      `P-values and 95% CIs came from permutations of the residuals ${cite("Freedman & Lane, 1983")}.`,
    rerunColumns.length > 0 &&
      `For ${list(rerunColumns)}, which decided who trained, each permutation reran the whole analysis.`,
  );
}

export function describeInference(results: Results, cite: Cite): string {
  return sentences(
    describeSamplingUnit(results),
    describePermutationTest(results, cite),
    Object.values(results.models).some(({ combination }) => combination) &&
      "The combined model was compared with each source, and with the source that did best within each training fold, by paired differences.",
    describeRelations(results, cite),
  );
}
