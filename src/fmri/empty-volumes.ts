/** Volumes that hold no signal, as a failed reconstruction, an interrupted write or scrubbing leaves them. */
import { where } from "../numeric/vector.ts";
import type { Regressor } from "./design.ts";

/** Only about this many voxels of a volume are counted, so that the check costs nothing beside the fit. */
const SAMPLE_SIZE = 2048;
/** Below this typical count, half of it could be missing by chance. */
const MIN_TYPICAL_COUNT = 32;

export const hasSignal = (value: number): boolean => value !== 0 && Number.isFinite(value);

/** The number of sampled voxels that are finite and non-zero. It is 0 only if no voxel at all is. */
export function countSignalVoxels(volume: Float32Array): number {
  // An odd stride does not stay in one column of a grid whose side is even.
  const stride = Math.floor(volume.length / SAMPLE_SIZE) | 1;
  let count = 0;
  for (let voxel = 0; voxel < volume.length; voxel += stride) if (hasSignal(volume[voxel])) count++;
  return count || Number(volume.some(hasSignal));
}

/** The volumes with no signal, or under half of the run's median. `counts` are from `countSignalVoxels`. */
export function findEmptyVolumes(counts: readonly number[]): Int32Array {
  const nonZero = Int32Array.from(counts.filter(Boolean)).sort();
  const median = nonZero[nonZero.length >> 1];
  const minCount = median >= MIN_TYPICAL_COUNT ? median / 2 : 1;
  return where(counts.length, (scan) => counts[scan] < minCount);
}

/** One regressor for each censored scan, which removes that scan from the fit. */
export function createSpikeRegressors(censored: Int32Array, scanCount: number): Regressor[] {
  return Array.from(censored, (scan) => ({
    name: `empty_volume_${scan + 1}`,
    values: new Float64Array(scanCount).fill(1, scan, scan + 1),
  }));
}

/**
 * Replaces each censored volume by the next valid one, or at the end of the run by the last. Its spike regressor
 * absorbs any finite value, but zeros would bias the run's mean, and NaN would spread.
 */
export async function* fillCensoredVolumes(
  volumes: AsyncIterable<Float32Array>,
  censored: Int32Array,
  scanCount: number,
): AsyncGenerator<Float32Array> {
  const valid = where(scanCount, (scan) => !censored.includes(scan));
  let [scan, yieldedCount] = [0, 0];
  for await (const volume of volumes) {
    if (censored.includes(scan++)) continue;
    const endIndex = scan - 1 === valid.at(-1) ? scanCount : scan;
    // The consumer may overwrite a volume, so only its last use gets the original.
    while (yieldedCount < endIndex) yield ++yieldedCount < endIndex ? volume.slice() : volume;
  }
}
