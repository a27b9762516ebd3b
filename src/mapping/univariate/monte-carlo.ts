import { type Point, perAxis } from "../../image/affine.ts";
import { type Connectivity, findClusters } from "../../image/clusters.ts";
import { voxelCount, voxelPosition, voxelSizes } from "../../image/grid.ts";
import { indicesReaching } from "../../image/magnitudes.ts";
import { applyMask } from "../../image/mask.ts";
import { createSmoother } from "../../image/smooth.ts";
import type { Mask } from "../../image/types.ts";
import { type Stream, stream } from "../../numeric/random.ts";
import { dot, pick, pickIndices } from "../../numeric/vector.ts";
import { normalQuantile } from "../../stats/normal.ts";

/** Smooth Gaussian noise inside the masks of a source, as plain data. */
export interface Simulation {
  parts: Mask[];
  /** For each part, in mm along each axis. */
  fwhm: number[][];
  /** Two-sided. */
  p: number;
  connectivity: Connectivity;
  seed: number;
}

/** The mask inside its bounding box, with a margin of one FWHM so that mirrored edges add no variance to it. */
function inPaddedBox({ grid, voxels }: Mask, fwhm: Point): Mask {
  const low = perAxis(() => Infinity);
  const high = perAxis(() => 0);
  for (const voxel of voxels) {
    for (const [axis, at] of voxelPosition(grid, voxel).entries()) {
      low[axis] = Math.min(low[axis], at);
      high[axis] = Math.max(high[axis], at);
    }
  }
  const margins = voxelSizes(grid).map((size, axis) => Math.ceil(fwhm[axis] / size));
  const shape = perAxis((axis) => high[axis] - low[axis] + 1 + 2 * margins[axis]);
  const moved = voxels.map((voxel) => {
    const [x, y, z] = voxelPosition(grid, voxel).map((at, axis) => at - low[axis] + margins[axis]);
    return x + shape[0] * (y + shape[1] * z);
  });
  return { grid: { ...grid, shape }, voxels: moved };
}

function largestClusterIn(mask: Mask, widths: number[], { p, connectivity }: Simulation): (random: Stream) => number {
  // Noise that is smoother than its grid is long is as good as constant, and would only need a larger box.
  const fwhm = perAxis((axis) => Math.min(widths[axis], mask.grid.shape[axis] * voxelSizes(mask.grid)[axis]));
  const box = inPaddedBox(mask, fwhm);
  const { grid, voxels } = box;
  const inside = new Float32Array(voxels.length);
  const smooth = createSmoother(grid, fwhm);
  const field = new Float32Array(voxelCount(grid));
  // Smoothed unit noise has the kernel's sum of squares as its variance.
  field[voxels[0]] = 1;
  smooth(field);
  const threshold = normalQuantile(1 - p / 2) * Math.sqrt(dot(field, field));
  return (random) => {
    for (let voxel = 0; voxel < field.length; voxel++) field[voxel] = random.normal();
    smooth(field);
    const above = pickIndices(voxels, indicesReaching(applyMask(box, field, inside), threshold));
    const clusters = findClusters(grid.shape, above, pick(field, above), connectivity);
    return clusters.reduce((most, { members }) => Math.max(most, members.length), 0);
  };
}

/**
 * The size of the largest cluster in each numbered simulation (Forman et al. 1995). Only the largest counts: the
 * distribution of all clusters would not control the family-wise error.
 */
export function createSimulator(simulation: Simulation): (index: number) => number {
  const parts = simulation.parts.map((mask, part) => largestClusterIn(mask, simulation.fwhm[part], simulation));
  return (index) => {
    const random = stream(simulation.seed, "smooth noise", index);
    return Math.max(...parts.map((largest) => largest(random)));
  };
}
