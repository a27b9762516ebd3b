import { readSample, sampleVoxels, smoothness, standardise, type VoxelSample } from "../../image/smoothness.ts";
import type { Mask } from "../../image/types.ts";
import type { Features } from "../../numeric/features.ts";
import { normalQuantile } from "../../stats/normal.ts";

const ALPHA = 0.05;
const SMOOTHNESS_VOXELS = 512;
const GAMMA_FIVE_HALVES = 0.75 * Math.sqrt(Math.PI);

const samplesOf = new WeakMap<Mask[], VoxelSample[]>();

/** How many independent volumes, each one FWHM wide, some training rows have in each joined image. No label is read. */
export function reselCounts(features: Features, rows: Int32Array, parts: Mask[]): number[] {
  const samples = samplesOf.getOrInsertComputed(parts, () => sampleVoxels(parts, SMOOTHNESS_VOXELS));
  return samples.map((sample, part) =>
    smoothness(standardise(readSample(features, rows, sample)), sample).reduce(
      // Noise cannot be rougher than its voxels.
      (resels, fwhm, axis) => resels / Math.max(1, fwhm / sample.spacing[axis]),
      parts[part].voxels.length,
    ),
  );
}

/**
 * The cluster size that a Gaussian random field, cut at a two-sided p, exceeds with a family-wise chance of 5% shared
 * among `searches` images (Friston et al. 1994). A closed form, since every fold of every permutation needs one.
 */
export function correctedExtent(voxels: number, resels: number, p: number, searches: number): number {
  const u = normalQuantile(1 - p / 2);
  const density = ((4 * Math.LN2) ** 1.5 / (2 * Math.PI) ** 2) * Math.max(1, u * u - 1) * Math.exp((-u * u) / 2);
  const expectedClusters = 2 * resels * density;
  const beta = ((GAMMA_FIVE_HALVES * expectedClusters) / (voxels * p)) ** (2 / 3);
  return (Math.max(0, Math.log(expectedClusters / -Math.log1p(-ALPHA / searches))) / beta) ** 1.5;
}
