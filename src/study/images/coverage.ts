// Who lacks which voxels, noted by all threads at once. The outcome does not depend on their order.

/** For each voxel of a grid: 0 if everyone has it, a person's number if only they lack it, or `SEVERAL`. */
export type Coverage = Int32Array;

export const SEVERAL = -1;

export function createCoverage(voxels: number): Coverage {
  return new Int32Array(new SharedArrayBuffer(4 * voxels));
}

export function noteLack(coverage: Coverage, voxel: number, person: number): void {
  if (coverage[voxel] === SEVERAL) return;
  const before = Atomics.compareExchange(coverage, voxel, 0, person);
  if (before !== 0 && before !== person) Atomics.store(coverage, voxel, SEVERAL);
}

/** `missing` is the value that stands for no data, as NaN and the infinities always do: 0, or NaN for none. */
export const isUsable = (value: number, missing: number): boolean => value - value === 0 && value !== missing;

/** Calls `visit` with each of `voxels` that is not among `kept`. Both ascend. */
export function forEachLeftOut(voxels: Int32Array, kept: Int32Array, visit: (voxel: number) => void): void {
  for (let i = 0, k = 0; i < voxels.length; i++) {
    while (k < kept.length && kept[k] < voxels[i]) k++;
    if (kept[k] !== voxels[i]) visit(voxels[i]);
  }
}
