import { sameGrid, voxelCount } from "../../image/grid.ts";
import { firstColumns, maskWhere } from "../../image/mask.ts";
import type { Mask } from "../../image/types.ts";
import { copyFeatures, type Features, selectColumns } from "../../numeric/features.ts";
import { where } from "../../numeric/vector.ts";
import { InputError } from "../../problems.ts";

/** Up to this many values, the contrasts between conditions are held for every fold and permutation. */
const HELD_CONTRASTS = 2 ** 25;

/** Joined images as the conditions of one experiment. */
export interface Conditions {
  /** The voxels that all of them have. */
  mask: Mask;
  /** For each condition, the source's column at each of those voxels. */
  columns: Int32Array[];
  /** `mask` once for each contrast. */
  contrastParts: Mask[];
}

const conditionsByParts = new WeakMap<Mask[], Conditions>();
const contrastsByFeatures = new WeakMap<Features, Features>();

function matchVoxels(parts: Mask[]): Conditions {
  const { grid } = parts[0];
  const counts = new Uint16Array(voxelCount(grid));
  for (const { voxels } of parts) for (const voxel of voxels) counts[voxel]++;
  const mask = maskWhere(grid, (voxel) => counts[voxel] === parts.length);
  if (parts.length < 2 || mask.voxels.length === 0 || !parts.every((part) => sameGrid(part.grid, grid))) {
    const message =
      "An interaction needs two or more joined images, one for each condition, with voxels in common on one grid.";
    throw new InputError({ code: "select-conditions", key: "select.effect", message });
  }
  const starts = firstColumns(parts);
  return {
    mask,
    columns: parts.map(({ voxels }, k) =>
      where(voxels.length, (i) => counts[voxels[i]] === parts.length).map((i) => starts[k] + i),
    ),
    contrastParts: parts.slice(1).map(() => mask),
  };
}

export function conditionsOf(parts: Mask[]): Conditions {
  return conditionsByParts.getOrInsertComputed(parts, matchVoxels);
}

/** Helmert's orthonormal contrasts, one after another: condition k + 1 against the mean of those before it. */
function streamContrasts(features: Features, { columns }: Conditions): Features {
  const conditions = columns.map((own) => selectColumns(features, own));
  const voxels = columns[0].length;
  return {
    rows: features.rows,
    columns: voxels * (columns.length - 1),
    read(row, first, into) {
      into.fill(0);
      for (let done = 0; done < into.length;) {
        const [k, voxel] = [1 + Math.floor((first + done) / voxels), (first + done) % voxels];
        const values = new Float32Array(Math.min(into.length - done, voxels - voxel));
        for (let condition = 0; condition <= k; condition++) {
          const weight = (condition < k ? -1 : k) / Math.sqrt(k * (k + 1));
          conditions[condition].read(row, voxel, values);
          for (let j = 0; j < values.length; j++) into[done + j] += weight * values[j];
        }
        done += values.length;
      }
    },
  };
}

/** Each row's differences between its conditions. They depend on that row alone. */
export function contrastFeatures(features: Features, conditions: Conditions): Features {
  return contrastsByFeatures.getOrInsertComputed(features, () => {
    const contrasts = streamContrasts(features, conditions);
    return contrasts.rows * contrasts.columns <= HELD_CONTRASTS ? copyFeatures(contrasts) : contrasts;
  });
}
