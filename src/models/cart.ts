/** Unpruned classification trees by Gini impurity (Breiman et al. 1984). */
import { sum } from "../numeric/vector.ts";
import { sortedRows } from "./cart-order.ts";

export interface TreeNode {
  /** Training rows in each class. */
  counts: number[];
  /** Each class's share of the node's weight. */
  shares: number[];
  /** Absent in a leaf. Values at or below the threshold go left. `gain` is the weighted fall in impurity. */
  split?: { input: number; threshold: number; gain: number; left: number; right: number };
}

export interface Tree {
  inputs: number;
  /** In pre-order: the root is 0. */
  nodes: TreeNode[];
}

export interface TreeLesson {
  /** One for each column, with no missing value. */
  inputs: readonly Float64Array[];
  labels: ArrayLike<number>;
  classes: number;
  weights?: ArrayLike<number>;
  /** The fewest rows in a node that is split, and in a leaf. */
  minSplit: number;
  minLeaf: number;
}

/** Values closer than this, relative to their input's largest, differ by rounding alone. */
const VALUE_RESOLUTION = 1e-7;
/** Likewise for purities, relative to the node's weight. */
const PURITY_RESOLUTION = 1e-12;

/** A tree as it grows. A node is a range of positions, at which every input's `order` lists the same rows. */
interface Growth extends TreeLesson {
  labels: Int32Array;
  weights: Float64Array;
  /** For each input in turn, the rows by ascending value within each node. */
  order: Int32Array;
  smallestGap: number[];
  range: number[];
}

interface Cut {
  input: number;
  /** The first position on the right. */
  at: number;
  gain: number;
}

/**
 * The cut with the largest Σ (class weight)² / weight over its two sides, which is the least impurity. Of equal ones,
 * the widest gap for its input's range wins, so that the order of the inputs does not decide; then the first.
 */
function bestCut(growth: Growth, start: number, end: number, totals: number[]): Cut | undefined {
  const { inputs, labels, weights, order, minLeaf } = growth;
  const weight = sum(totals);
  const squares = totals.reduce((total, value) => total + value * value, 0);
  const margin = PURITY_RESOLUTION * weight;
  const left = totals.slice();
  let best = squares / weight + 2 * margin;
  let widest = 0;
  let cut: Cut | undefined;
  for (let input = 0; input < inputs.length; input++) {
    const values = inputs[input];
    const offset = input * labels.length;
    let leftWeight = 0;
    let leftSquares = 0;
    let rightSquares = squares;
    for (let k = 0; k < left.length; k++) left[k] = 0;
    for (let at = start + 1; at <= end - minLeaf && at < end; at++) {
      const row = order[offset + at - 1];
      const moved = weights[row];
      const before = left[labels[row]];
      leftSquares += moved * (2 * before + moved);
      rightSquares -= moved * (2 * (totals[labels[row]] - before) - moved);
      left[labels[row]] = before + moved;
      leftWeight += moved;
      const rightWeight = weight - leftWeight;
      const purity = (leftSquares * rightWeight + rightSquares * leftWeight) / (leftWeight * rightWeight);
      if (!(purity >= best - margin) || at - start < minLeaf) continue;
      const gap = values[order[offset + at]] - values[row];
      if (gap <= growth.smallestGap[input]) continue;
      const width = gap / growth.range[input];
      if (purity <= best + margin && width <= widest * (1 + VALUE_RESOLUTION)) continue;
      best = purity;
      widest = width;
      cut = { input, at, gain: purity - squares / weight };
    }
  }
  return cut;
}

/** Moves the rows that go left to the front of the node in every input's order, each side staying sorted. */
function partition({ inputs, labels, order }: Growth, start: number, end: number, cut: Cut, spare: Int32Array): void {
  const n = labels.length;
  for (let at = start; at < end; at++) spare[n + order[cut.input * n + at]] = at < cut.at ? 1 : 0;
  for (let offset = 0; offset < inputs.length * n; offset += n) {
    let left = offset + start;
    let right = 0;
    // Written to both sides, since a branch here could not be predicted.
    for (let at = offset + start; at < offset + end; at++) {
      const row = order[at];
      const goesLeft = spare[n + row];
      order[left] = row;
      spare[right] = row;
      left += goesLeft;
      right += 1 - goesLeft;
    }
    for (let i = 0; i < right; i++) order[left + i] = spare[i];
  }
}

function startGrowth({ inputs, labels, classes, weights, minSplit, minLeaf }: TreeLesson): Growth {
  const n = labels.length;
  const order = sortedRows(inputs, n);
  const lowest = inputs.map((values, input) => values[order[input * n]]);
  const highest = inputs.map((values, input) => values[order[input * n + n - 1]]);
  return {
    inputs,
    labels: new Int32Array(labels),
    classes,
    weights: weights ? new Float64Array(weights) : new Float64Array(n).fill(1),
    minSplit,
    minLeaf,
    order,
    smallestGap: lowest.map((low, input) => VALUE_RESOLUTION * Math.max(-low, highest[input])),
    range: lowest.map((low, input) => highest[input] - low),
  };
}

export function growTree(lesson: TreeLesson): Tree {
  const growth = startGrowth(lesson);
  const { inputs, labels, classes, weights, order } = growth;
  const n = labels.length;
  const spare = new Int32Array(2 * n);
  const nodes: TreeNode[] = [];
  // A stack of its own, as a tree can be as deep as it has rows.
  const pending: { start: number; end: number; rightOf?: TreeNode["split"] }[] = [{ start: 0, end: n }];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const { start, end, rightOf } = next;
    if (rightOf) rightOf.right = nodes.length;
    const counts: number[] = new Array(classes).fill(0);
    const totals = counts.slice();
    for (let at = start; at < end; at++) {
      counts[labels[order[at]]]++;
      totals[labels[order[at]]] += weights[order[at]];
    }
    const weight = sum(totals);
    const node: TreeNode = { counts, shares: totals.map((total) => total / weight) };
    nodes.push(node);
    const cut = end - start >= lesson.minSplit && !counts.includes(end - start) && bestCut(growth, start, end, totals);
    if (!cut) continue;
    const [values, above] = [inputs[cut.input], cut.input * n + cut.at];
    const threshold = (values[order[above - 1]] + values[order[above]]) / 2;
    node.split = { input: cut.input, threshold, gain: cut.gain, left: nodes.length, right: 0 };
    partition(growth, start, end, cut, spare);
    pending.push({ start: cut.at, end, rightOf: node.split }, { start, end: cut.at });
  }
  return { inputs: inputs.length, nodes };
}

/** The index of the leaf that a row reaches. */
export function leafOf({ nodes }: Tree, valueOfInput: (input: number) => number): number {
  let at = 0;
  for (let split = nodes[0].split; split; split = nodes[at].split) {
    at = valueOfInput(split.input) <= split.threshold ? split.left : split.right;
  }
  return at;
}

/** Each input's share of the fall in impurity. All 0 for a tree with no split. */
export function importances({ inputs, nodes }: Tree): Float64Array {
  const gains = new Float64Array(inputs);
  for (const { split } of nodes) if (split) gains[split.input] += split.gain;
  const total = sum(gains) || 1;
  return gains.map((gain) => gain / total);
}
