import { determinant, perAxis } from "../image/affine.ts";
import { regionName, regionsOn } from "../image/atlas.ts";
import { findClusters } from "../image/clusters.ts";
import { millimetresOf } from "../image/grid.ts";
import { indicesReaching, largestMagnitude } from "../image/magnitudes.ts";
import { applyMask } from "../image/mask.ts";
import type { Atlas, Grid, Mask, Volume } from "../image/types.ts";
import { argmax, mean } from "../numeric/vector.ts";
import type { BrainMap, ClusterRow } from "../results/types.ts";

/** As in Hahn et al. (2011). */
const SHARE_OF_MAXIMUM = 0.3;
const FEWEST_VOXELS = 5;
/** A noisy map has thousands of clusters, and nobody reads past the strongest. */
export const MOST_CLUSTERS = 50;

interface MapToDescribe extends Pick<BrainMap, "name" | "model" | "kind" | "volume"> {
  /** Default: 30% of the largest absolute value. */
  threshold?: number;
  /** The voxels that were analysed. Regions are averaged over these, or else over all their voxels. */
  mask?: Mask;
}

/** The maps of a source's joined images are numbered after the first. */
export const partName = (name: string, part: number): string => (part ? `${name}_image${part + 1}` : name);

/** A numeric column, or one level of a categorical one. */
export const featureName = ({ column, level }: { column: string; level?: string }): string =>
  level === undefined ? column : `${column} = ${level}`;

export function clusterRow(grid: Grid, voxels: number, peakVoxel: number, peak: number, atlas?: Atlas): ClusterRow {
  // Affines are stored in float32, whose rounding must not move a midline peak to one side. Adding 0 removes −0.
  const [x, y, z] = millimetresOf(grid, peakVoxel).map((value) => Math.round(100 * value) / 100 + 0);
  const region = atlas ? regionsOn(atlas, grid)[peakVoxel] : 0;
  return {
    voxels,
    volume_mm3: Number((voxels * Math.abs(determinant(grid.affine))).toPrecision(7)),
    peak,
    peak_mm: [x, y, z],
    hemisphere: x === 0 ? "midline" : x < 0 ? "left" : "right",
    ...(atlas && region !== 0 && { region: regionName(atlas, region) }),
  };
}

/** Of voxels that tie for a peak, as on the plateau of a selection map, the one nearest their centre. */
function mostCentral(grid: Grid, tied: number[]): number {
  const points = tied.map((voxel) => millimetresOf(grid, voxel));
  const [x, y, z] = perAxis((axis) => mean(points.map((point) => point[axis])));
  return tied[argmax(points.map((point) => -Math.hypot(point[0] - x, point[1] - y, point[2] - z)))];
}

function strongestClusters({ grid, data }: Volume, threshold: number, atlas?: Atlas): ClusterRow[] {
  const voxels = indicesReaching(data, threshold);
  const values = applyMask({ grid, voxels }, data);
  return findClusters(grid.shape, voxels, values, 6, FEWEST_VOXELS)
    .sort((a, b) => Math.abs(values[b.peak]) - Math.abs(values[a.peak]) || b.members.length - a.members.length)
    .slice(0, MOST_CLUSTERS)
    .map(({ members, peak }) => {
      const tied = members.filter((member) => values[member] === values[peak]).map((member) => voxels[member]);
      return clusterRow(grid, members.length, mostCentral(grid, tied), values[peak], atlas);
    });
}

/** Each region's mean absolute value as a share of the sum over regions, largest first. */
function regionShares({ grid, data }: Volume, atlas: Atlas, mask?: Mask): BrainMap["regions"] {
  const regions = regionsOn(atlas, grid);
  const sums = new Map<number, { voxels: number; total: number }>();
  let current = 0;
  let sum = { voxels: 0, total: 0 };
  const count = (mask?.voxels ?? data).length;
  for (let i = 0; i < count; i++) {
    const voxel = mask ? mask.voxels[i] : i;
    if (regions[voxel] === 0 || Number.isNaN(data[voxel])) continue;
    if (regions[voxel] !== current) {
      current = regions[voxel];
      sum = sums.getOrInsert(current, { voxels: 0, total: 0 });
    }
    sum.voxels++;
    sum.total += Math.abs(data[voxel]);
  }
  const whole = [...sums.values()].reduce((means, { voxels, total }) => means + total / voxels, 0);
  return [...sums]
    .map(([region, { voxels, total }]) => ({
      region: regionName(atlas, region),
      voxels,
      share: whole > 0 ? total / voxels / whole : 0,
    }))
    .sort((a, b) => b.share - a.share);
}

/** What is tabulated and coloured. A searchlight's negative R² is no finding, however large. */
export function shownVolume({ kind, volume }: Pick<BrainMap, "kind" | "volume">): Volume {
  return kind === "searchlight" ? { ...volume, data: volume.data.map((score) => Math.max(0, score)) } : volume;
}

/** Adds a map's cluster table, strongest peak first, and with an atlas the weight of each region. */
export function describeMap({ threshold: stated, mask, ...map }: MapToDescribe, atlas?: Atlas): BrainMap {
  const shown = shownVolume(map);
  const threshold = stated ?? SHARE_OF_MAXIMUM * largestMagnitude(shown.data);
  return {
    ...map,
    threshold,
    clusters: strongestClusters(shown, threshold, atlas),
    ...(atlas && { regions: regionShares(shown, atlas, mask) }),
  };
}
