import type { Layout } from "../../image/types.ts";
import type { Task } from "../../models/settings.ts";
import type { Features } from "../../numeric/features.ts";
import type { Lease } from "../../numeric/scratch.ts";
import type { Learnt } from "../learn.ts";
import type { Amount, SelectSettings } from "../settings.ts";
import type { Space } from "../space.ts";

/** One value for each tunable key of a selection step. */
export interface Cut {
  keep?: Amount;
  threshold?: number;
  /** A threshold, as a share of the training set's largest statistic. */
  share?: number;
  p?: number;
}

/** What folds can share, where no step has given each a space of its own. */
export interface Reuse {
  /** In an inner fold: the enclosing training fold. */
  enclosing?: SelectionLesson;
  /** See `Training`. */
  family?: object;
  /** Where memory allows copies of the features to stay in scratch memory. */
  lease?: Lease;
}

/** The training rows that a selector may read, and their labels. */
export interface SelectionLesson {
  space: Space;
  rows: Int32Array;
  labels: Float64Array;
  /** The number of classes, or 0 for regression. */
  classes: number;
  /** What the columns are. Only the first step of a chain has it. */
  layout?: Layout;
  /** Beside `layout`: the source's own values, whose mean no scaling or confound has removed. */
  original?: Features;
  reuse?: Reuse;
  /** Fits the study's model to these rows in some other space, starting from a fit in a similar one. */
  learn(space: Space, previous?: Learnt): Learnt;
}

/** A step that reads labels to narrow a space. */
export interface Stage {
  /** The values to choose among, simplest first. They cannot depend on the labels. */
  cuts: Cut[];
  /** The spaces for the cuts at the indices `wanted`. Each is what it would be whatever else is wanted. */
  select(lesson: SelectionLesson, wanted: number[]): Space[];
  /** Says that not even an inner fold's last digits depend on the fold that encloses it. */
  ignoresEnclosing?: boolean;
  /** The same stage, with finer cuts around one of its own. */
  around?(cut: Cut): Stage;
}

export interface Selector {
  /** The keys that it reads, beside `method`. */
  keys: readonly (keyof SelectSettings)[];
  tasks: readonly Task[];
  /** `width` is the most features that can reach it. */
  stage(settings: SelectSettings, width: number): Stage;
}

/** From 1 to `width`. */
export function countOf(amount: Amount, width: number): number {
  const count = typeof amount === "number" ? amount : Math.round((Number.parseFloat(amount) * width) / 100);
  return Math.max(1, Math.min(width, count));
}

/** Every combination of the listed `keep`, `threshold` and `p`, the strictest first. */
export function listedCuts({ keep, threshold, p }: SelectSettings, width: number): Cut[] {
  const listed = <Value>(
    values: Value | Value[] | undefined,
    order: (value: Value) => number,
  ): (Value | undefined)[] =>
    values === undefined ? [undefined] : ([values].flat() as Value[]).sort((a, b) => order(a) - order(b));
  return listed(keep, (amount) => countOf(amount, width)).flatMap((keep) =>
    listed(threshold === "search" ? undefined : threshold, (value) => -value).flatMap((threshold) =>
      listed(p, (value) => value).map((p) => ({ keep, threshold, p })),
    ),
  );
}
