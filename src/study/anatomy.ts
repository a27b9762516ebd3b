import { atlasCoverage } from "../image/atlas.ts";
import { sameGrid } from "../image/grid.ts";
import type { Atlas, Volume } from "../image/types.ts";
import { readAtlas } from "../io/atlas.ts";
import { readVolume } from "../io/nifti/read.ts";
import type { Inputs } from "./inputs.ts";
import type { SourceData } from "./sources/types.ts";

/** Below this share of a mask inside its regions, an atlas is most likely in another space. */
const LEAST_COVERAGE = 0.01;

async function loadAtlas(inputs: Inputs, sources: readonly SourceData[]): Promise<Atlas | undefined> {
  const { atlas: keys } = inputs.study;
  if (keys === undefined) return;
  const paths = (typeof keys === "string" ? [keys] : [keys.image, keys.labels]).flatMap((path) =>
    path ? [inputs.path(path)] : [],
  );
  const checksums = {};
  const atlas = await readAtlas(paths[0], paths[1], checksums);
  inputs.recordFiles(checksums);
  const masks = sources.flatMap(({ layout }) => (layout.kind === "image" ? layout.parts : []));
  if (masks.length && masks.every((mask) => atlasCoverage(atlas, mask) < LEAST_COVERAGE)) {
    inputs.refuse(
      ["atlas"],
      "no-overlap",
      "The atlas's regions barely overlap the images.",
      "Use an atlas in the images' space.",
    );
  }
  if (masks.some((mask) => !sameGrid(mask.grid, atlas.volume.grid))) {
    inputs.notes.add(
      "The atlas is on another grid than the images, so each voxel takes the region of the nearest atlas voxel.",
    );
  }
  return atlas;
}

async function loadBackground(inputs: Inputs): Promise<Volume | undefined> {
  if (inputs.study.background === undefined) return;
  const path = inputs.path(inputs.study.background);
  const checksums = {};
  const volume = await readVolume(path, checksums);
  inputs.recordFiles(checksums);
  return volume;
}

/** The images that only serve to show and name results. Problems go to `inputs`. */
export async function loadAnatomy(
  inputs: Inputs,
  sources: readonly SourceData[],
): Promise<{ atlas?: Atlas; background?: Volume }> {
  return {
    atlas: await loadAtlas(inputs, sources).catch(inputs.problems.absorb),
    background: await loadBackground(inputs).catch(inputs.problems.absorb),
  };
}
