import { lazy } from "../numeric/lazy.ts";
import { zeros } from "../numeric/matrix.ts";
import { mean, sum, where } from "../numeric/vector.ts";
import { type ArpEstimation, createArpFitter } from "./arp/fit.ts";
import { type BlockMeans, blockMeanEstimator } from "./block-means.ts";
import { type Contrasts, contrastEstimator, type Estimator } from "./estimator.ts";
import { accumulateMoments, BATCH_SCANS, joinProbes, type Moments, someProbes } from "./moments.ts";
import { type SeparateTrials, separateTrialEstimator } from "./separate-trials.ts";

/** What to estimate from one run, as plain data. */
export type Estimation = Contrasts | SeparateTrials | BlockMeans;

/** Percent of the run's mean signal in the brain, or the image's own units. */
export type Units = "percent" | "raw";

/** One value for each voxel; NaN where the voxel is constant, or not finite in some scan. */
export interface Estimate {
  effect: Float32Array;
  variance?: Float32Array;
  /** Of `variance`, where they are fewer than the residual degrees of freedom because the noise model is estimated. */
  degreesOfFreedom?: { residual: number; effective: Float32Array };
}

export interface RunFit {
  /** For each estimation, its estimates in order. */
  estimates: Estimate[][];
  units: Units;
  /** How many voxels have estimates. */
  voxels: number;
}

/** Undefined for AR(p) noise, whose moments would take more memory than the series. */
function createMomentEstimator(estimation: Estimation): Estimator | undefined {
  if (estimation.kind === "block-means") return blockMeanEstimator(estimation);
  const { noise } = estimation;
  if (typeof noise !== "string") return undefined;
  return estimation.kind === "contrasts"
    ? contrastEstimator({ ...estimation, noise })
    : separateTrialEstimator({ ...estimation, noise });
}

export function isArpEstimation(estimation: Estimation): estimation is ArpEstimation {
  return estimation.kind !== "block-means" && typeof estimation.noise !== "string";
}

/** As in SPM, a voxel darker than this share of the overall mean is background. */
const BACKGROUND_SHARE = 1 / 8;

const isUsable = (squares: number): boolean => squares > 0 && squares < Infinity;

/**
 * One factor for the whole run removes the scanner's gain. Each voxel's own mean would not do: it magnifies the noise
 * of dark voxels until they swamp a classifier. A series whose mean has been removed has no percentages.
 */
function scaling(tiles: Moments[], scans: number, wanted: Units): { units: Units; factor: number; voxels: number } {
  const [levels, spreads]: number[][] = [[], []];
  for (const { baseline, sum, squares } of tiles) {
    for (let v = 0; v < sum.length; v++) {
      if (!isUsable(squares[v])) continue;
      levels.push(baseline[v] + sum[v] / scans);
      spreads.push(Math.sqrt(squares[v] / scans - (sum[v] / scans) ** 2));
    }
  }
  const [overall, voxels] = [mean(levels), levels.length];
  if (wanted === "raw" || !(overall > mean(spreads))) return { units: "raw", factor: 1, voxels };
  return { units: "percent", factor: 100 / mean(levels.filter((level) => level > BACKGROUND_SHARE * overall)), voxels };
}

/** Roughly the memory that a fit takes: its moments or series, and its estimates both as numbers and as files. */
export function workingBytes(estimations: readonly Estimation[], voxels: number): number {
  const perVoxel = estimations.map((estimation) => {
    if (estimation.kind === "block-means") return 16 * estimation.blocks.length;
    if (isArpEstimation(estimation)) {
      const estimateBytes =
        estimation.kind === "contrasts" ? 12 * estimation.weights.rows : 8 * estimation.trials.columns;
      return 64 * estimation.noise.order + estimateBytes;
    }
    const own = estimation.kind === "contrasts" ? 8 * estimation.weights.rows : 24 * estimation.trials.columns;
    return 16 * estimation.basis.design.columns + own;
  });
  const seriesBytes = 4 * (estimations.find(isArpEstimation)?.basis.design.rows ?? 0);
  return voxels * (8 * BATCH_SCANS + seriesBytes + sum(perVoxel));
}

export interface RunFitter {
  add(volume: Float32Array): void;
  /** May be called once. */
  finish(units: Units): RunFit;
}

/** Takes a run's masked volumes one at a time, and then makes every estimate from that one pass. */
export function runFitter(estimations: readonly Estimation[], voxels: number): RunFitter {
  const estimators = estimations.map(createMomentEstimator);
  const noProbes = zeros(estimations[0].basis.design.rows, 0);
  const probes = joinProbes(estimators.map((estimator) => estimator?.probes ?? noProbes));
  const { add: addToMoments, tiles } = accumulateMoments(probes, voxels);
  const series: Float32Array[] = [];
  // One allocation: a buffer for each volume would trigger many full garbage collections.
  const storage = new Float32Array(estimations.some(isArpEstimation) ? probes.rows * voxels : 0);

  function add(volume: Float32Array): void {
    addToMoments(volume);
    if (storage.length === 0) return;
    const copy = storage.subarray(series.length * voxels, (series.length + 1) * voxels);
    copy.set(volume);
    series.push(copy);
  }

  function estimateAll({ probes, estimate }: Estimator, firstProbe: number, factor: number): Estimate[] {
    const estimates: Estimate[] = [];
    let start = 0;
    for (const moments of tiles) {
      const { effects, variances } = estimate(someProbes(moments, firstProbe, probes.columns));
      const width = effects.columns;
      for (let k = 0; k < effects.rows; k++) {
        estimates[k] ??= { effect: new Float32Array(voxels), variance: variances && new Float32Array(voxels) };
        const { effect, variance } = estimates[k];
        for (let v = 0; v < width; v++) {
          effect[start + v] = isUsable(moments.squares[v]) ? factor * effects.data[k * width + v] : Number.NaN;
          if (variance && variances) variance[start + v] = factor * factor * variances.data[k * width + v];
        }
      }
      start += width;
    }
    return estimates;
  }

  function finish(wanted: Units): RunFit {
    const { units, factor, voxels: usable } = scaling(tiles, probes.rows, wanted);
    const widths = estimators.map((estimator) => estimator?.probes.columns ?? 0);
    const fitArp = lazy(() => {
      const squares = tiles.flatMap((moments) => [...moments.squares]);
      return createArpFitter(
        series,
        where(voxels, (voxel) => isUsable(squares[voxel])),
        factor,
      );
    });
    const estimates = estimations.map((estimation, index) =>
      isArpEstimation(estimation)
        ? fitArp()(estimation)
        : estimateAll(estimators[index] as Estimator, sum(widths.slice(0, index)), factor),
    );
    // Detaching frees the series at once. An idle thread would hold it until its next garbage collection.
    storage.buffer.transfer(0);
    return { estimates, units, voxels: usable };
  }

  return { add, finish };
}
