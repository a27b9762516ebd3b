import { isArpEstimation, workingBytes } from "../fmri/fit-run.ts";
import { getRelativePath } from "../io/paths.ts";
import { groupIndices } from "../numeric/vector.ts";
import { InputError } from "../problems.ts";
import { addRun, type ContrastTotals } from "../study/glm/combine.ts";
import { type FittedRun, fitRunsJob } from "../study/glm/job.ts";
import { type EncodedMaps, encodeMaps } from "../study/glm/maps.ts";
import type { GlmPlan, PlannedRun } from "../study/glm/plan.ts";
import { describeRun } from "../study/glm/runs/run.ts";
import type { Sample } from "../study/glm/tables.ts";
import type { Environment } from "./environment.ts";
import { tMapOf } from "./glm-files.ts";

export type FitSummary = Pick<FittedRun, "units" | "voxels" | "checksums">;

/** The number of runs that fit in memory at once. Throws an `InputError` if a single run does not fit. */
export function selectConcurrency(runs: PlannedRun[], { loadOptions, cacheBytes, runner }: Environment): number {
  const availableBytes = loadOptions.featureBytes + runner.threads * cacheBytes;
  let concurrency = runner.threads;
  for (const run of runs) {
    const estimations = [run.model.images ?? [], run.model.contrasts ?? []].flat();
    const requiredBytes = workingBytes(estimations, run.voxels);
    concurrency = Math.min(concurrency, Math.floor(availableBytes / requiredBytes));
    if (concurrency > 0) continue;
    const [required, available] = [requiredBytes, availableBytes].map((bytes) => Math.round(bytes / 2 ** 20));
    const alternative = estimations.some(isArpEstimation) ? " With noise: ar1, the run is not held in memory." : "";
    throw new InputError({
      code: "out-of-memory",
      file: run.bold,
      message: `Fitting ${describeRun(run)} takes ${required} MiB, and ${available} MiB are available.`,
      remedy: `Use a mask, fewer --jobs or more --memory.${alternative}`,
    });
  }
  return concurrency;
}

/** Fits the runs in order, and writes each map as soon as it is complete. */
export async function makeMaps(
  { settings, directory, sessions }: GlmPlan,
  samples: Sample[],
  concurrency: number,
  { runner, progress, output }: Environment,
): Promise<Map<PlannedRun, FitSummary>> {
  const runs = sessions.flat().filter(({ model }) => model.images ?? model.contrasts);
  const tasks = runs.map(({ bold, mask, censored, model: { images, contrasts, repaired } }) => ({
    bold,
    mask,
    images,
    contrasts,
    repaired,
    censored,
  }));
  const context = {
    smooth: settings.smooth ?? 0,
    units: settings.units ?? "percent",
    normalise: settings.z_normalise ?? false,
  };
  const isFitted = new Set(runs);
  const completedBy = groupIndices(samples.length, (i) => samples[i].runs.findLast((run) => isFitted.has(run)));
  async function write(sample: Sample, { effect, t }: EncodedMaps): Promise<void> {
    await Promise.all([output.write(sample.image, effect), t && output.write(tMapOf(sample), t)]);
  }

  async function* fitRuns(): AsyncIterable<FittedRun> {
    const batchSize = concurrency < runner.threads ? concurrency : tasks.length;
    for (let start = 0; start < tasks.length; start += batchSize) {
      yield* runner.map(fitRunsJob, context, tasks.slice(start, start + batchSize));
    }
  }

  const fits = new Map<PlannedRun, FitSummary>();
  let totals: ContrastTotals | undefined;
  progress({ stage: "Fitting runs", done: 0, total: runs.length });
  for await (const fit of fitRuns()) {
    const run = runs[fits.size];
    const own = (completedBy.get(run) ?? []).map((i) => samples[i]);
    for (const [i, sample] of own.filter(({ isContrast }) => !isContrast).entries()) await write(sample, fit.images[i]);
    if (run.contrasts.length > 0) totals = addRun(totals, fit, run.contrasts);
    const contrasts = own.filter(({ isContrast }) => isContrast);
    for (const sample of contrasts) {
      const estimate = totals?.byName.get(sample.condition);
      if (totals && estimate) await write(sample, await encodeMaps(totals.mask, estimate));
    }
    if (contrasts.length > 0) totals = undefined;
    const checksums = Object.entries(fit.checksums).map(([path, sum]) => [getRelativePath(directory, path), sum]);
    fits.set(run, { units: fit.units, voxels: fit.voxels, checksums: Object.fromEntries(checksums) });
    progress({ stage: "Fitting runs", done: fits.size, total: runs.length });
  }
  return fits;
}
