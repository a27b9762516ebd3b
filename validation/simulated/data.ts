/** Simulated people and features, as in-memory studies. */
import type { Grid } from "../../src/image/types.ts";
import { type Stream, stream } from "../../src/numeric/random.ts";
import type { Level, Study } from "../../src/study/study.ts";

export type Sample = Record<string, Level>;

export const times = <Value>(count: number, valueAt: (i: number) => Value): Value[] =>
  Array.from({ length: count }, (_, i) => valueAt(i));

export const isPatient = ({ y }: Sample): number => Number(y === "patient");

/** One row a person, the patients first. The target is `y`. */
export function people(patients: number, controls: number, more: (i: number) => Sample = () => ({})): Sample[] {
  return times(patients + controls, (i) => ({
    participant_id: `p${i}`,
    y: i < patients ? "patient" : "control",
    ...more(i),
  }));
}

/** Standard normal noise, plus `effect`. */
export function features(
  random: Stream,
  samples: Sample[],
  width: number,
  effect: (sample: Sample, feature: number) => number = () => 0,
): { matrix: Float32Array[] } {
  return {
    matrix: samples.map((sample) => new Float32Array(width).map((_, j) => random.normal() + effect(sample, j))),
  };
}

export const gridOf = (shape: Grid["shape"]): Grid => ({
  shape,
  affine: [
    [4, 0, 0, 0],
    [0, 4, 0, 0],
    [0, 0, 4, 0],
    [0, 0, 0, 1],
  ],
});

/** An effect: a standard normal pattern for each value of a column, such as each person or site. */
export function patternOf(random: Stream, column: string): (sample: Sample, feature: number) => number {
  const patterns = new Map<Level, number[]>();
  return (sample, feature) => {
    const pattern = patterns.getOrInsert(sample[column], []);
    pattern[feature] ??= random.normal();
    return pattern[feature];
  };
}

/** A study of one source, `x`. */
export function studyOf(samples: Sample[], x: Study["sources"][string], settings: Partial<Study> = {}): Study {
  return { samples, target: "y", sources: { x }, ...settings };
}

/** Measures `sets` studies, each with its own stream of data and its own seed for folds and permutations. */
export async function replicate<Result>(
  name: string,
  { sets, seed }: { sets: number; seed: number },
  simulate: (random: Stream) => Study,
  measure: (study: Study) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  for (let set = 0; set < sets; set++) {
    const random = stream(seed, "validation", name, set);
    results.push(await measure({ ...simulate(random), seed: random.below(2 ** 31) }));
  }
  return results;
}
