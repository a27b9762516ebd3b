import { addEstimates } from "../../fmri/effects.ts";
import type { Estimate } from "../../fmri/fit-run.ts";
import { applyMask, unmask } from "../../image/mask.ts";
import { resample } from "../../image/resample.ts";
import type { Mask } from "../../image/types.ts";
import type { FittedRun } from "./job.ts";

/** Contrasts over some of a session's runs, in the first run's mask. A voxel that any of them lacks is NaN. */
export interface ContrastTotals {
  mask: Mask;
  byName: Map<string, Estimate>;
}

export function addRun(earlier: ContrastTotals | undefined, fit: FittedRun, names: string[]): ContrastTotals {
  const { mask, byName } = earlier ?? { mask: fit.mask, byName: new Map<string, Estimate>() };
  const moved = (values: Float32Array): Float32Array =>
    applyMask(mask, resample(unmask(fit.mask, values, Number.NaN), mask.grid, "nearest").data);
  for (const [c, { effect, variance, degreesOfFreedom }] of fit.contrasts.entries()) {
    const share = {
      effect: moved(effect),
      variance: variance && moved(variance),
      degreesOfFreedom: degreesOfFreedom && { ...degreesOfFreedom, effective: moved(degreesOfFreedom.effective) },
    };
    const total = byName.get(names[c]);
    byName.set(names[c], total ? addEstimates(total, share) : share);
  }
  return { mask, byName };
}
