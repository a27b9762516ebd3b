import { readSample, sampleVoxels, smoothness, standardise } from "../../image/smoothness.ts";
import type { Layout, Mask } from "../../image/types.ts";
import { type Features, featuresInMemory } from "../../numeric/features.ts";
import { indices } from "../../numeric/vector.ts";
import type { UnivariateSettings } from "../../results/univariate.ts";
import { tQuantile } from "../../stats/distributions.ts";
import { normalQuantile } from "../../stats/normal.ts";
import { findMissingPatterns, listCompleteCases, type MissingPattern } from "./complete-cases.ts";
import type { Contrast } from "./contrasts.ts";
import { buildModel, type Design, type NoiseModel } from "./design.ts";
import type { LinearModel } from "./linear-model.ts";
import { estimateNoiseModel } from "./noise-model.ts";
import type { Search } from "./permutations.ts";
import { screen } from "./screen.ts";
import { residuals, type TMap, tMap } from "./t-map.ts";
import { getNominalDf, weightObservedRegressor } from "./variance.ts";

const SMOOTHNESS_VOXELS = 2048;
/** A |t| below this fraction of the normal critical value at `alpha` is never a discovery in an image. */
const MIN_POOLED_T_FRACTION = 0.8;

interface RankedTMap extends TMap {
  /** The t of every column again, rounded as the permutations round it, so that what is a tie stays one. */
  ranked: Float64Array;
}

/** A contrast under the real labels. */
export interface Observed extends RankedTMap {
  contrast: Contrast;
  search: Search;
}

function measure(features: Features, model: LinearModel): RankedTMap {
  const map = tMap(features, model);
  const ranked = new Float64Array(features.columns);
  screen(features, {
    model,
    scales: map.scales,
    regressors: [weightObservedRegressor(model)],
    threshold: 0,
    onHit(_regressor, column, t) {
      ranked[column] = t;
    },
  });
  return { ...map, ranked };
}

function measureTable(features: Features, design: Design, noise: NoiseModel, patterns: MissingPattern[]): RankedTMap {
  const [t, scales, degreesOfFreedom] = [0, 0, 0].map(() => new Float32Array(features.columns));
  const table = { t, scales, degreesOfFreedom, ranked: new Float64Array(features.columns) };
  for (const { columns, features: subset, model } of listCompleteCases(features, design, noise, patterns)) {
    const map = measure(subset, model);
    for (const key of ["t", "scales", "degreesOfFreedom", "ranked"] as const)
      for (const [index, column] of columns.entries()) table[key][column] = map[key][index];
  }
  return table;
}

export function observe(
  features: Features,
  layout: Layout,
  contrast: Contrast,
  { cluster_forming_p, connectivity, alpha }: UnivariateSettings,
  seed: number,
): Observed {
  const { design } = contrast;
  const noise = estimateNoiseModel(features, design);
  // `contrastsOf` has checked that the effect is estimable, which whitening does not change.
  const model = buildModel(design, noise) as LinearModel;
  const common = { design, noise, model, connectivity, seed };
  if (layout.kind === "table") {
    const patterns = findMissingPatterns(features, design);
    const map = measureTable(features, design, noise, patterns);
    const table = { patterns, observed: map.ranked };
    const search = { ...common, scales: map.scales, table, threshold: Infinity, minPooledT: 0, parts: [] };
    return { ...map, contrast, search };
  }
  const map = measure(features, model);
  const threshold = tQuantile(1 - cluster_forming_p / 2, getNominalDf(model));
  const minPooledT = MIN_POOLED_T_FRACTION * normalQuantile(1 - alpha / 2);
  return { ...map, contrast, search: { ...common, scales: map.scales, threshold, minPooledT, parts: layout.parts } };
}

/** For each joined image, the FWHM of the model's residuals in mm along each axis. */
export function residualSmoothness(features: Features, parts: Mask[], model: LinearModel): number[][] {
  return sampleVoxels(parts, SMOOTHNESS_VOXELS).map((sample) => {
    const sampled = featuresInMemory(readSample(features, indices(features.rows), sample), sample.columns.length);
    return smoothness(standardise(residuals(sampled, model)), sample);
  });
}
