import { invert } from "../image/affine.ts";
import { voxelCount } from "../image/grid.ts";
import { firstColumns } from "../image/mask.ts";
import type { Grid, ImageLayout, Mask } from "../image/types.ts";
import { createAnalysis } from "../inference/analysis.ts";
import { crossValidate, leadingScore } from "../inference/cross-validate.ts";
import { createDesign } from "../inference/design.ts";
import type { Plan } from "../inference/plan.ts";
import { copyFeatures, selectColumns } from "../numeric/features.ts";
import { metric } from "../stats/metrics.ts";

/** The steps in voxels that stay within `radius` mm, in the order of their flat indices. */
function sphereSteps({ affine }: Grid, radius: number): number[][] {
  const reach = invert(affine)
    .slice(0, 3)
    .map((row) => Math.floor(radius * Math.hypot(...row.slice(0, 3)) + 1e-4));
  const steps: number[][] = [];
  for (let z = -reach[2]; z <= reach[2]; z++) {
    for (let y = -reach[1]; y <= reach[1]; y++) {
      for (let x = -reach[0]; x <= reach[0]; x++) {
        const distance = Math.hypot(...affine.slice(0, 3).map((row) => row[0] * x + row[1] * y + row[2] * z));
        if (distance <= radius * (1 + 1e-6)) steps.push([x, y, z]);
      }
    }
  }
  return steps;
}

/** The columns around each voxel of the first mask, in every joined image that shares its grid. */
export function sphereFinder({ parts }: ImageLayout, radius: number): (centre: number) => Int32Array {
  const { grid, voxels: centres } = parts[0];
  const [nx, ny, nz] = grid.shape;
  const steps = sphereSteps(grid, radius);
  const firsts = firstColumns(parts);
  const lookUp = ({ voxels }: Mask, part: number): Int32Array => {
    const columns = new Int32Array(voxelCount(grid)).fill(-1);
    for (let j = 0; j < voxels.length; j++) columns[voxels[j]] = firsts[part] + j;
    return columns;
  };
  const columnsAt = parts.map(lookUp);
  return (centre) => {
    const voxel = centres[centre];
    const [x, y, z] = [voxel % nx, Math.floor(voxel / nx) % ny, Math.floor(voxel / (nx * ny))];
    const found: number[] = [];
    for (const columns of columnsAt) {
      for (const [dx, dy, dz] of steps) {
        const inside = x + dx >= 0 && x + dx < nx && y + dy >= 0 && y + dy < ny && z + dz >= 0 && z + dz < nz;
        const column = inside ? columns[voxel + dx + nx * (dy + ny * dz)] : -1;
        if (column >= 0) found.push(column);
      }
    }
    return new Int32Array(found);
  };
}

/**
 * The cross-validated score of the source's own pipeline on the spheres around a range of voxels (Kriegeskorte et al.
 * 2006): balanced accuracy, or R² for regression. Each fit starts from its neighbour's within the range.
 */
export function searchlightScorer(
  plan: Plan,
  index: number,
  radius: number,
): (first: number, count: number) => Float32Array {
  const source = plan.sources[index];
  const sphereAround = sphereFinder(source.layout as ImageLayout, radius);
  const design = createDesign(plan);
  const split = design.split(plan.target.values);
  // The whole-brain selection has no meaning within a sphere, which is itself the selection.
  const settings = { ...source.settings, select: [] };
  return (first, count) => {
    const folds = split.map((fold) => ({ ...fold, training: { ...fold.training, sweep: {} } }));
    return new Float32Array(count).map((_, i) => {
      const sphere = selectColumns(source.features, sphereAround(first + i));
      const features = source.features.row ? sphere : copyFeatures(sphere);
      const local = { ...plan, combine: undefined, sources: [{ ...source, features, settings, gram: undefined }] };
      const [heldOut] = crossValidate(createAnalysis(local, 0, design), 0, { folds, scoresOnly: true });
      return heldOut.classes ? leadingScore(heldOut) : metric("r2", heldOut);
    });
  };
}
