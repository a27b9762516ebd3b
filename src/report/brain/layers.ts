/** Volumes as the report holds them: cropped, at a byte a voxel, in their own axis order. */

import { compose, invert, type Point } from "../../image/affine.ts";
import { millimetresOf, voxelSizes, withVoxelSize } from "../../image/grid.ts";
import { indicesReaching, largestMagnitude } from "../../image/magnitudes.ts";
import { resample } from "../../image/resample.ts";
import type { Volume } from "../../image/types.ts";
import { shownVolume } from "../../mapping/describe-map.ts";
import type { BrainMap } from "../../results/types.ts";
import { boundsOf, union } from "./bounds.ts";
import { GREYS, STRONGEST } from "./colours.ts";
import { boxAround, cropped, type Layer } from "./sparse.ts";

/** Its codes are signed bytes: ±1 is the threshold, and ±STRONGEST the largest absolute value. */
export interface Overlay extends Layer {
  threshold: number;
  largest: number;
  hasNegative: boolean;
  hasPositive: boolean;
  /** Where to look first, in mm. */
  focus: Point;
}

/** A finer template is shown at 1 mm. */
const MOST_BACKGROUND_VOXELS = 2 ** 24;

/** The finite, non-zero voxels whose absolute value reaches `least`. */
function finiteVoxels(data: Float32Array, least: number): Int32Array {
  const voxels = indicesReaching(data, least);
  return largestMagnitude(data) < Infinity ? voxels : voxels.filter((voxel) => Number.isFinite(data[voxel]));
}

/** Where the lowest and the highest value lie. */
function extremes(data: Float32Array, voxels: Int32Array): number[] {
  const found = [voxels[0], voxels[0]];
  for (let i = 1; i < voxels.length; i++) {
    if (data[voxels[i]] < data[found[0]]) found[0] = voxels[i];
    if (data[voxels[i]] > data[found[1]]) found[1] = voxels[i];
  }
  return found;
}

function signedCodes(data: Float32Array, voxels: Int32Array, least: number, largest: number): Uint8Array {
  const gain = largest > least ? (STRONGEST - 1) / (largest - least) : 0;
  const codes = new Uint8Array(voxels.length);
  for (let i = 0; i < voxels.length; i++) {
    const value = data[voxels[i]];
    codes[i] = Math.sign(value) * ((1.5 + gain * (Math.abs(value) - least)) | 0);
  }
  return codes;
}

/** Undefined where no voxel reaches the map's threshold. */
export function overlayOf(map: BrainMap): Overlay | undefined {
  const [{ threshold, clusters }, { grid, data }] = [map, shownVolume(map)];
  const voxels = finiteVoxels(data, threshold);
  if (voxels.length === 0) return undefined;
  const [lowest, highest] = extremes(data, voxels);
  const peak = -data[lowest] > data[highest] ? lowest : highest;
  const largest = Math.abs(data[peak]);
  return {
    ...cropped(grid, boxAround(grid, voxels), voxels, signedCodes(data, voxels, Math.fround(threshold), largest)),
    threshold,
    largest,
    hasNegative: data[lowest] < 0,
    hasPositive: data[highest] > 0,
    focus: clusters[0]?.peak_mm ?? millimetresOf(grid, peak),
  };
}

/** The values shown as black and as white, from a sample of the voxels. */
function greyWindow(data: Float32Array, voxels: Int32Array): [number, number] {
  const size = Math.min(voxels.length, 2000);
  const sorted = new Float32Array(size).map((_, i) => data[voxels[Math.floor((i * voxels.length) / size)]]).sort();
  const [low = 0, high = 1] = [0.02, 0.99].map((share) => sorted.at(share * sorted.length));
  const range = high - low || Math.abs(high);
  // A signed image, such as a mean contrast, holds no anatomy: it is shown faintly, for its outline.
  return low < 0 ? [low - 2 * range, high + 2 * range] : [Math.max(0, low - range), high];
}

function greyCodes(data: Float32Array, voxels: Int32Array): Uint8Array {
  const [black, white] = greyWindow(data, voxels);
  const gain = (GREYS - 1) / (white - black);
  const codes = new Uint8Array(voxels.length);
  for (let i = 0; i < voxels.length; i++) {
    const grey = gain * (data[voxels[i]] - black);
    codes[i] = grey < 1 ? 1 : grey < GREYS ? grey : GREYS - 1;
  }
  return codes;
}

/** Grey levels, cropped no closer than the overlays, since the viewer draws nothing beyond its background. */
export function backgroundOf(anatomy: Volume, overlays: Overlay[]): Layer {
  const isTooFine = anatomy.data.length > MOST_BACKGROUND_VOXELS && Math.max(...voxelSizes(anatomy.grid)) < 1;
  const { grid, data } = isTooFine ? resample(anatomy, withVoxelSize(anatomy.grid, 1), "nearest") : anatomy;
  const voxels = finiteVoxels(data, 0);
  const toVoxels = invert(grid.affine);
  const covered = overlays.map((overlay) => boundsOf(overlay.grid, compose(toVoxels, overlay.grid.affine)));
  return cropped(grid, union([boxAround(grid, voxels), ...covered]), voxels, greyCodes(data, voxels));
}
