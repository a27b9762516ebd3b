import { indices } from "../../numeric/vector.ts";
import type { SelectSettings } from "../settings.ts";
import type { Space } from "../space.ts";
import { type Cut, countOf, type SelectionLesson, type Stage } from "./selector.ts";
import { selectors } from "./selectors.ts";

/** Stages in a row. A path is one cut of each, numbered with the last stage's varying fastest. */
export type Chain = Stage[];

export function chainOf(steps: SelectSettings[], width: number): Chain {
  let most = width;
  return steps.map((settings) => {
    const stage = selectors[settings.method].stage(settings, most);
    // A cluster may hold any number of voxels.
    if (settings.summary !== "voxels") most = Math.max(...stage.cuts.map(({ keep = most }) => countOf(keep, most)));
    return stage;
  });
}

export const pathCount = (chain: Chain): number => chain.reduce((count, { cuts }) => count * cuts.length, 1);

/** Each stage's cut on one path. */
export function cutsOn(chain: Chain, path: number): Cut[] {
  return chain.map(({ cuts }, k) => cuts[Math.floor(path / pathCount(chain.slice(k + 1))) % cuts.length]);
}

/** The space at the end of one path, or else of every path in order. */
export function follow([stage, ...rest]: Chain, lesson: SelectionLesson, path?: number): Space[] {
  if (!stage) return [lesson.space];
  const later = pathCount(rest);
  const wanted = path === undefined ? [...indices(stage.cuts.length)] : [Math.floor(path / later)];
  const { rows, labels, classes, learn } = lesson;
  return stage
    .select(lesson, wanted)
    .flatMap((space) =>
      follow(rest, { space, rows, labels, classes, learn }, path === undefined ? path : path % later),
    );
}

/** The chain with finer cuts around those of a path, if any stage has them. */
export function refine(chain: Chain, path: number): Chain | undefined {
  const cuts = cutsOn(chain, path);
  return chain.some(({ around }) => around) ? chain.map((stage, k) => stage.around?.(cuts[k]) ?? stage) : undefined;
}
