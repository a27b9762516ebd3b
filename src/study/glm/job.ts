import { zNormalise } from "../../fmri/effects.ts";
import { countSignalVoxels, fillCensoredVolumes, findEmptyVolumes, hasSignal } from "../../fmri/empty-volumes.ts";
import { type Estimate, type Estimation, type RunFit, runFitter, type Units } from "../../fmri/fit-run.ts";
import { repairing } from "../../fmri/motion.ts";
import { createMasker, maskWhere } from "../../image/mask.ts";
import { createSmoother } from "../../image/smooth.ts";
import type { Mask } from "../../image/types.ts";
import { type Image, readImage } from "../../io/nifti/read.ts";
import { listSome } from "../../io/suggest.ts";
import { InputError } from "../../problems.ts";
import type { Job } from "../../work.ts";
import { readMask } from "../images/masks.ts";
import { type EncodedMaps, encodeMaps } from "./maps.ts";

export interface FitSettings {
  smooth: number;
  units: Units;
  normalise: boolean;
}

export interface RunTask {
  bold: string;
  mask?: string;
  repaired: Int32Array;
  censored: Int32Array;
  images?: Estimation;
  contrasts?: Estimation;
}

export interface FittedRun extends Omit<RunFit, "estimates"> {
  mask: Mask;
  images: EncodedMaps[];
  contrasts: Estimate[];
  checksums: Record<string, string>;
}

/** So many images are compressed at once, on zlib's threads. */
const ENCODED_TOGETHER = 4;

function checkEmptyVolumes(signalCounts: readonly number[], file: string): void {
  const empty = Array.from(findEmptyVolumes(signalCounts), (scan) => scan + 1);
  // A run without any signal is refused as constant.
  if (empty.length === 0 || empty.length === signalCounts.length) return;
  throw new InputError({
    code: "empty-volume",
    file,
    message: `${empty.length === 1 ? "Volume" : "Volumes"} ${listSome(empty)} of ${signalCounts.length} ${empty.length === 1 ? "is" : "are"} zero or NaN in over half of the voxels that have signal in the rest of the run.`,
    remedy: "Export the run again, or set empty_volumes: censor to leave such volumes out of the fit.",
  });
}

async function fitVolumes(
  image: Image,
  stated: Mask | undefined,
  task: RunTask,
  settings: FitSettings,
): Promise<RunFit & { mask: Mask }> {
  const smooth = settings.smooth > 0 ? createSmoother(image.grid, settings.smooth) : undefined;
  const volumes = fillCensoredVolumes(image.volumes(), task.censored, image.volumeCount);
  let volume: Float32Array = (await volumes.next()).value;
  const mask = stated ?? maskWhere(image.grid, (voxel) => hasSignal(volume[voxel]));
  const estimations = [task.images ?? [], task.contrasts ?? []].flat();
  const fitter = runFitter(estimations, mask.voxels.length);
  const masked = createMasker(mask.voxels);
  const add = repairing(task.repaired, fitter.add);
  const signalCounts: number[] = [];
  for (; volume; volume = (await volumes.next()).value) {
    signalCounts.push(countSignalVoxels(volume));
    smooth?.(volume);
    add(masked(volume));
  }
  if (task.censored.length === 0) checkEmptyVolumes(signalCounts, task.bold);
  return { ...fitter.finish(settings.units), mask };
}

async function fitRun(task: RunTask, settings: FitSettings): Promise<FittedRun> {
  const image = await readImage(task.bold);
  const stated = task.mask === undefined ? undefined : await readMask(task.mask, image.grid);
  const { estimates, ...fit } = await fitVolumes(image, stated?.mask, task, settings);
  if (fit.voxels === 0) {
    const message = "No voxel of the run both varies and is finite throughout, within its mask.";
    throw new InputError({ code: "image-constant", file: task.bold, message });
  }
  const own = task.images ? estimates[0] : [];
  const encode = (estimate: Estimate): Promise<EncodedMaps> =>
    encodeMaps(fit.mask, settings.normalise ? { effect: zNormalise(estimate.effect) } : estimate);
  const images: EncodedMaps[] = [];
  while (own.length > 0) images.push(...(await Promise.all(own.splice(0, ENCODED_TOGETHER).map(encode))));
  const contrasts = task.contrasts ? estimates[estimates.length - 1] : [];
  return { ...fit, images, contrasts, checksums: { ...image.checksums, ...stated?.checksums } };
}

/** Streams one run through its model. */
export const fitRunsJob: Job<FitSettings, RunTask, FittedRun> = {
  name: "fit-runs",
  prepare: (settings) => (task) => fitRun(task, settings),
};
