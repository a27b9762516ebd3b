import { describeGrid, reorientation } from "../../image/grid.ts";
import { resample } from "../../image/resample.ts";
import { createSmoother } from "../../image/smooth.ts";
import type { Grid, Volume } from "../../image/types.ts";
import { groupIndices } from "../../numeric/vector.ts";
import { InputError } from "../../problems.ts";
import { fileOf, inputOf, isSeries, type OpenInput } from "./inputs.ts";
import type { ImageInput, ImageRow } from "./types.ts";

/** The rows that take one of their parts from one file, which is read once for all of them. */
export interface Batch {
  part: number;
  input: ImageInput;
  /** How many volumes a 4D file must hold. */
  seriesLength?: number;
  entries: Entry[];
}

export interface Entry {
  row: number;
  volume: number;
  subject: string;
  /** Counts the different subjects, from 1. */
  person: number;
  mask?: ImageInput;
}

export function batchesOf(rows: readonly ImageRow[], part: number): Batch[] {
  const people = new Map([...new Set(rows.map(({ subject }) => subject))].map((subject, i) => [subject, i + 1]));
  return Array.from(
    groupIndices(rows.length, (row) => inputOf(rows[row].images[part])),
    ([input, members]) => {
      const first = rows[members[0]].images[part];
      const entries = members.map((row) => {
        const { subject, mask, images } = rows[row];
        const image = images[part];
        return { row, volume: isSeries(image) ? image.index : 0, subject, person: people.get(subject) ?? 0, mask };
      });
      return { part, input, seriesLength: isSeries(first) ? first.count : undefined, entries };
    },
  );
}

/** How one part's images become values on its grid. */
export interface Placement {
  grid: Grid;
  /** Whose grid that is, for messages. */
  gridOwner: string;
  mayResample: boolean;
  smooth?: number;
  /** See `isUsable`. */
  missing: number;
  /** Whether the images are binary maps, which may be constant where they are used. */
  isBinary: boolean;
}

function checkFit({ input, seriesLength }: Batch, { grid, volumeCount }: OpenInput, placement: Placement): void {
  const file = fileOf(input);
  if (volumeCount !== (seriesLength ?? 1)) {
    const held = `It holds ${volumeCount} volume${volumeCount === 1 ? "" : "s"}`;
    const [need, remedy] = seriesLength
      ? [
          `the table has ${seriesLength} rows`,
          "A path without a {column} names a 4D file with one volume for each row.",
        ]
      : ["one is needed", "Give each row one 3D image. `brainfold glm` makes them from fMRI runs."];
    throw new InputError({ code: "image-volumes", file, message: `${held}, but ${need}.`, remedy });
  }
  if (placement.mayResample || reorientation(grid, placement.grid)) return;
  throw new InputError({
    code: "image-grid",
    file,
    message: `Its grid is ${describeGrid(grid)}, but that of ${placement.gridOwner} is ${describeGrid(placement.grid)}.`,
    remedy: "If they are in the same space, add `resample: true` to the source. Otherwise, register them first.",
  });
}

/** Smoothing spreads a brain into its background of zeros, which must not pass for brain afterwards. */
function smoothInPlace({ grid, data }: Volume, fwhm: number, dropZeros: boolean): void {
  const before = dropZeros ? data.slice() : undefined;
  createSmoother(grid, fwhm)(data);
  if (before) for (let i = 0; i < data.length; i++) if (before[i] === 0) data[i] = Number.NaN;
}

function place(data: Float32Array, own: Grid, { grid, smooth, missing, isBinary }: Placement): Float32Array {
  // Some tools write the background of a binary map as NaN.
  if (isBinary) for (let i = 0; i < data.length; i++) data[i] ||= 0;
  // Axes are turned first, so that their order cannot change the rounding. Interpolation comes last, against aliasing.
  const turned = reorientation(own, grid) ? resample({ grid: own, data }, grid, "nearest") : { grid: own, data };
  if (smooth) smoothInPlace(turned, smooth, missing === 0);
  return resample(turned, grid, "trilinear", Number.NaN).data;
}

/** The batch's volumes on the part's grid, in the file's order. Each lasts until the next. */
export async function* placedVolumes(
  batch: Batch,
  image: OpenInput,
  placement: Placement,
): AsyncGenerator<{ entry: Entry; data: Float32Array }> {
  checkFit(batch, image, placement);
  const byVolume = groupIndices(batch.entries.length, (i) => batch.entries[i].volume);
  let volume = 0;
  for await (const values of image.volumes()) {
    const wanted = byVolume.get(volume++);
    if (!wanted) continue;
    const data = place(values, image.grid, placement);
    for (const i of wanted) yield { entry: batch.entries[i], data };
  }
}
