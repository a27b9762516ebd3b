import type { Analysis } from "../inference/analysis.ts";
import { columnOf } from "../inference/plan.ts";
import type { Tree } from "../models/cart.ts";
import { rowSums } from "../numeric/row-sums.ts";
import { argmax, indices, sum } from "../numeric/vector.ts";
import type { Evidence } from "../pipeline/combine/combiner.ts";
import { inputsOf, orNeutral, type Stack } from "../pipeline/combine/stack.ts";
import { outputsFor } from "../pipeline/estimator.ts";
import type { ModelFit } from "../pipeline/model-estimator.ts";
import type { TreeNodeResult } from "../results/types.ts";
import { featureName } from "./describe-map.ts";
import type { FeatureMap } from "./feature-maps.ts";

/** For each node, the entries that pass through it. */
function entriesByNode({ nodes }: Tree, inputs: Float64Array[], classes: number): number[][] {
  const reaching = [[...indices(inputs[0].length)]];
  for (const [at, { split }] of nodes.entries()) {
    if (!split) continue;
    const goesLeft = (entry: number): boolean => orNeutral(inputs[split.input][entry], classes) <= split.threshold;
    reaching[split.left] = reaching[at].filter(goesLeft);
    reaching[split.right] = reaching[at].filter((entry) => !goesLeft(entry));
  }
  return reaching;
}

/** Σ weight × (x − the training mean) over some rows. */
function centredSum(fit: ModelFit, rows: number[], weights: number[]): Float32Array {
  const training = fit.learnt().linear.rows;
  const lessMean = Array.from(training, () => -sum(weights) / training.length);
  return rowSums(fit.prepared().features(), [...rows, ...training], [{ weights: [...weights, ...lessMean] }])[0];
}

/**
 * The tree that was grown on everyone, and for each node that splits on a source the map d = Σ (pᵢ − threshold) xᵢ
 * over the samples that reach it (Hahn et al. 2011). Nodes with a split are numbered from 1, in depth-first order.
 */
export function describeTree(
  { plan, classes, combined }: Analysis,
  fits: ModelFit[],
  { stack, evidence }: { stack: Stack; evidence: Evidence },
  tree: Tree,
): { nodes: TreeNodeResult[]; maps: FeatureMap[] } {
  const levels = plan.target.levels as string[];
  const outputs = outputsFor(classes);
  const inputs = inputsOf(stack, evidence.predictions, (name) => columnOf(plan, name), evidence.samples);
  const reaching = entriesByNode(tree, inputs, classes);
  const maps: FeatureMap[] = [];
  let splits = 0;
  const nodes = tree.nodes.map(({ counts, shares, split }, at): TreeNodeResult => {
    const node = { samples: sum(counts), counts, predicted: levels[argmax(shares)] };
    if (!split) return node;
    const { input, threshold, left, right } = split;
    const label = `${++splits}`;
    const term = stack.terms[input - combined.length * outputs];
    if (term) return { ...node, split: { input: featureName(term), is_source: false, threshold, left, right } };
    const k = combined[Math.floor(input / outputs)];
    const { name: source, testRows } = plan.sources[k];
    const entries = reaching[at].filter((entry) => testRows[evidence.samples[entry]] >= 0);
    const rows = entries.map((entry) => testRows[evidence.samples[entry]]);
    const values = centredSum(
      fits[k],
      rows,
      entries.map((entry) => inputs[input][entry] - threshold),
    );
    maps.push({ source, kind: "node", label, values });
    const name = outputs > 1 ? `${source} (${levels[input % outputs]})` : source;
    return { ...node, split: { input: name, is_source: true, threshold, left, right, map: label } };
  });
  return { nodes, maps };
}
