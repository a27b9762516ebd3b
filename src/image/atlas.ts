import { sameGrid } from "./grid.ts";
import { resample } from "./resample.ts";
import type { Atlas, Grid, Mask, Volume } from "./types.ts";

/** Every map of a study lies on one of a few grids, and resampling costs more than describing a map. */
const resampled = new WeakMap<Atlas, Volume[]>();

/** The region index at each voxel of any grid, by nearest neighbour. */
export function regionsOn(atlas: Atlas, grid: Grid): Float32Array {
  const known = resampled.getOrInsert(atlas, []);
  let volume = known.find((candidate) => sameGrid(candidate.grid, grid));
  if (!volume) {
    volume = resample(atlas.volume, grid, "nearest");
    known.push(volume);
  }
  return volume.data;
}

export function regionName({ names }: Atlas, region: number): string {
  return names.get(region) ?? `region ${region}`;
}

/** The share of a mask's voxels that lie in some region. */
export function atlasCoverage(atlas: Atlas, { grid, voxels }: Mask): number {
  const regions = regionsOn(atlas, grid);
  return voxels.reduce((count, voxel) => count + Number(regions[voxel] !== 0), 0) / voxels.length;
}
