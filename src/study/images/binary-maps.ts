/** Binary maps, such as those of lesions, in which zero is an observation and not the background. */
import { voxelCount } from "../../image/grid.ts";
import { where } from "../../numeric/vector.ts";
import { InputError } from "../../problems.ts";
import type { Job, Runner } from "../../work.ts";
import { type Batch, type Placement, placedVolumes } from "./batches.ts";
import { type Coverage, createCoverage, isUsable, noteLack, SEVERAL } from "./coverage.ts";
import { openInput } from "./inputs.ts";

/** Most of these images must be binary, so that one odd file does not decide for the source. */
const CHECKED_IMAGE_COUNT = 3;
/** An image in which more of the voxels have a value is a whole brain, which settles that the source is not binary. */
const MAX_SPARSE_FRACTION = 0.08;

/** `binary` has a background of zeros or NaN, and one other value. */
function classifyVolume(data: Float32Array): "empty" | "binary" | "sparse" | "dense" {
  let [level, valueCount, hasOtherLevel] = [0, 0, false];
  for (let i = 0; i < data.length; i++) {
    if (!data[i]) continue;
    level ||= data[i];
    hasOtherLevel ||= data[i] !== level;
    if (++valueCount > MAX_SPARSE_FRACTION * data.length && hasOtherLevel) return "dense";
  }
  if (hasOtherLevel || valueCount === data.length) return hasOtherLevel ? "sparse" : "dense";
  return level ? "binary" : "empty";
}

/** A file that cannot be read is passed over here, and reported when all are read. */
function ignoreInputError(error: unknown): void {
  if (!(error instanceof InputError)) throw error;
}

export async function areBinaryMaps(batches: Iterable<Batch>): Promise<boolean> {
  const counts = { empty: 0, binary: 0, sparse: 0, dense: 0 };
  const isSettled = (): boolean => counts.dense > 0 || counts.binary + counts.sparse >= CHECKED_IMAGE_COUNT;
  async function checkFile({ input }: Batch): Promise<void> {
    for await (const data of (await openInput(input)).volumes()) {
      counts[classifyVolume(data)]++;
      if (isSettled()) return;
    }
  }
  for (const batch of batches) if (!isSettled()) await checkFile(batch).catch(ignoreInputError);
  return !counts.dense && counts.binary > counts.sparse;
}

export const markVoxelsJob: Job<{ placement: Placement; marks: Coverage }, Batch, void> = {
  name: "mark-voxels",
  prepare({ placement, marks }) {
    async function markVoxels(batch: Batch): Promise<void> {
      for await (const { entry, data } of placedVolumes(batch, await openInput(batch.input), placement))
        for (let voxel = 0; voxel < data.length; voxel++)
          if (isUsable(data[voxel], 0)) noteLack(marks, voxel, entry.person);
    }
    return (batch) => markVoxels(batch).catch(ignoreInputError);
  },
};

/**
 * The voxels that are non-zero, before smoothing, in at least two people (or in a study's only one). A voxel of one
 * person alone predicts nobody else, and its weight would show that person's map.
 */
export async function findSharedVoxels(batches: Batch[], placement: Placement, runner: Runner): Promise<Int32Array> {
  const marks = createCoverage(voxelCount(placement.grid));
  await Array.fromAsync(runner.map(markVoxelsJob, { placement: { ...placement, smooth: 0 }, marks }, batches));
  const hasOnePerson = batches.every(({ entries }) => entries.every(({ person }) => person === 1));
  return where(marks.length, (voxel) => marks[voxel] === (hasOnePerson ? 1 : SEVERAL));
}
