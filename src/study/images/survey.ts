// Before the threads start, a look at a few images settles each part's grid and the voxels worth storing.
import { describeGrid, voxelCount, withVoxelSize } from "../../image/grid.ts";
import type { Grid } from "../../image/types.ts";
import { LIMITS } from "../../io/nifti/header.ts";
import { readImageHeader } from "../../io/nifti/read.ts";
import { indices, pickIndices, where } from "../../numeric/vector.ts";
import { InputError, type Problem } from "../../problems.ts";
import type { Runner } from "../../work.ts";
import { type Batch, type Placement, placedVolumes } from "./batches.ts";
import { areBinaryMaps, findSharedVoxels } from "./binary-maps.ts";
import { createCoverage, forEachLeftOut, isUsable } from "./coverage.ts";
import { fileOf, openInput, volumeOf } from "./inputs.ts";
import type { PartPlan } from "./job.ts";
import { readMask } from "./masks.ts";
import { blankness } from "./scan.ts";
import type { ImageInput, ImageRequest } from "./types.ts";

/** Without one mask for all, this many images show where the brain is. */
const SAMPLED_IMAGES = 3;

export interface Survey {
  plan: Omit<PartPlan, "firstColumn">;
  checksums: Record<string, string>;
  maskResampled: boolean;
}

/** The result, or else undefined, with the input's faults added to `problems`. */
export async function attempt<Result>(problems: Problem[], work: () => Promise<Result>): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    problems.push(...error.problems);
    return undefined;
  }
}

async function ownGrid(input: ImageInput): Promise<Grid> {
  return (await (typeof input === "string" ? readImageHeader(input) : volumeOf(input))).grid;
}

async function firstReadable(batches: Batch[]): Promise<{ grid: Grid; gridOwner: string }> {
  const problems: Problem[] = [];
  for (const { input, entries } of batches) {
    const grid = await attempt(problems, () => ownGrid(input));
    if (grid) return { grid, gridOwner: fileOf(input) ?? `the image of ${entries[0].subject}` };
  }
  throw new InputError(problems);
}

async function placementOf(
  { key, rows, layout, resample, smooth }: ImageRequest,
  batches: Batch[],
): Promise<Placement> {
  const isBinary = await areBinaryMaps(inSamplingOrder(batches));
  const zeroIsMissing = layout ? layout.zeroIsMissing?.[batches[0].part] : !isBinary && !rows.some(({ mask }) => mask);
  const settings = {
    mayResample: Boolean(resample),
    smooth,
    isBinary,
    missing: zeroIsMissing ? 0 : Number.NaN,
  };
  const refusal = (message: string): InputError =>
    new InputError({ code: "resample", key: `${key}.resample`, message });
  if (layout) return { ...settings, grid: layout.parts[batches[0].part].grid, gridOwner: "the model" };
  if (resample === "mask") {
    const { mask } = batches[0].entries[0];
    if (!mask) throw refusal("The source has no mask whose grid could be used.");
    return { ...settings, grid: await ownGrid(mask), gridOwner: "the mask" };
  }
  const first = await firstReadable(batches);
  if (typeof resample !== "number") return { ...settings, ...first };
  const grid = withVoxelSize(first.grid, resample);
  if (!(resample > 0 && voxelCount(grid) <= LIMITS.voxels)) {
    throw refusal(`That would make ${describeGrid(grid)}; the limit is 512 × 512 × 512 voxels in all.`);
  }
  return { ...settings, ...first, grid };
}

/** The first, middle and last, since neighbours tend to share a scanner; the others stand in for any that fail. */
function inSamplingOrder(batches: Batch[]): Set<Batch> {
  return new Set([batches[0], batches[batches.length >> 1], ...batches.toReversed()]);
}

/** For each voxel of the grid, how many of the sampled images lack it. */
async function sampleGaps(
  batches: Batch[],
  { voxels, wanted }: { voxels: Int32Array; wanted: number },
  plan: Placement & Pick<PartPlan, "masksDiffer">,
): Promise<{ gaps: Uint8Array; sampled: number }> {
  const gaps = new Uint8Array(voxelCount(plan.grid));
  let sampled = 0;
  const sample = async (batch: Batch): Promise<void> => {
    for await (const { entry, data } of placedVolumes(batch, await openInput(batch.input), plan)) {
      if (!plan.isBinary && blankness(data, voxels, plan.missing)) continue;
      const inside = plan.masksDiffer && entry.mask ? (await readMask(entry.mask, plan.grid)).mask.voxels : voxels;
      if (inside !== voxels) forEachLeftOut(voxels, inside, (voxel) => gaps[voxel]++);
      for (let i = 0; i < inside.length; i++) if (!isUsable(data[inside[i]], plan.missing)) gaps[inside[i]]++;
      if (++sampled === wanted) return;
    }
  };
  // Whatever is wrong with these images is found again when all are read.
  for (const batch of inSamplingOrder(batches)) if (sampled < wanted) await attempt([], () => sample(batch));
  return { gaps, sampled };
}

/** A mask that cannot be used is added to `problems`, and the images are then checked, but not stored. */
export async function surveyPart(
  request: ImageRequest,
  batches: Batch[],
  problems: Problem[],
  runner: Runner,
): Promise<Survey> {
  const placement = await placementOf(request, batches);
  const { grid } = placement;
  const masks = request.layout ? [] : [...new Set(request.rows.flatMap(({ mask }) => mask ?? []))];
  const common = masks.length === 1 ? await attempt(problems, () => readMask(masks[0], grid)) : undefined;
  const plan = {
    ...placement,
    masksDiffer: masks.length > 1,
    coverage: createCoverage(voxelCount(grid)),
  };
  const facts = { checksums: common?.checksums ?? {}, maskResampled: common?.resampled ?? false };
  if (request.layout) return { ...facts, plan: { ...plan, examined: request.layout.parts[batches[0].part].voxels } };
  const isUnmaskedBinary = placement.isBinary && !masks.length;
  const voxels = isUnmaskedBinary
    ? await findSharedVoxels(batches, placement, runner)
    : (common?.mask.voxels ?? indices(voxelCount(grid)));
  if (isUnmaskedBinary) return { ...facts, plan: { ...plan, examined: voxels } };
  if (problems.length > 0) return { ...facts, plan: { ...plan, examined: voxels, stored: new Int32Array(0) } };
  const { gaps, sampled } = await sampleGaps(batches, { voxels, wanted: common ? 1 : SAMPLED_IMAGES }, plan);
  const examined = common || sampled === 0 ? voxels : where(voxels.length, (voxel) => gaps[voxel] < sampled);
  const complete = sampled > 0 && examined.every((voxel) => gaps[voxel] === 0);
  const stored = complete ? undefined : where(examined.length, (i) => sampled > 0 && gaps[examined[i]] === 0);
  return { ...facts, plan: { ...plan, examined, stored } };
}

export const storedVoxels = ({ examined, stored }: Survey["plan"]): Int32Array =>
  stored ? pickIndices(examined, stored) : examined;
