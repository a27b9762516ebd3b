/** Tests held-out predictions against another column, adjusted for the target and the confounds. */
import { zeros } from "../numeric/matrix.ts";
import { stream } from "../numeric/random.ts";
import { addMultiple, dot, indices, mean, pick } from "../numeric/vector.ts";
import type { Problem } from "../problems.ts";
import type { RelationResult } from "../results/types.ts";
import { rocCurve } from "../stats/auc.ts";
import { ranks, standardDeviation } from "../stats/descriptive.ts";
import type { HeldOut, Interval } from "../stats/held-out.ts";
import { computeCriticalValue, computePermutationPValue } from "../stats/permutation.ts";
import {
  fitRobustRegression,
  isEstimable,
  type RegressionTest,
  type RobustRegression,
} from "../stats/robust-regression.ts";
import { getDependence } from "./dependence.ts";
import { variesWithinMost } from "./partitions.ts";
import { createPermutationScheme } from "./permutation-scheme.ts";
import type { Plan, Relation } from "./plan.ts";
import { buildRelationDesign, type RelationDesign } from "./relate-design.ts";
import { listRelationSamples, measureOf, type RelationSample } from "./relate-observations.ts";

/** Permutations that refit nothing are cheap, so their number does not follow `permutations`. */
const PERMUTATION_COUNT = 4999;
/** Permutations are tested together, as the columns of one matrix. */
const BATCH_SIZE = 64;
const MIN_CLUSTER_COUNT = 4;

/** One level of `by`. Without `regressions` it has too few people to test. */
interface RelationFit extends RelationSample {
  design: RelationDesign;
  measures: Float64Array;
  /** `measures` less the nuisance terms. */
  adjusted: Float64Array;
  /** Of the measures and, for two groups, of the ranks of `adjusted`, which tests the AUC. */
  regressions: RobustRegression[];
}

const isTestable = (design: RelationDesign): boolean =>
  design.clusters.length >= MIN_CLUSTER_COUNT && isEstimable(design);

function listDesigns(
  plan: Plan<unknown>,
  relation: Relation,
  isPredicted: (sample: number) => boolean,
): (RelationSample & { design: RelationDesign })[] {
  const dependence = getDependence(plan, relation.column);
  const incomplete = new Set(dependence.fixedSamples);
  return listRelationSamples(plan, relation, (sample) => isPredicted(sample) && !incomplete.has(sample)).map(
    (sample) => ({
      ...sample,
      design: buildRelationDesign(plan, dependence, sample),
    }),
  );
}

/** Subtracts the nuisance terms as the full model estimates them, so that the effect itself is left whole. */
function adjustMeasures(measures: Float64Array, { effects, nuisance }: RelationDesign, estimate: number): Float64Array {
  const withoutEffect = measures.map((value, i) => value - estimate * effects[0][i]);
  const adjusted = measures.slice();
  for (const axis of nuisance) addMultiple(adjusted, -dot(axis, withoutEffect), axis);
  return adjusted;
}

function fitRelation(plan: Plan<unknown>, relation: Relation, values: Float64Array): RelationFit[] {
  return listDesigns(plan, relation, (sample) => !Number.isNaN(values[sample])).map((sample) => {
    const { observations, column, design } = sample;
    const measures = Float64Array.from(observations, (samples) => mean(pick(values, samples)));
    const regressions = isTestable(design) ? [fitRobustRegression(measures, design)] : [];
    if (!regressions.length || column.levels?.length !== 2)
      return { ...sample, measures, adjusted: measures, regressions };
    const adjusted = adjustMeasures(measures, design, regressions[0].observed.estimate);
    return {
      ...sample,
      measures,
      adjusted,
      regressions: [...regressions, fitRobustRegression(ranks(adjusted), design)],
    };
  });
}

/** For each regression, its statistic under each permutation of the residuals. */
function permuteResiduals({ design, regressions, column, by }: RelationFit, seed: number): number[][] {
  const rows = { name: "", values: Float64Array.from(indices(column.values.length)) };
  const scheme = createPermutationScheme(rows, { units: [], strata: design.strata }, seed);
  const random = stream(seed, "relate", column.name, by ?? "");
  const permuted = regressions.map((): number[] => []);
  for (let first = 0; regressions.length && first < PERMUTATION_COUNT; first += BATCH_SIZE) {
    const draws = Array.from({ length: Math.min(BATCH_SIZE, PERMUTATION_COUNT - first) }, () => scheme.draw(random));
    for (const [r, { test, residuals }] of regressions.entries()) {
      const batch = zeros(residuals.length, draws.length);
      for (const [k, donors] of draws.entries()) {
        for (let i = 0; i < donors.length; i++) batch.data[i * draws.length + k] = residuals[donors[i]];
      }
      for (const { statistic } of test(batch)) permuted[r].push(statistic);
    }
  }
  return permuted;
}

/** A null distribution, with the value that a two-sided test measures from. */
interface NullDistribution {
  statistics: number[];
  centre: number;
}

const listDeviations = ({ statistics, centre }: NullDistribution): number[] =>
  statistics.map((value) => Math.abs(value - centre));

function computePValue(
  observed: number,
  nullDistribution: NullDistribution,
  alternative: Relation["alternative"],
): number | null {
  const { statistics, centre } = nullDistribution;
  if (!statistics.length) return null;
  if (alternative !== "two-sided")
    return computePermutationPValue(observed, statistics, alternative === "less" ? -1 : 1);
  return computePermutationPValue(Math.abs(observed - centre), listDeviations(nullDistribution));
}

