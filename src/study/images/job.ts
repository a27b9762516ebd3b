import { reorientation } from "../../image/grid.ts";
import { createMasker, type Masker } from "../../image/mask.ts";
import { type FeatureStore, writeRow } from "../../io/feature-store.ts";
import { InputError, type Problem } from "../../problems.ts";
import type { Job } from "../../work.ts";
import { rangeFault } from "../samples/magnitude.ts";
import { type Batch, type Entry, type Placement, placedVolumes } from "./batches.ts";
import { type Coverage, forEachLeftOut, isUsable, noteLack } from "./coverage.ts";
import { fileOf, openInput } from "./inputs.ts";
import { readMask } from "./masks.ts";
import { blankness, type Scan, scan } from "./scan.ts";

/** How one of the joined images is read. */
export interface PartPlan extends Placement {
  /** The voxels that are looked at. */
  examined: Int32Array;
  /** Those of them that are stored, by their place in `examined`, if not all. Every voxel that everyone has is. */
  stored?: Int32Array;
  firstColumn: number;
  masksDiffer: boolean;
  coverage: Coverage;
}

export interface Reading {
  store: FeatureStore;
  parts: PartPlan[];
}

export interface BatchResult {
  /** The rows of the `image-blank` problems. */
  blankRows: number[];
  scans: (Scan & { row: number })[];
  problems: Problem[];
  checksums: Record<string, string>;
  resampled?: boolean;
  maskResampled?: boolean;
  unoriented?: boolean;
}

function nameOf({ seriesLength }: Batch, { volume, subject }: Entry): string {
  return seriesLength ? `Volume ${volume + 1}, the image of ${subject},` : `The image of ${subject}`;
}

/** Notes the voxels without a usable value, and makes them NaN. */
function noteGaps(gathered: Float32Array, { examined, missing, coverage }: PartPlan, person: number): void {
  for (let i = 0; i < examined.length; i++) {
    if (isUsable(gathered[i], missing)) continue;
    gathered[i] = Number.NaN;
    noteLack(coverage, examined[i], person);
  }
}

async function noteOwnMask({ mask, person }: Entry, plan: PartPlan, result: BatchResult): Promise<void> {
  if (!plan.masksDiffer || !mask) return;
  const own = await readMask(mask, plan.grid);
  forEachLeftOut(plan.examined, own.mask.voxels, (voxel) => noteLack(plan.coverage, voxel, person));
  Object.assign(result.checksums, own.checksums);
  result.maskResampled ||= own.resampled;
}

async function readBatch(batch: Batch, { store, parts }: Reading, gather: Masker): Promise<BatchResult> {
  const plan = parts[batch.part];
  const result: BatchResult = { scans: [], blankRows: [], problems: [], checksums: {} };
  try {
    const image = await openInput(batch.input);
    result.resampled = !reorientation(image.grid, plan.grid);
    result.unoriented = typeof batch.input === "string" && image.grid.spaceCode === undefined;
    for await (const { entry, data } of placedVolumes(batch, image, plan)) {
      const blank = !plan.isBinary && blankness(data, plan.examined, plan.missing);
      if (blank) {
        const remedy = "Check how it was made, or leave that row out.";
        const message = `${nameOf(batch, entry)} ${blank}.`;
        result.problems.push({ code: "image-blank", file: fileOf(batch.input), message, remedy });
        result.blankRows.push(entry.row);
        continue;
      }
      const gathered = gather(data);
      const found = scan(gathered, data, plan);
      const fault = rangeFault(found.largest);
      if (fault) {
        const message = `${nameOf(batch, entry)} ${fault.says}.`;
        result.problems.push({
          code: fault.code,
          file: fileOf(batch.input),
          message,
          remedy: "Check how it was made, or rescale it.",
        });
        continue;
      }
      if (found.lacking > 0) noteGaps(gathered, plan, entry.person);
      writeRow(store, entry.row, plan.firstColumn, plan.stored ? keepInPlace(gathered, plan.stored) : gathered);
      result.scans.push({ ...found, row: entry.row });
      await noteOwnMask(entry, plan, result);
    }
    Object.assign(result.checksums, image.checksums);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    result.problems.push(...error.problems);
  }
  return result;
}

/** Moves the values at some ascending places to the front, and returns that part. */
export function keepInPlace(values: Float32Array, places: Int32Array): Float32Array {
  for (let i = 0; i < places.length; i++) values[i] = values[places[i]];
  return values.subarray(0, places.length);
}

export const readImagesJob: Job<Reading, Batch, BatchResult> = {
  name: "read-images",
  prepare(reading) {
    const maskers = reading.parts.map(({ examined }) => createMasker(examined));
    return (batch) => readBatch(batch, reading, maskers[batch.part]);
  },
};
