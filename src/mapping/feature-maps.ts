import { contrastOfRows, forEachSumPanel } from "../numeric/row-sums.ts";
import { float32sAt } from "../numeric/scratch.ts";
import { dot, mean } from "../numeric/vector.ts";
import { projectionsOf, weightsOf } from "../pipeline/importance.ts";
import { decisionsOf, type Learnt, scoresOf } from "../pipeline/learn.ts";
import type { ModelFit } from "../pipeline/model-estimator.ts";
import type { Space } from "../pipeline/space.ts";
import type { MapKind } from "../results/types.ts";

/** One value for each column of a source. */
export interface FeatureMap {
  source: string;
  kind: MapKind;
  /** What tells it from the model's other maps of this kind: a class, or a node's number. */
  label?: string;
  values: Float32Array;
}

/** There is a slope for each training row, and a pass over the features may recompute them or read them from disk. */
const SLOPES_A_PASS = 32;

const mapsIn = (space: Space, values: Float32Array, kind: MapKind, label?: string): FeatureMap[] =>
  Array.from(space.toSources(values), ([source, own]) => ({ source, kind, label, values: own }));

function sensitivityOf(learnt: Learnt): Float32Array {
  const { space, rows } = learnt.linear;
  const total = new Float32Array(space.width);
  // Each of these sums to zero, so the features need no centring.
  const slopes = projectionsOf(learnt).map((weights) => ({ weights }));
  for (let at = 0; at < slopes.length; at += SLOPES_A_PASS) {
    const some = slopes.slice(at, at + SLOPES_A_PASS);
    forEachSumPanel(space.features(), rows, some, {}, ({ address, stride, first, width }) => {
      for (let k = 0; k < some.length; k++) {
        const values = float32sAt(address + k * stride, width);
        for (let j = 0; j < width; j++) total[first + j] += values[j] * values[j];
      }
    });
  }
  return total;
}

/** The weights of a linear model, or else the mean squared slope of its score. `classes` names several outputs. */
export function boundaryMaps(learnt: Learnt, classes: string[] = []): FeatureMap[] {
  const { space } = learnt.linear;
  if (learnt.view !== learnt.linear) return mapsIn(space, sensitivityOf(learnt), "sensitivity");
  return decisionsOf(learnt).flatMap((decision, k, all) =>
    mapsIn(space, weightsOf(learnt, decision), "weight", all.length > 1 ? classes[k] : undefined),
  );
}

/**
 * The pattern is the regression of every feature on the score (Haufe et al. 2014, NeuroImage 87:96), unselected ones
 * too. A Gaussian process classifier also has g = Xᵀμ, with μ its latent means (Marquand et al. 2010, NeuroImage 49:2178).
 */
export function patternMaps(fit: ModelFit, classes: string[] = []): FeatureMap[] {
  const learnt = fit.learnt();
  const { space, rows } = learnt.linear;
  const { values } = scoresOf(learnt, rows);
  const outputs = values.length / rows.length;
  return Array.from({ length: outputs }, (_, k) => {
    const scores = Float64Array.from(rows, (_, i) => values[i * outputs + k]);
    const squares = dot(scores, scores) - rows.length * mean(scores) ** 2;
    const label = outputs > 1 ? classes[k] : undefined;
    const pattern = contrastOfRows(
      fit.prepared().features(),
      rows,
      scores.map((score) => (squares > 0 ? score / squares : 0)),
    );
    const g = learnt.learner.spread ? mapsIn(space, contrastOfRows(space.features(), rows, scores), "gmap", label) : [];
    return [...mapsIn(fit.prepared(), pattern, "pattern", label), ...g];
  }).flat();
}

/** A column counts as selected where at least this share of the folds kept it. */
export const SHARE_OF_FOLDS = 0.5;

/** The share of folds that kept each column. */
export function selectionShares(selected: Int32Array[], width: number): Float32Array {
  const counts = new Float32Array(width);
  for (const columns of selected) for (let j = 0; j < columns.length; j++) counts[columns[j]]++;
  return counts.map((count) => count / selected.length);
}