/** The effects that the two-sided test at 0.05 would not reject, so that the interval and the p-value agree. */
function computeInterval(
  { estimate, standardError }: RegressionTest,
  nullDistribution: NullDistribution,
): Interval | undefined {
  const critical = computeCriticalValue(listDeviations(nullDistribution), 0.05);
  if (critical === null) return undefined;
  const centre = estimate - nullDistribution.centre * standardError;
  return [centre - critical * standardError, centre + critical * standardError];
}

function describeGroups({ column: { values, levels }, measures }: RelationFit): RelationResult["groups"] {
  return levels?.map((name, level) => {
    const members = measures.filter((_, i) => values[i] === level);
    return { name, people: members.length, mean: mean(members), sd: standardDeviation(members) || 0 };
  });
}

/** The Mann–Whitney statistic of the second group. */
function computeAuc({ adjusted, column: { values } }: RelationFit): number {
  const positiveRanks = ranks(adjusted).filter((_, i) => values[i] === 1);
  return (mean(positiveRanks) - (positiveRanks.length + 1) / 2) / (values.length - positiveRanks.length);
}

type TestFields = Pick<
  RelationResult,
  "statistic" | "t" | "effect" | "interval" | "p_value" | "auc" | "auc_p_value" | "roc"
>;

/** `permuted` holds a null distribution for each regression. A rerun one need not be centred on 0. */
function summariseTests(
  fit: RelationFit,
  permuted: number[][],
  alternative: Relation["alternative"],
  isRerun: boolean,
): TestFields {
  const { regressions, column, adjusted } = fit;
  if (!regressions.length) return { statistic: 0, p_value: 1 };
  const tests = regressions.map(({ observed }) => observed);
  const isF = fit.design.effects.length > 1;
  const nulls = tests.map(({ statistic }, r) => ({
    statistics: permuted[r],
    centre: isRerun && !isF ? mean([statistic, ...permuted[r]]) : 0,
  }));
  const [pValue, aucPValue] = tests.map(({ statistic }, r) => computePValue(statistic, nulls[r], alternative));
  const [{ statistic, estimate }] = tests;
  return {
    ...(column.levels ? { statistic } : { statistic: regressions[0].partialCorrelation, t: statistic }),
    ...(!isF && { effect: estimate, interval: computeInterval(tests[0], nulls[0]) }),
    p_value: pValue,
    ...(tests.length > 1 && {
      auc: computeAuc(fit),
      auc_p_value: aucPValue,
      roc: rocCurve(adjusted, Uint8Array.from(column.values)),
    }),
  };
}

/** Whether the column decides who trains, so that only rerunning the analysis gives its null distribution. */
export function needsRerun({ trainOn }: Plan<unknown>, { column }: Relation): boolean {
  return trainOn?.conditions.some((condition) => condition.column === column) ?? false;
}

/** What one rerun adds to the null distributions: two finite numbers for each level of `by`. */
export function relationStatistics(plan: Plan<unknown>, relation: Relation, heldOut: HeldOut): number[] {
  return fitRelation(plan, relation, measureOf(plan, heldOut).values).flatMap(({ regressions }) =>
    [0, 1].map((r) => (regressions[r] ? regressions[r].observed.statistic : 0)),
  );
}

/** One result for each level of `by` that has people. Where `needsRerun`, p comes from `rerun` alone, and is null without it. */
export function relate(
  plan: Plan<unknown>,
  relation: Relation,
  heldOut: HeldOut,
  rerun: number[][] = [],
): RelationResult[] {
  const { name, values } = measureOf(plan, heldOut);
  const isRerun = needsRerun(plan, relation);
  return fitRelation(plan, relation, values).flatMap((fit, index): RelationResult[] => {
    const { by, observations, design } = fit;
    if (observations.length === 0) return [];
    const permuted = isRerun
      ? [0, 1].map((r) => rerun.map((statistics) => statistics[2 * index + r]))
      : permuteResiduals(fit, plan.seed);
    const groups = describeGroups(fit);
    // F has no direction.
    const alternative = design.effects.length > 1 ? "two-sided" : relation.alternative;
    return [
      {
        column: relation.column,
        ...(relation.where && { where: relation.where.description }),
        ...(by !== undefined && { by: { column: relation.by as string, value: by } }),
        measure: name,
        people: new Set(observations.map(([sample]) => plan.subject.values[sample])).size,
        alternative,
        test: groups ? "difference" : "correlation",
        ...(groups && { groups }),
        adjusted_for: design.adjustedFor,
        ...summariseTests(fit, permuted, alternative, isRerun),
        reran_analysis: isRerun && rerun.length > 0,
      },
    ];
  });
}

/** Why a relation could never be tested, if so. */
export function obstacleTo(plan: Plan<unknown>, relation: Relation): string | undefined {
  const { column } = relation;
  if (column === plan.target.name && !variesWithinMost(plan.target, plan.subject)) {
    return `${column} is the target, whose test is the model's own p-value`;
  }
  const varied = listDesigns(plan, relation, () => true).filter(
    ({ design, column: { values } }) => design.clusters.length >= MIN_CLUSTER_COUNT && new Set(values).size > 1,
  );
  if (varied.length === 0)
    return `${column} needs at least ${MIN_CLUSTER_COUNT} independent people, not all with the same value`;
  if (varied.some(({ design }) => isEstimable(design))) return undefined;
  return `${column} does not vary among people who share the target, site and confounds, so its effect cannot be told from theirs`;
}

/** The relations that could never be tested, found before anything is fitted. */
export function relationProblems(plan: Plan<unknown>): Problem[] {
  return plan.relate.flatMap((relation, index) => {
    const message = obstacleTo(plan, relation);
    return message ? [{ code: "untestable-relation", key: `relate.${index}`, message }] : [];
  });
}
