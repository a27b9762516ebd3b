/**
 * Multi-level exchangeability blocks (Winkler et al. 2015, NeuroImage 123:253). The samples form a tree of nested
 * units, and siblings of one shape may exchange their labels. A unit with a single label is a leaf whatever its size,
 * so that people with different numbers of visits still exchange.
 */
import type { Column } from "../numeric/column.ts";
import { createPartition, isConstantIn, isConstantWithin, joinPartitions, listGroups } from "./partitions.ts";

/** Sibling subtrees that may exchange labels. Each is the `leafCount` consecutive leaves from one of `starts`. */
export interface ExchangeSet {
  starts: number[];
  leafCount: number;
  /** The name of the unit that the siblings are. Undefined for the smallest units. */
  unitName?: string;
}

export interface ExchangeabilityTree {
  /** The samples that always carry one label together, in depth-first order. */
  leaves: number[][];
  /** Only those whose exchange can change a label. */
  sets: ExchangeSet[];
  /** The number of distinct labellings; Infinity where it overflows. */
  labellingCount: number;
  /** Whether replacing each label by `1 − label` gives one of those labellings. */
  isSymmetric: boolean;
  /** The units in which the labels are constant. */
  constantUnits: Column[];
  /** The other units that nest, from the outermost. */
  nestedUnits: Column[];
  /** The given strata, after the units that are crossed with others. */
  strata: Column[];
}

interface TreeNode {
  samples: number[];
  unitName?: string;
  /** The children, grouped by shape. Empty in a leaf. */
  siblings: TreeNode[][];
  /** Equal for nodes that may exchange labels. */
  shape: number;
  /** Equal for nodes that also have the same labels, up to exchanges inside them. */
  content: number;
  /** `content` under the labels `1 − label`. */
  mirroredContent: number;
}

/** Splits the units in which the labels vary into a nested chain, outermost first, and the rest. */
function chainUnits(atoms: Column, varying: Column[]): { nestedUnits: Column[]; crossedUnits: Column[] } {
  const [nestedUnits, crossedUnits]: Column[][] = [[], []];
  for (const unit of varying) {
    const nests = (other: Column): boolean => isConstantWithin(unit, other) || isConstantWithin(other, unit);
    (isConstantWithin(unit, atoms) && nestedUnits.every(nests) ? nestedUnits : crossedUnits).push(unit);
  }
  const levelCounts = new Map(nestedUnits.map((unit) => [unit, listGroups(unit).length]));
  nestedUnits.sort((a, b) => (levelCounts.get(a) as number) - (levelCounts.get(b) as number));
  return { nestedUnits, crossedUnits };
}

/** The multinomial coefficient of the siblings' contents. */
function countArrangements(siblings: TreeNode[]): number {
  const occurrences = new Map<number, number>();
  return siblings.reduce((count, { content }, index) => {
    occurrences.set(content, (occurrences.get(content) ?? 0) + 1);
    return (count * (index + 1)) / (occurrences.get(content) as number);
  }, 1);
}

/** `levels` runs from the outermost unit to the atoms. Each of `fixedSamples` keeps its label. */
function buildRoot(target: Column, levels: Column[], strata: Column[], fixedSamples: ReadonlySet<number>): TreeNode {
  const ids = new Map<string, number>();
  const intern = (key: string): number => ids.getOrInsert(key, ids.size);

  function buildLeaf(samples: number[], unitName?: string): TreeNode {
    const stratum = strata.map(({ values }) => [...new Set(samples.map((sample) => values[sample]))].sort().join());
    const shape = intern(
      samples.some((sample) => fixedSamples.has(sample)) ? `fixed ${samples[0]}` : `leaf ${stratum.join("|")}`,
    );
    const label = target.values[samples[0]];
    const [content, mirroredContent] = [label, 1 - label].map((value) => intern(`${shape}=${value}`));
    return { samples, unitName, siblings: [], shape, content, mirroredContent };
  }

  function buildNode(samples: number[], depth: number): TreeNode {
    const unitName = depth > 0 && depth < levels.length ? levels[depth - 1].name : undefined;
    if (isConstantIn(target, samples)) return buildLeaf(samples, unitName);
    const groups = Map.groupBy(samples, (sample) => levels[depth].values[sample]);
    const children = Array.from(groups.values(), (group) => buildNode(group, depth + 1));
    const [shape, content, mirroredContent] = (["shape", "content", "mirroredContent"] as const).map((key) =>
      intern(`node ${Int32Array.from(children, (child) => child[key]).sort()}`),
    );
    // Nodes of one shape must list their leaves in corresponding order.
    const siblings = [...Map.groupBy(children, (child) => child.shape).values()].sort(([a], [b]) => a.shape - b.shape);
    return { samples, unitName, siblings, shape, content, mirroredContent };
  }

  return buildNode([...target.values.keys()], 0);
}

export function buildExchangeabilityTree(
  target: Column,
  design: { units: Column[]; strata: Column[] },
  fixedSamples: ReadonlySet<number>,
): ExchangeabilityTree {
  const constantUnits = design.units.filter((unit) => isConstantWithin(target, unit));
  const atoms = createPartition("", joinPartitions(target.values.length, constantUnits));
  const { nestedUnits, crossedUnits } = chainUnits(
    atoms,
    design.units.filter((unit) => !constantUnits.includes(unit)),
  );
  const strata = [...crossedUnits, ...design.strata];
  const root = buildRoot(target, [...nestedUnits, atoms], strata, fixedSamples);

  const [leaves, sets]: [number[][], ExchangeSet[]] = [[], []];
  let labellingCount = 1;
  /** `isMovable` says that the node can receive the labels of another one, which may differ from its own. */
  function flatten(node: TreeNode, isMovable: boolean): void {
    if (!node.siblings.length) leaves.push(node.samples);
    for (const siblings of node.siblings) {
      const arrangementCount = countArrangements(siblings);
      const isExchanged = siblings.length > 1 && (isMovable || arrangementCount > 1);
      const starts = siblings.map((child) => {
        const start = leaves.length;
        flatten(child, isMovable || isExchanged);
        return start;
      });
      labellingCount *= arrangementCount;
      if (isExchanged) sets.push({ starts, leafCount: starts[1] - starts[0], unitName: siblings[0].unitName });
    }
  }
  flatten(root, false);
  const isSymmetric = root.content === root.mirroredContent;
  return { leaves, sets, labellingCount: Math.round(labellingCount), isSymmetric, constantUnits, nestedUnits, strata };
}
