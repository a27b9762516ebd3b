import type { Volume } from "../../image/types.ts";
import { DEFAULT_PERMUTATIONS } from "../../inference/describe-design.ts";
import { checksumOf } from "../../io/checksum.ts";
import { type FeatureStore, openFeatures, storeOf } from "../../io/feature-store.ts";
import { absoluteRows } from "../../mapping/univariate/complete-cases.ts";
import type { Contrast } from "../../mapping/univariate/contrasts.ts";
import {
  clustersOf,
  featureTests,
  type NamedVolume,
  significantVolumes,
  summariseContrast,
  tMaps,
} from "../../mapping/univariate/findings.ts";
import { type Observed, observe, residualSmoothness } from "../../mapping/univariate/observe.ts";
import {
  appendBatch,
  createNullDistribution,
  listBatches,
  type NullDistribution,
} from "../../mapping/univariate/permutations.ts";
import { selectionOverlap } from "../../mapping/univariate/selection-overlap.ts";
import { indices, mean } from "../../numeric/vector.ts";
import type { Source } from "../../pipeline/source.ts";
import type { BrainMap } from "../../results/types.ts";
import type { ContrastResult, FeatureTest } from "../../results/univariate.ts";
import { computeCriticalValue } from "../../stats/permutation.ts";
import type { LoadedStudy } from "../../study/types.ts";
import type { Environment } from "../environment.ts";
import { permuteMapsJob, simulateNoiseJob } from "./jobs.ts";

export interface ContrastTask {
  source: Source<FeatureStore>;
  contrast: Contrast;
  /** The selection maps of `compare_with`, one for each joined image. */
  selections?: Volume[];
}

export interface ContrastFindings {
  name: string;
  result: ContrastResult;
  maps: BrainMap[];
  /** For each of `maps`, its values inside clusters of significant size. None without permutations. */
  significant: NamedVolume[];
  features: FeatureTest[];
}

/** The t map stands for the data, however they were read. The number of permutations is left out, so that it can grow. */
function fingerprint({ t, search: { scales, parts, ...settings } }: Observed): string {
  const shapes = parts.map(({ grid }) => grid.shape);
  return [t, scales, ...parts.map(({ voxels }) => voxels), JSON.stringify([settings, shapes])].map(checksumOf).join();
}

/** Passes each result to `collect`, which returns how many of `total` are done. */
async function gather<Result>(
  results: AsyncIterable<Result>,
  collect: (result: Result) => number,
  { stage, total }: { stage: string; total: number },
  { progress }: Environment,
): Promise<void> {
  if (total > 0) progress({ stage, done: 0, total });
  for await (const result of results) progress({ stage, done: collect(result), total });
}

export async function testContrast(
  { source, contrast, selections }: ContrastTask,
  { plan, atlas, univariate: settings }: LoadedStudy,
  environment: Environment,
): Promise<ContrastFindings> {
  const { name } = contrast;
  const { layout } = source;
  const { seed, permutations = DEFAULT_PERMUTATIONS } = plan;
  const { alpha, connectivity, monte_carlo: simulations } = settings;
  const store =
    layout.kind === "table" && contrast.test === "one-sample"
      ? storeOf(absoluteRows(openFeatures(source.features), layout))
      : source.features;
  const features = openFeatures(store);
  const observed = observe(features, layout, contrast, settings, seed);
  const { search } = observed;
  const { parts, model } = search;
  const key = fingerprint(observed);

  const batches = environment.durable(key).map(permuteMapsJob, { store, search }, listBatches(permutations));
  const nulls = createNullDistribution(search);
  const collectBatch = (batch: NullDistribution): number => {
    appendBatch(nulls, batch);
    return nulls.maxima.length;
  };
  await gather(batches, collectBatch, { stage: `Permuting ${name}`, total: permutations }, environment);
  const clusters = clustersOf(observed);
  const result: ContrastResult = { source: source.name, ...summariseContrast(observed, clusters, nulls, alpha) };
  if (layout.kind === "table")
    return { name, result, maps: [], significant: [], features: featureTests(observed, layout, nulls, alpha) };

  const fwhm = residualSmoothness(features, parts, model);
  result.smoothness_mm = fwhm[0].map((_, axis) => mean(fwhm.map((widths) => widths[axis])));
  if (simulations) {
    const simulation = { parts, fwhm, p: settings.cluster_forming_p, connectivity, seed };
    const simulated = environment.durable(key).map(simulateNoiseJob, simulation, [...indices(simulations)]);
    const sizes: number[] = [];
    const stage = { stage: `Simulating noise for ${name}`, total: simulations };
    await gather(simulated, (size) => sizes.push(size), stage, environment);
    const largest = computeCriticalValue(sizes, alpha);
    if (largest === null)
      environment.note(`${simulations} simulations are too few for an extent threshold at ${alpha}.`);
    else
      result.monte_carlo = {
        simulations,
        extent: largest + 1,
        significant: clusters.filter(({ members }) => members.length > largest).length,
      };
  }
  const { size } = result.familywise;
  const significant = size ? significantVolumes(observed, clusters, size.threshold ?? Infinity) : [];
  if (size && selections)
    result.overlap = selectionOverlap(
      parts,
      significant.map(({ volume }) => volume),
      selections,
    );
  return { name, result, maps: tMaps(observed, clusters, nulls.maxima, alpha, atlas), significant, features: [] };
}
