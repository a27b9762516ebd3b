import { computeTStatistics } from "../../fmri/effects.ts";
import type { Estimate } from "../../fmri/fit-run.ts";
import { unmask } from "../../image/mask.ts";
import type { Mask } from "../../image/types.ts";
import { encodeNifti } from "../../io/nifti/write.ts";

/** The bytes of `.nii.gz` files. */
export interface EncodedMaps {
  effect: Uint8Array;
  t?: Uint8Array;
}

/** A voxel without an estimate is 0, like one outside the mask. */
export async function encodeMaps(mask: Mask, estimate: Estimate): Promise<EncodedMaps> {
  function encode(values: Float32Array): Promise<Uint8Array> {
    const volume = unmask(mask, values);
    for (const voxel of mask.voxels) if (!Number.isFinite(volume.data[voxel])) volume.data[voxel] = 0;
    // zlib's result is a view of a larger buffer, all of which would be kept, and copied between threads.
    return encodeNifti(volume).then((bytes) => new Uint8Array(bytes));
  }
  const t = computeTStatistics(estimate);
  const files = await Promise.all([encode(estimate.effect), t && encode(t)]);
  return { effect: files[0], t: files[1] };
}
