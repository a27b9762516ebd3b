import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { applyMask, maskOf } from "../../src/image/mask.ts";
import { readVolume } from "../../src/io/nifti/read.ts";
import { dot, mean } from "../../src/numeric/vector.ts";
import type { Results } from "../../src/results/types.ts";

export interface Verdict {
  passed: boolean;
  evidence: string;
}

/** Judges what Brainfold wrote to `out`, inside `folder`, by what the peer printed or wrote. */
export type Judge = (folder: string, peer: Record<string, number>) => Promise<Verdict>;

async function modelsIn(folder: string): Promise<Results["models"]> {
  return JSON.parse(await readFile(join(folder, "out/results.json"), "utf8")).models;
}

export const sameMetric =
  (metric: "accuracy" | "rmse", tolerance: number): Judge =>
  async (folder, peer) => {
    const ours = Number((await modelsIn(folder)).grey.metrics[metric]);
    return {
      passed: Math.abs(ours - peer[metric]) < tolerance,
      evidence: `${metric} ${ours.toFixed(3)}, peer ${peer[metric].toFixed(3)}`,
    };
  };

export const sameMap =
  (name: string, leastCorrelation: number): Judge =>
  async (folder) => {
    const mask = maskOf(await readVolume(join(folder, "mask.nii.gz")));
    async function centred(subfolder: string): Promise<Float32Array> {
      const values = applyMask(mask, (await readVolume(join(folder, subfolder, `${name}.nii.gz`))).data);
      const centre = mean(values);
      return values.map((value) => value - centre);
    }
    const [ours, theirs] = [await centred("out/maps"), await centred("peer")];
    const r = dot(ours, theirs) / Math.sqrt(dot(ours, ours) * dot(theirs, theirs));
    return { passed: r > leastCorrelation, evidence: `maps correlate at ${r.toFixed(5)}` };
  };

/** An extrapolated peer has no result, so the simulation's truth stands in for it. */
export const findsEffect =
  (model: string, leastAccuracy: number): Judge =>
  async (folder) => {
    const accuracy = Number((await modelsIn(folder))[model].metrics.accuracy);
    return {
      passed: accuracy > leastAccuracy,
      evidence: `accuracy ${accuracy.toFixed(3)} on the planted effect; the peer has no result`,
    };
  };
