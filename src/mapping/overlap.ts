import { voxelCount } from "../image/grid.ts";
import { resample } from "../image/resample.ts";
import { smooth } from "../image/smooth.ts";
import type { Atlas, Volume } from "../image/types.ts";
import type { BrainMap } from "../results/types.ts";
import { describeMap } from "./describe-map.ts";
import { SHARE_OF_FOLDS } from "./feature-maps.ts";

/** As in Habes et al. (2013). */
const FWHM_MM = 4;
const SHARE_OF_PEOPLE = 0.6;

/** A selection map holds the share of folds that chose each voxel. */
export const isSelected = (shareOfFolds: number): boolean => shareOfFolds >= SHARE_OF_FOLDS;

/** The smoothed share of people in whom each voxel was selected, on the first person's grid. */
export function overlapMap(selected: Volume[], names: Pick<BrainMap, "name" | "model">, atlas?: Atlas): BrainMap {
  const { grid } = selected[0];
  const counts = new Float32Array(voxelCount(grid));
  for (const person of selected) {
    const { data } = resample(person, grid, "nearest");
    for (let voxel = 0; voxel < counts.length; voxel++) if (isSelected(data[voxel])) counts[voxel]++;
  }
  const volume = smooth({ grid, data: counts.map((count) => count / selected.length) }, FWHM_MM);
  return describeMap({ ...names, kind: "overlap", volume, threshold: SHARE_OF_PEOPLE }, atlas);
}
