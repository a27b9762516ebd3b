import { applyMask, unmask } from "../image/mask.ts";
import { createSmoother } from "../image/smooth.ts";
import type { Stream } from "../numeric/random.ts";
import { dot } from "../numeric/vector.ts";
import type { Brain } from "./brain.ts";
import { amountOf, type Effect, type Row } from "./scenario.ts";
import { effectAt } from "./sites.ts";

const NOISE_FWHM_MM = 8;

/** Smooth Gaussian noise at the brain's voxels, with a mean square of 1. */
export function smoothNoise({ mask }: Brain, random: Stream): Float32Array {
  const values = new Float32Array(mask.voxels.length);
  for (let i = 0; i < values.length; i++) values[i] = random.normal();
  const { data } = unmask(mask, values);
  createSmoother(mask.grid, NOISE_FWHM_MM)(data);
  applyMask(mask, data, values);
  const scale = Math.sqrt(values.length / dot(values, values));
  for (let i = 0; i < values.length; i++) values[i] *= scale;
  return values;
}

export function addScaled(values: Float32Array, factor: number, added: Float32Array): void {
  if (factor !== 0) for (let i = 0; i < values.length; i++) values[i] += factor * added[i];
}

/** Returns a function that adds to some values the effects that a row has. */
export function planter({ points }: Brain, effects: Effect[]): (values: Float32Array, row: Row) => Float32Array {
  const shapes = effects.map(({ site }) => Float32Array.from(points, (point) => effectAt(site, point)));
  return (values, row) => {
    for (const [i, effect] of effects.entries()) addScaled(values, amountOf(effect, row), shapes[i]);
    return values;
  };
}
