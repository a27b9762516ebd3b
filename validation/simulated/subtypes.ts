/** Three subtypes of patient, each of which differs from the controls at one site in one of five image sources. */
import type { Stream } from "../../src/numeric/random.ts";
import { argmax, mean } from "../../src/numeric/vector.ts";
import type { Study } from "../../src/study/study.ts";
import { analyse, checksOf, type Outcome, percent, type Section } from "../section.ts";
import { meanWithError, standardError } from "./chance.ts";
import { gridOf, people, replicate, times } from "./data.ts";

const SIDE = 6;
const grid = gridOf([SIDE, SIDE, SIDE]);
/** By source, the corner of a planted cube of 2 × 2 × 2 voxels. The last two sources are noise. */
const CORNERS: Record<string, number[]> = { x0: [0, 0, 0], x1: [2, 3, 1], x2: [4, 1, 4] };

const isPlanted = (source: string, voxel: number): boolean =>
  CORNERS[source]?.every((corner, axis) => [0, 1].includes((Math.floor(voxel / SIDE ** axis) % SIDE) - corner)) ??
  false;

/** `size` is the effect in each planted voxel, in noise SDs. */
export function withSubtypes(random: Stream, size: number): Study {
  const samples = people(30, 30, (i) => ({ subtype: i < 30 ? `x${i % 3}` : "none" }));
  const sources = times(5, (k) => `x${k}`).map((source) => {
    const volumes = samples.map(({ subtype }) => {
      const effect = (voxel: number): number => (subtype === source && isPlanted(source, voxel) ? size : 0);
      return { grid, data: new Float32Array(SIDE ** 3).map((_, voxel) => random.normal() + effect(voxel)) };
    });
    return [source, { volumes }];
  });
  const validation = { folds: 5, repeats: 1 };
  return { samples, target: "y", sources: Object.fromEntries(sources), combine: "tree", validation };
}

export function recoveryOf({ models: { combined, ...single }, maps }: Outcome): {
  tree: number;
  best: number;
  /** Of the source that each training fold found best. */
  chosen: number;
  splitsOnAll: boolean;
  splitsOnNoise: boolean;
  peaks: boolean[];
} {
  const splits = combined.combination?.tree?.flatMap(({ split }) => split ?? []) ?? [];
  const planted = splits.filter(({ input }) => input in CORNERS);
  const tree = combined.metrics.balanced_accuracy as number;
  return {
    tree,
    best: Math.max(...Object.values(single).map(({ metrics }) => metrics.balanced_accuracy as number)),
    chosen: tree - (combined.combination?.gain.difference as number),
    splitsOnAll: new Set(planted.map(({ input }) => input)).size === Object.keys(CORNERS).length,
    splitsOnNoise: planted.length < splits.length,
    peaks: planted.map(({ input, map }) =>
      maps.some(({ name, volume }) => name === map && isPlanted(input, argmax(volume.data.map(Math.abs)))),
    ),
  };
}

export const subtypes: Section = {
  header: [
    "Effect in each voxel",
    "Data sets",
    "Tree",
    "Best source, in hindsight",
    "Best source, chosen in training",
    "Splits on all three",
    "Splits on noise",
    "Node maps that peak at the site",
  ],
  checks: checksOf({ "2 SD": 2, "3 SD": 3, "4 SD": 4 }, async (name, size, { sets = 50, seed }) => {
    const simulate = (random: Stream): Study => withSubtypes(random, size);
    const all = await replicate(name, { sets, seed }, simulate, async (study) => recoveryOf(await analyse(study)));
    const gains = all.map(({ tree, best }) => tree - best);
    const accuracies = (["tree", "best", "chosen"] as const).map((kind) => meanWithError(all.map((own) => own[kind])));
    const shares = [
      all.map((own) => own.splitsOnAll),
      all.map((own) => own.splitsOnNoise),
      all.flatMap(({ peaks }) => peaks),
    ];
    return [
      {
        cells: [name, sets, ...accuracies, ...shares.map((own) => percent(mean(own.map(Number))))],
        holds: mean(gains) > 3 * standardError(gains),
      },
    ];
  }),
};
