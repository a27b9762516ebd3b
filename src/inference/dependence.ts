/** The one model of how samples depend on each other. Folds, penalties, intervals and permutations all follow from it. */
import type { Column } from "../numeric/column.ts";
import { groupIndices, indices } from "../numeric/vector.ts";
import type { Splitting } from "../pipeline/settings.ts";
import { inferBlocks } from "./blocks.ts";
import { createPartition, intersectPartitions, isConstantWithin, joinPartitions, listGroups } from "./partitions.ts";
import { columnOf, type Plan } from "./plan.ts";

/** The columns that describe a design, by role. */
export interface DesignColumns {
  subject: Column;
  /** `validation.group_by`: people who share a value of any of these are related. */
  groupBy: Column[];
  /** The `leave_out` columns, outer and inner. */
  leftOut: Column[];
  /** `validation.block_by`. Undefined infers blocks from the order of the samples. */
  blockBy?: Column | false;
  strata: Column[];
  confounds: Column[];
  fixedSamples: number[];
}

export interface Dependence {
  /** People, or the connected groups of related people. Folds keep these whole. */
  cluster: Column;
  /** Whether `cluster` joins related people. */
  hasFamilies: boolean;
  /** Consecutive samples that carry one label together. */
  blocks?: Column;
  /** What intervals treat as independent: the clusters or, within a single one, its people, blocks or samples. */
  samplingUnit: Column;
  /** Every grouping of dependent samples. Where two are crossed, the earlier one is the one that moves whole. */
  units: Column[];
  /** Categorical columns whose levels a label never leaves. */
  strata: Column[];
  /** Sites and confounds, whose association with the labels every permutation keeps. */
  confounds: Column[];
  /** Samples with an imputed confound. Nothing says which others they resemble, so they keep their labels. */
  fixedSamples: number[];
}

export function getLeftOutName(splitting?: Splitting): string | undefined {
  return splitting && "leave_out" in splitting ? splitting.leave_out : undefined;
}

/** Which sources each sample has, where that differs. Lacking a source may be associated with the target. */
export function findSourceAvailability({ sources, target }: Plan<unknown>): Column | undefined {
  const getPattern = (sample: number): string => sources.map(({ testRows }) => Number(testRows[sample] < 0)).join("");
  const patterns = groupIndices(target.values.length, getPattern);
  return patterns.size > 1 ? createPartition("set of sources present", [...patterns.values()]) : undefined;
}

/** The design around the column named `permuted`. For any other column than the target, the target is a confound. */
export function getDesignColumns(plan: Plan<unknown>, permuted = plan.target.name): DesignColumns {
  const { target, subject, sources, validation, trainOn } = plan;
  const getColumns = (names: (string | undefined)[]): Column[] =>
    [...new Set(names)].flatMap((name) => (name === undefined || name === permuted ? [] : [columnOf(plan, name)]));
  const availability = findSourceAvailability(plan);
  const trainOnNames = trainOn?.conditions.map(({ column }) => column) ?? [];
  const hasImputedConfound = (sample: number): boolean =>
    sources.some(
      ({ testRows, settings }) =>
        testRows[sample] >= 0 && settings.confounds.some((name) => Number.isNaN(columnOf(plan, name).values[sample])),
    );
  const blockBy = permuted === target.name && validation.block_by;
  return {
    subject,
    groupBy: getColumns(validation.group_by || []),
    leftOut: getColumns([getLeftOutName(validation), getLeftOutName(validation.inner)]),
    blockBy: typeof blockBy === "string" ? columnOf(plan, blockBy) : blockBy,
    strata: [
      ...getColumns([validation.permute_within, ...trainOnNames]).filter(({ levels }) => levels),
      ...(availability ? [availability] : []),
    ],
    confounds: getColumns([
      target.name,
      ...sources.map(({ settings }) => settings.harmonise?.by),
      ...sources.flatMap(({ settings }) => settings.confounds),
      ...trainOnNames,
    ]),
    fixedSamples: [...target.values.keys()].filter(hasImputedConfound),
  };
}

function findBlocks(target: Column, { subject, leftOut, strata, blockBy }: DesignColumns): Column | undefined {
  if (blockBy === false || isConstantWithin(target, subject)) return undefined;
  const [constant, varying] = [true, false].map((expected) =>
    leftOut.filter((unit) => isConstantWithin(target, unit) === expected),
  );
  const sequenceUnits = [subject, ...varying, ...strata];
  if (blockBy) {
    const groups = intersectPartitions(target.values.length, [...sequenceUnits, blockBy, target]);
    return createPartition(blockBy.name, groups);
  }
  const blocks = inferBlocks(target, sequenceUnits);
  // A left-out unit of one label that spans blocks, such as a stimulus, would join all blocks of that label into one.
  return blocks && constant.every((unit) => isConstantWithin(blocks, unit)) ? blocks : undefined;
}

export function describeDependence(target: Column, columns: DesignColumns): Dependence {
  const { subject, groupBy, leftOut, strata, confounds, fixedSamples } = columns;
  const sampleCount = target.values.length;
  const cluster = groupBy.length
    ? createPartition(groupBy.map(({ name }) => name).join(" or "), joinPartitions(sampleCount, [subject, ...groupBy]))
    : subject;
  const blocks = findBlocks(target, columns);
  const nested = [...new Set([cluster, subject]), ...(blocks ? [blocks] : [])];
  const samplingUnit =
    nested.find((unit) => listGroups(unit).length > 1) ??
    createPartition(
      "sample",
      Array.from(indices(sampleCount), (sample) => [sample]),
    );
  return {
    cluster,
    hasFamilies: groupBy.length > 0,
    blocks,
    samplingUnit,
    units: [...new Set([...nested, ...leftOut])],
    strata,
    confounds,
    fixedSamples,
  };
}

/** The dependence of a study's samples, as a permutation of the column named `permuted` has to respect it. */
export function getDependence(plan: Plan<unknown>, permuted = plan.target.name): Dependence {
  return describeDependence(columnOf(plan, permuted), getDesignColumns(plan, permuted));
}
