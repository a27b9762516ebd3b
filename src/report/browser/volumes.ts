import { NVImage } from "@niivue/niivue";
import { voxelSizes } from "../../image/grid.ts";
import type { PackedLayer } from "../brain/viewer-data.ts";

const NIFTI_INT16 = 4;

export async function unpack({ grid, codes }: PackedLayer, name: string): Promise<NVImage> {
  const deflated = Uint8Array.from(atob(codes), (character) => character.charCodeAt(0));
  const inflated = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate"));
  const values = new Int16Array(new Int8Array(await new Response(inflated).arrayBuffer()));
  const file = NVImage.createNiftiArray(grid.shape, voxelSizes(grid), grid.affine.flat(), NIFTI_INT16, values);
  // Given a buffer, this requests nothing: the name only says what format it is.
  return NVImage.loadFromUrl({ url: file.buffer as ArrayBuffer, name: `${name}.nii` });
}
