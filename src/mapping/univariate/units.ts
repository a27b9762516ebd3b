/** Which samples make one observation, and which observations are dependent, from the study's dependence model. */

import { type Dependence, getLeftOutName } from "../../inference/dependence.ts";
import {
  aggregateColumn,
  createPartition,
  intersectPartitions,
  isConstantWithin,
  joinPartitions,
  listGroups,
  variesWithinMost,
} from "../../inference/partitions.ts";
import { columnOf, type Plan } from "../../inference/plan.ts";
import { MIN_FIXED_EFFECT_SIZE } from "../../inference/relate-design.ts";
import type { Column } from "../../numeric/column.ts";
import { pick, sum } from "../../numeric/vector.ts";
import { sumOfSquares } from "../../stats/descriptive.ts";
import type { Design } from "./design.ts";
import { selectSamples, summarise } from "./terms.ts";

/** Restricts a column of the plan to the samples of one contrast. */
type SelectSamples = (column: Column) => Column;

interface Structure
  extends Pick<Design, "units" | "unitName" | "clusters" | "clusterName" | "within" | "between" | "strata"> {
  /** The number of units that were dropped because their samples do not determine the within-unit effect. */
  incompleteCount: number;
}

/** For `test: paired`: people or matched pairs, preferring the unit in most of whose levels the target varies. */
export function findPairingUnit(plan: Plan<unknown>, select: SelectSamples): Column | undefined {
  const target = select(plan.target);
  const blockNames = [plan.validation.permute_within, getLeftOutName(plan.validation)];
  const candidates = [plan.subject, ...blockNames.flatMap((name) => (name ? columnOf(plan, name) : []))]
    .map(select)
    .filter((unit) => listGroups(unit).length > 1 && !isConstantWithin(target, unit));
  return candidates.find((unit) => variesWithinMost(target, unit)) ?? candidates[0];
}

/** People or, in a study of one person, their blocks or rows. */
function findObservationUnit(subject: Column, blocks?: Column): Column {
  if (listGroups(subject).length > 1) return subject;
  const rows = Array.from(subject.values, (_, sample) => [sample]);
  return blocks ?? createPartition("row", rows);
}

/** A number must also have most of its variance within units. Age at yearly visits has most of it between people. */
function isWithinFactor(factor: Column, unit: Column): boolean {
  if (!variesWithinMost(factor, unit)) return false;
  if (factor.levels) return true;
  const withinSquares = sum(listGroups(unit).map((samples) => sumOfSquares(pick(factor.values, samples))));
  return 2 * withinSquares >= sumOfSquares(factor.values);
}

/**
 * The summary-statistics approach (Holmes & Friston 1998): the factors that vary within units give one observation for
 * each unit. A unit in which another factor changes, such as a converter, gives one observation for each of its values,
 * and these form a cluster, as relatives do.
 */
export function findStructure(
  plan: Plan<unknown>,
  dependence: Dependence,
  planFactors: Column[],
  select: SelectSamples,
  pairingUnit?: Column,
): Structure {
  const factors = planFactors.map(select);
  const subject = select(plan.subject);
  const sampleCount = subject.values.length;
  const unit = pairingUnit ?? findObservationUnit(subject, dependence.blocks && select(dependence.blocks));
  const within = factors.filter(
    (factor, index) => (pairingUnit !== undefined && index === 0) || isWithinFactor(factor, unit),
  );
  const between = factors.filter((factor) => !within.includes(factor));
  // Splitting by a number would separate the samples that a difference needs.
  const splitting = between.filter(({ levels }) => levels || !within.length);
  const candidates = intersectPartitions(sampleCount, [unit, ...splitting]);
  const withinValues = within.map(({ values }) => values);
  const units = candidates.filter((samples) => summarise(samples, withinValues));

  const leftOut = dependence.units
    .filter((other) => ![dependence.cluster, plan.subject, dependence.blocks].includes(other))
    .map(select)
    .filter((other) => between.length > 0 && isConstantWithin(other, unit));
  const isFixedEffect = (other: Column): boolean =>
    listGroups(other).length * MIN_FIXED_EFFECT_SIZE <= units.length &&
    between.some((factor) => !isConstantWithin(factor, other));
  const hasLevels = (other: Column): boolean => listGroups(other).length > 1;
  // The other strata of the model come from `train_on` and from other sources, which play no part here.
  const blocks = dependence.strata.filter(({ name }) => name === plan.validation.permute_within).map(select);
  const strata = between.length ? [...blocks, ...leftOut.filter(isFixedEffect)].filter(hasLevels) : [];

  const isStratum = ({ name }: Column): boolean => strata.some((stratum) => stratum.name === name);
  const groupings = [select(dependence.cluster), ...leftOut.filter((other) => !isStratum(other)), unit].filter(
    hasLevels,
  );
  const component = createPartition("", joinPartitions(sampleCount, groupings));
  const firstSamples = units.map(([sample]) => sample);
  const clusters = listGroups(selectSamples(component, firstSamples));
  const joinsUnits = (grouping: Column): boolean => listGroups(aggregateColumn(grouping, units)).length < units.length;
  return {
    units,
    unitName: unit.name,
    clusters,
    clusterName: clusters.length < units.length ? (groupings.find(joinsUnits) ?? groupings[0]).name : undefined,
    within,
    between,
    strata,
    incompleteCount: candidates.length - units.length,
  };
}
