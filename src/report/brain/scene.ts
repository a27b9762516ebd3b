import type { Volume } from "../../image/types.ts";
import type { BrainMap } from "../../results/types.ts";
import { brainSlices } from "../figures/slices.ts";
import { significant } from "../format.ts";
import type { Gallery } from "../gallery.ts";
import { mapFileNames } from "../map-files.ts";
import { MAP_KINDS, mapTitle } from "../map-kinds.ts";
import { type Content, html, type Markup } from "../markup.ts";
import { backgroundOf, type Overlay, overlayOf } from "./layers.ts";
import type { Layer } from "./sparse.ts";

export interface ShownMap {
  map: BrainMap;
  /** Under `maps/`, without `.nii.gz`. */
  file: string;
  overlay?: Overlay;
  /** Its static slices, or why there are none. */
  figure: Markup;
}

/** A report's maps, ready to show. */
export interface Scene {
  background?: Layer;
  maps: ShownMap[];
}

/** A map's own extent, for want of an anatomical image. */
function silhouette({ grid, data }: Volume): Volume {
  return { grid, data: data.map((value) => (Math.abs(value) > 0 ? -1 : 0)) };
}

export function sceneOf(
  maps: BrainMap[],
  anatomy: Volume | undefined,
  gallery: Gallery,
  isOptimistic?: (model: string) => boolean | undefined,
): Scene {
  const overlays = maps.map(overlayOf);
  const present = overlays.filter((overlay) => overlay !== undefined);
  const background = present.length > 0 ? backgroundOf(anatomy ?? silhouette(maps[0].volume), present) : undefined;
  const drawn = new Map<string, Content>();
  const files = mapFileNames(maps);
  const shown = maps.map((map, i) => {
    const [file, overlay] = [files[i], overlays[i]];
    if (!overlay || !background)
      return { map, file, figure: html`<p>No voxel of ${map.name} reaches its threshold.</p>` };
    const { quantity, meaning } = MAP_KINDS[map.kind];
    const figure = gallery.show({
      name: `slices_${map.name}`,
      title: mapTitle(map),
      caption: `${meaning} Absolute values from ${significant(map.threshold)} are coloured. The top row passes through the strongest peak. L and R are the person's left and right; P is posterior and A anterior.`,
      drawing: brainSlices({ background, drawn }, overlay, quantity),
      optimistic: isOptimistic?.(map.model),
    });
    return { map, file, overlay, figure };
  });
  return { background, maps: shown };
}
