/** The ridge penalty of maximum marginal likelihood, for training rows that may be dependent. */
import { computeLogEvidence, computeWeightedMean, penaltyByEvidence, ridgePath } from "../models/ridge/system.ts";
import type { View } from "../models/view.ts";
import { dot, pick } from "../numeric/vector.ts";
import { getClusterMeans, type RowGroups } from "./dependent-rows.ts";
import { outputsFor } from "./estimator.ts";

/** What ridge regression predicts: the target itself, or one indicator for each output of a classifier. */
export function encodeTargets(labels: Float64Array, classCount: number): Float64Array[] {
  if (!classCount) return [labels];
  return Array.from({ length: outputsFor(classCount) }, (_, k) => labels.map((label) => Number(label === k)));
}

export function centreTarget(target: Float64Array, weights?: Float64Array): Float64Array {
  const centre = computeWeightedMean(target, weights);
  return target.map((value) => value - centre);
}

const averageClusters = (target: Float64Array, { clusters }: RowGroups): Float64Array =>
  Float64Array.from(clusters, ({ positions, weights }) => dot(pick(target, positions), weights));

/**
 * The between-cluster minus the within-cluster fraction of the targets' variance, or 0 if that is negative. It is 1 if
 * every cluster has one label, and 0 where cluster means lose most of what is to be predicted.
 */
export function computeClusterRelevance(targets: Float64Array[], groups: RowGroups): number {
  let [within, total] = [0, 0];
  for (const target of targets) {
    const [centred, means] = [centreTarget(target, groups.rowWeights), averageClusters(target, groups)];
    for (const [k, { positions }] of groups.clusters.entries()) {
      for (const i of positions) {
        const weight = groups.rowWeights?.[i] ?? 1;
        within += weight * (target[i] - means[k]) ** 2;
        total += weight * centred[i] ** 2;
      }
    }
  }
  return total > 0 ? Math.max(0, 1 - (2 * within) / total) : 0;
}

export interface EvidenceFit {
  /** In units of the kernel's mean diagonal, for a fit to the weighted rows. */
  penalty: number;
  logEvidence: number;
  /** See `computeClusterRelevance`. Above 0, the other two fields come from the cluster means. */
  clusterRelevance: number;
}

/**
 * The marginal likelihood assumes independent rows, so it interprets a subject's repeated noise as signal. It is
 * therefore evaluated on cluster means, unless the target varies mostly within clusters.
 */
export function maximiseEvidence(view: View, targets: Float64Array[], groups?: RowGroups): EvidenceFit {
  const clusterRelevance = groups ? computeClusterRelevance(targets, groups) : 0;
  const averaged = clusterRelevance > 0 ? groups : undefined;
  const rows = averaged ? getClusterMeans(view, averaged) : view;
  const path = ridgePath(
    rows,
    targets.map((target) => centreTarget(averaged ? averageClusters(target, averaged) : target)),
  );
  const unit = view.meanSquare || 1;
  const penalty = penaltyByEvidence(path, rows.size - 1, unit, true);
  const weightPerRow = groups ? groups.totalWeight / rows.size : 1;
  return {
    penalty: (weightPerRow * penalty) / unit,
    logEvidence: computeLogEvidence(path, rows.size - 1, penalty),
    clusterRelevance,
  };
}

/** The penalty for dependent rows before inner folds refine it, as in tuning and feature ranking. */
export function estimatePenalty(view: View, targets: Float64Array[], groups: RowGroups): number {
  const { penalty, clusterRelevance } = maximiseEvidence(view, targets, groups);
  // Similar rows with different labels look like a lack of signal, so the prior's centre is an upper bound.
  return clusterRelevance > 0 ? penalty : Math.min(penalty, 1);
}
