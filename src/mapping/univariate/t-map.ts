import type { Features } from "../../numeric/features.ts";
import { float32sAt, withScratch } from "../../numeric/scratch.ts";
import type { LinearModel } from "./linear-model.ts";
import { PANEL_WIDTH, Panel } from "./panels.ts";
import { computeSatterthwaiteDf, getNominalDf, listVarianceComponents, weightObservedRegressor } from "./variance.ts";

export interface TMap {
  t: Float32Array;
  /** For each column, 1 / the length of what the covariates leave of it. 0 where there is nothing to test, as is t. */
  scales: Float32Array;
  degreesOfFreedom: Float32Array;
}

/** A share of a column's sum of squares that float32 rounding alone can leave behind. */
const ROUNDING = 1e-10;

/** The model's t statistic at every column. */
export function tMap(features: Features, model: LinearModel): TMap {
  const t = new Float32Array(features.columns);
  const scales = new Float32Array(new SharedArrayBuffer(4 * features.columns));
  const degreesOfFreedom = new Float32Array(features.columns).fill(getNominalDf(model));
  const { weights, pooledWeight } = weightObservedRegressor(model);
  const components = model.statistic === "welch" && !model.hasPooledBound ? listVarianceComponents(model, weights) : [];
  const componentDfs = components.map(({ df }) => df);
  const componentValues = new Float64Array(components.length);
  const minWeight = 1 / model.observations.length;
  withScratch(() => {
    const panel = new Panel(features, model);
    for (let first = 0; first < features.columns; first += PANEL_WIDTH) {
      panel.load(first);
      const totals = panel.squares().slice();
      for (const axis of model.nuisance) panel.remove(axis);
      const effects = panel.remove(model.regressor).slice();
      const componentSums = components.map((component) => panel.squares(component.weights).slice());
      const variances = panel.squares(weights).slice();
      const errors = panel.squares();
      for (let j = 0; j < panel.columns; j++) {
        const noise = ROUNDING * totals[j];
        const squares = errors[j] + effects[j] ** 2;
        // A one-sample test fits a constant column perfectly, which is no evidence.
        if (!((model.shiftInvariant ? squares : errors[j]) > noise)) continue;
        t[first + j] = effects[j] / Math.sqrt(Math.max(variances[j], pooledWeight * errors[j], minWeight * noise));
        scales[first + j] = 1 / Math.sqrt(squares);
        if (!components.length || !(variances[j] > minWeight * noise)) continue;
        for (let k = 0; k < components.length; k++) componentValues[k] = componentSums[k][j];
        degreesOfFreedom[first + j] = computeSatterthwaiteDf(componentValues, componentDfs);
      }
    }
  });
  return { t, scales, degreesOfFreedom };
}

/** What the whole model leaves of each observation. For a sample of the columns: the result is held in memory. */
export function residuals(features: Features, model: LinearModel): Float32Array[] {
  const rows = model.observations.map(() => new Float32Array(features.columns));
  withScratch(() => {
    const panel = new Panel(features, model);
    for (let first = 0; first < features.columns; first += PANEL_WIDTH) {
      panel.load(first);
      for (const axis of [...model.nuisance, model.regressor]) panel.remove(axis);
      for (const [i, row] of rows.entries()) row.set(float32sAt(panel.rowAddress(i), panel.columns), first);
    }
  });
  return rows;
}
