import { describeGrid, reorientation } from "../../image/grid.ts";
import { maskOf } from "../../image/mask.ts";
import { overlapWith } from "../../image/overlap.ts";
import { resample } from "../../image/resample.ts";
import type { Grid, Mask, Volume } from "../../image/types.ts";
import { checksumOfFile } from "../../io/checksum.ts";
import { InputError } from "../../problems.ts";
import { volumeOf } from "./inputs.ts";
import type { ImageInput } from "./types.ts";

interface PlacedMask {
  mask: Mask;
  /** Whether it was on another grid, and not just in another axis order. */
  resampled: boolean;
}

/** The mask on the images' grid, by nearest neighbour. */
function maskOn(volume: Volume, grid: Grid, file?: string): PlacedMask {
  const resampled = !reorientation(volume.grid, grid);
  const mask = maskOf(resample(volume, grid, "nearest"));
  if (mask.voxels.length === 0 && maskOf(volume).voxels.length === 0) {
    throw new InputError({ code: "mask-empty", file, message: "The mask is empty: every voxel is 0 or NaN." });
  }
  if (resampled && (mask.voxels.length === 0 || overlapWith(volume, grid).barely)) {
    throw new InputError({
      code: "mask-overlap",
      file,
      message: `The mask barely overlaps the images' voxels. It has ${describeGrid(volume.grid)}; they have ${describeGrid(grid)}.`,
      remedy: "Use a mask in the same space as the images.",
    });
  }
  return { mask, resampled };
}

interface ReadMask extends PlacedMask {
  checksums: Record<string, string>;
}

/** Sources, and a person's rows, mostly share a mask. Its checksums tell whether the file is still the same. */
let latest: { key: string; read: ReadMask } | undefined;

async function unchanged({ checksums }: ReadMask): Promise<boolean> {
  const files = Object.entries(checksums);
  const now = await Promise.all(files.map(([path]) => checksumOfFile(path).catch(() => "gone")));
  return files.every(([, checksum], i) => checksum === now[i]);
}

export async function readMask(input: ImageInput, grid: Grid): Promise<ReadMask> {
  if (typeof input !== "string") return { ...maskOn(await volumeOf(input), grid), checksums: {} };
  const key = JSON.stringify([input, grid]);
  const known = latest;
  if (known?.key === key && (await unchanged(known.read))) return known.read;
  const checksums = {};
  const read = { ...maskOn(await volumeOf(input, checksums), grid, input), checksums };
  latest = { key, read };
  return read;
}
