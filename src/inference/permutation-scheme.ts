/** How a column is permuted under the null hypothesis, given the dependence of the samples and the confounds. */
import type { Column } from "../numeric/column.ts";
import { lazy } from "../numeric/lazy.ts";
import { type Matrix, matrixFrom, transpose } from "../numeric/matrix.ts";
import { type Stream, stream } from "../numeric/random.ts";
import { indices } from "../numeric/vector.ts";
import { buildConfoundBasis } from "../pipeline/steps/encoding.ts";
import { standardDeviation } from "../stats/descriptive.ts";
import { createConditionalSampler } from "./conditional-permutation.ts";
import type { Dependence } from "./dependence.ts";
import { buildExchangeabilityTree, type ExchangeabilityTree } from "./exchangeability.ts";
import {
  aggregateColumn,
  createPartition,
  intersectPartitions,
  isConstantIn,
  isConstantWithin,
  joinPartitions,
  listGroups,
} from "./partitions.ts";

/** Categorical confounds are crossed into strata while these hold at least this many units on average. */
const MIN_MEAN_STRATUM_SIZE = 10;

export interface PermutationScheme extends Pick<ExchangeabilityTree, "labellingCount" | "isSymmetric"> {
  /** In words, such as "labels were shuffled within each pair". */
  description: string;
  /** Whether no label ever leaves its level of `unit`. */
  staysWithin(unit: Column): boolean;
  /** For each sample, the sample whose label it takes. */
  draw(random: Stream): Int32Array;
}

/**
 * The categorical confounds that become strata: the first one, and others while the strata stay large. Strata need no
 * model, but small ones leave few labels free.
 */
export function chooseConfoundStrata(confounds: Column[], unitCount: number): Column[] {
  const chosen: Column[] = [];
  for (const column of confounds.filter(({ levels }) => levels)) {
    const stratumCount = intersectPartitions(column.values.length, [...chosen, column]).length;
    if (!chosen.length || stratumCount * MIN_MEAN_STRATUM_SIZE <= unitCount) chosen.push(column);
  }
  return chosen;
}

/** One row for each leaf: class indicators, or the standardised value, whose covariances the RMSE depends on. */
function scoreLabels({ values, levels }: Column): Matrix {
  if (levels) return matrixFrom(Array.from(values, (value) => levels.slice(1).map((_, k) => Number(value === k + 1))));
  const sd = standardDeviation(values) || 1;
  return { rows: values.length, columns: 1, data: values.map((value) => value / sd) };
}

function drawUniformly({ leaves, sets }: ExchangeabilityTree, random: Stream): Int32Array {
  const donors = indices(leaves.length);
  for (const { starts, leafCount } of sets) {
    // Fisher–Yates, on whole subtrees.
    for (let i = starts.length - 1; i > 0; i--) {
      for (let a = starts[i], b = starts[random.below(i + 1)]; a < starts[i] + leafCount; a++, b++) {
        const donor = donors[a];
        donors[a] = donors[b];
        donors[b] = donor;
      }
    }
  }
  return donors;
}

function describeScheme(tree: ExchangeabilityTree, modelled: Column[], fixedCount: number): string {
  const { leaves, sets, constantUnits, nestedUnits, strata } = tree;
  const listNames = (columns: Column[]): string =>
    new Intl.ListFormat("en-GB").format(new Set(columns.map(({ name }) => name)));
  const wholeUnits = constantUnits.filter((unit) => listGroups(unit).length < unit.values.length);
  const movedUnits = nestedUnits.filter(({ name }) => sets.some(({ unitName }) => unitName === name));
  const confining = [...nestedUnits.filter((unit) => !movedUnits.includes(unit)), ...strata].filter(
    (unit) => !isConstantIn(unit, leaves.flat()),
  );
  const clauses = [
    movedUnits.length > 0 && `both between and within the units of ${listNames(movedUnits)}`,
    confining.length > 0 && `within each ${listNames(confining)}`,
    modelled.length > 0 && `conditionally on ${listNames(modelled)}`,
  ].filter(Boolean);
  const asOne = wholeUnits.length ? `, as one for each ${listNames(wholeUnits)},` : "";
  const exception = fixedCount ? `, except for the ${fixedCount} samples with a missing confound` : "";
  return `labels were shuffled${asOne} ${clauses.join(", and ") || "across the whole sample"}${exception}`;
}

/** Without `confounds` every allowed permutation is equally likely. `seed` fixes what conditional draws have in common. */
export function createPermutationScheme(
  target: Column,
  dependence: Pick<Dependence, "units" | "strata"> & Partial<Dependence>,
  seed: number,
): PermutationScheme {
  const { units, strata, confounds = [], fixedSamples = [], hasFamilies } = dependence;
  const sampleCount = target.values.length;
  const unitCount = confounds.length && joinPartitions(sampleCount, units.slice(0, 1)).length;
  // Families exchange only with those of the same shape, which a stratum that varies within them would make rare.
  const splitsFamilyShapes = (column: Column): boolean =>
    Boolean(hasFamilies) && !isConstantWithin(target, units[0]) && !isConstantWithin(column, units[0]);
  const confoundStrata = chooseConfoundStrata(
    confounds.filter((column) => !splitsFamilyShapes(column)),
    unitCount,
  );
  const tree = buildExchangeabilityTree(
    target,
    { units, strata: [...strata, ...confoundStrata] },
    new Set(fixedSamples),
  );
  const { leaves, sets, labellingCount, isSymmetric } = tree;
  const modelled = confounds.filter((column) => !tree.strata.includes(column));

  const createSampler = lazy((): ((random: Stream) => Int32Array) => {
    // The basis, and with it the prior, must not depend on the order in which the confounds are listed.
    const sorted = modelled.toSorted((a, b) => (a.name < b.name ? -1 : 1));
    const basis = buildConfoundBasis(sorted.map((column) => aggregateColumn(column, leaves)));
    if (!basis.length) return (random) => drawUniformly(tree, random);
    const standardised = basis.map((values) => values.map((value) => value * Math.sqrt(leaves.length)));
    const model = { scores: scoreLabels(aggregateColumn(target, leaves)), basis: transpose(matrixFrom(standardised)) };
    return createConditionalSampler(sets, model, stream(seed, "conditional permutation", target.name));
  });

  const firstSamples = Int32Array.from(leaves, ([sample]) => sample);
  const leafIndices = Int32Array.from(createPartition("", leaves).values);
  return {
    description: describeScheme(tree, modelled, fixedSamples.length),
    labellingCount,
    isSymmetric,
    staysWithin: (unit) =>
      sets.every(({ starts, leafCount }) =>
        isConstantIn(unit, starts.flatMap((start) => leaves.slice(start, start + leafCount)).flat()),
      ),
    draw(random) {
      const leafDonors = createSampler()(random);
      const donors = new Int32Array(sampleCount);
      for (let sample = 0; sample < sampleCount; sample++)
        donors[sample] = firstSamples[leafDonors[leafIndices[sample]]];
      return donors;
    },
  };
}
