import { determinant } from "../../image/affine.ts";
import { voxelCount } from "../../image/grid.ts";
import type { Volume } from "../../image/types.ts";
import { type Image, readImage, readVolume } from "../../io/nifti/read.ts";
import { InputError } from "../../problems.ts";
import type { ImageInput, ImageRow, VolumeOfSeries } from "./types.ts";

type RowImage = ImageRow["images"][number];

export const isSeries = (image: RowImage): image is VolumeOfSeries => typeof image !== "string" && "path" in image;

/** The file, or the volume in memory, that holds an image. */
export const inputOf = (image: RowImage): ImageInput => (isSeries(image) ? image.path : image);

export const fileOf = (input: ImageInput): string | undefined => (typeof input === "string" ? input : undefined);

function checked(volume: Volume): Volume {
  const { shape, affine } = volume.grid;
  const sound =
    shape.length === 3 &&
    shape.every((size) => Number.isInteger(size) && size > 0) &&
    volume.data.length === voxelCount(volume.grid) &&
    affine.length === 4 &&
    affine.every((row) => row.length === 4 && row.every(Number.isFinite)) &&
    determinant(affine) !== 0;
  if (sound) return volume;
  const message = "A volume in memory needs three sizes, one value for each voxel, and an invertible 4 × 4 affine.";
  throw new InputError({ code: "image-in-memory", message });
}

export async function volumeOf(input: ImageInput, checksums?: Record<string, string>): Promise<Volume> {
  return typeof input === "string" ? readVolume(input, checksums) : checked(input);
}

export type OpenInput = Pick<Image, "grid" | "volumeCount" | "volumes" | "checksums">;

export async function openInput(input: ImageInput): Promise<OpenInput> {
  if (typeof input === "string") return readImage(input);
  const { grid, data } = checked(input);
  return {
    grid,
    volumeCount: 1,
    checksums: {},
    // A copy, since smoothing works in place.
    async *volumes() {
      yield new Float32Array(data);
    },
  };
}
