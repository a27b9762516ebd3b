import { firstColumns, unmask } from "../image/mask.ts";
import type { Atlas, Layout, Volume } from "../image/types.ts";
import { originOf } from "../numeric/row-panels.ts";
import { rowSums } from "../numeric/row-sums.ts";
import { indices } from "../numeric/vector.ts";
import type { Source } from "../pipeline/source.ts";
import type { BrainMap, FeatureRow } from "../results/types.ts";
import { describeMap, featureName, partName } from "./describe-map.ts";
import { type FeatureMap, SHARE_OF_FOLDS } from "./feature-maps.ts";

/** A background needs no more images than this. */
const BACKGROUND_ROWS = 32;

interface ModelMaps {
  model: string;
  /** Whether the maps lie in different sources, whose names then have to tell them apart. */
  isCombined: boolean;
  /** The searchlight's score by chance. */
  chance: number;
  maps: FeatureMap[];
}

export const nodeMapName = (model: string, node: string): string => `${model}_node${node}`;

function nameOf({ model, isCombined }: ModelMaps, { source, kind, label }: FeatureMap): string {
  if (kind === "node") return nodeMapName(model, label as string);
  return [model, kind, isCombined ? source : undefined, label].filter((part) => part !== undefined).join("_");
}

/** A searchlight is shown from half-way between chance and its best score. */
function thresholdFor({ kind, values }: FeatureMap, chance: number): number | undefined {
  if (kind === "searchlight") return (chance + values.reduce((most, value) => Math.max(most, value), chance)) / 2;
  return kind === "selection" ? SHARE_OF_FOLDS : undefined;
}

/** A volume for each map of an image source, and for each of its joined images. Those after the first are numbered. */
export function brainMapsOf(own: ModelMaps, layouts: Map<string, Layout>, atlas?: Atlas): BrainMap[] {
  return own.maps.flatMap((map) => {
    const layout = layouts.get(map.source) as Layout;
    if (layout.kind !== "image") return [];
    const firsts = firstColumns(layout.parts);
    const threshold = thresholdFor(map, own.chance);
    return layout.parts.slice(0, map.kind === "searchlight" ? 1 : undefined).map((mask, part) => {
      const name = partName(nameOf(own, map), part);
      const volume = unmask(mask, map.values.subarray(firsts[part]));
      return describeMap({ name, model: own.model, kind: map.kind, volume, mask, threshold }, atlas);
    });
  });
}

/** A row for each feature of a table source, with all of its maps side by side. */
export function featureRowsOf({ model, isCombined, maps }: ModelMaps, layouts: Map<string, Layout>): FeatureRow[] {
  const rows = new Map<string, FeatureRow>();
  for (const { source, kind, label, values } of maps) {
    const layout = layouts.get(source) as Layout;
    if (layout.kind !== "table") continue;
    const detail = label === undefined ? "" : ` (${kind === "node" ? "node " : ""}${label})`;
    for (const [j, own] of layout.features.entries()) {
      const feature = `${isCombined ? `${source}: ` : ""}${featureName(own)}${detail}`;
      const row = rows.getOrInsert(feature, { model, feature, values: {} });
      row.values[kind] = Number(values[j].toPrecision(7));
    }
  }
  return [...rows.values()];
}

/** The mean of evenly spaced images of the first source that has any. */
export function meanImage(sources: Source[]): Volume | undefined {
  const { features, layout } = sources.find(({ layout }) => layout.kind === "image") ?? {};
  if (!features || layout?.kind !== "image") return undefined;
  const count = Math.min(BACKGROUND_ROWS, features.rows);
  const rows = indices(count).map((i) => Math.floor((i * features.rows) / count));
  const [sums] = rowSums(features, rows, [{ weights: new Float64Array(count).fill(1 / count) }]);
  const origin = originOf(features);
  for (let j = 0; j < sums.length; j++) sums[j] += origin[j];
  return unmask(layout.parts[0], sums);
}
