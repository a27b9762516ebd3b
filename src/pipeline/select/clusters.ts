import { clustersOfColumns } from "../../image/clusters.ts";
import { indicesReaching } from "../../image/magnitudes.ts";
import type { Mask } from "../../image/types.ts";
import type { Features } from "../../numeric/features.ts";
import { argmax, pickIndices } from "../../numeric/vector.ts";
import { InputError } from "../../problems.ts";
import { fQuantile } from "../../stats/distributions.ts";
import type { SelectSettings } from "../settings.ts";
import { withAverages, withColumns } from "../space.ts";
import { conditionsOf } from "./clusters-conditions.ts";
import { type Effect, interactionEffect, mainEffect, targetEffect } from "./clusters-effects.ts";
import { correctedExtent } from "./clusters-extent.ts";
import { type Cut, countOf, listedCuts, type SelectionLesson, type Selector } from "./selector.ts";

const DEFAULT_P = 0.001;

type Extent = NonNullable<SelectSettings["extent"]>;

interface Candidate {
  part: number;
  /** Columns of the effect's own parts. */
  columns: Int32Array;
  /** Whether it reaches both `p` and `extent`. */
  survives: boolean;
}

/** Every cluster at the cut, strongest peak first. Where no voxel reaches it, the strongest voxel alone. */
function candidatesOf({ parts, strengths, df, directions, resels }: Effect, p: number, extent: Extent): Candidate[] {
  const limit = df[1] > 0 ? 1 / (1 + df[1] / (df[0] * fQuantile(1 - p, ...df))) : Infinity;
  const passing = indicesReaching(strengths, limit);
  const columns = passing.length ? passing : Int32Array.of(argmax(strengths));
  const signs = directions(columns);
  const values = Float64Array.from(columns, (column, i) => (signs[i] < 0 ? -1 : 1) * strengths[column]);
  const fewest = parts.map(({ voxels }, part) =>
    extent === "corrected" ? correctedExtent(voxels.length, resels()[part], p, parts.length) : extent,
  );
  return clustersOfColumns(parts, columns, values, 6)
    .sort((a, b) => Math.abs(values[b.peak]) - Math.abs(values[a.peak]))
    .map(({ part, members }) => ({
      part,
      columns: pickIndices(columns, members),
      survives: passing.length > 0 && members.length >= fewest[part],
    }));
}

/** The strongest survivors of each set. If there are none at all, the cluster of the strongest peak stands in. */
function strongest(sets: Candidate[][], all: Candidate[], keep: Cut["keep"]): Int32Array[] {
  const kept = sets.flatMap((set) => {
    const surviving = set.filter(({ survives }) => survives);
    return surviving.slice(0, countOf(keep ?? "100%", surviving.length));
  });
  return (kept.length ? kept : [all[0]]).map(({ columns }) => columns);
}

/** For each cut, the groups of the source's columns to keep. */
type Finder = (
  lesson: SelectionLesson,
  original: Features,
  parts: Mask[],
  extent: Extent,
) => (cut: Cut) => Int32Array[];

function clustersByCut(effect: Effect, extent: Extent): (cut: Cut) => Candidate[] {
  const found = new Map<number, Candidate[]>();
  return ({ p = DEFAULT_P }) => found.get(p) ?? (found.set(p, candidatesOf(effect, p, extent)).get(p) as Candidate[]);
}

const ofTarget: Finder = (lesson, _, parts, extent) => {
  const clustersAt = clustersByCut(targetEffect(lesson, parts), extent);
  return (cut) => strongest([clustersAt(cut)], clustersAt(cut), cut.keep);
};

/** Each cluster gives one group of columns in every condition. */
const ofInteraction: Finder = (lesson, original, parts, extent) => {
  const conditions = conditionsOf(parts);
  const clustersAt = clustersByCut(interactionEffect(lesson, original, conditions), extent);
  return (cut) =>
    strongest([clustersAt(cut)], clustersAt(cut), cut.keep).flatMap((cluster) =>
      conditions.columns.map((columns) => pickIndices(columns, cluster)),
    );
};

/** Habes et al. (2013): each image's strongest activations, without any that overlaps a cluster of the interaction. */
const ofMain: Finder = (lesson, original, parts, extent) => {
  const clustersAt = clustersByCut(mainEffect(original, lesson.rows, parts), extent);
  const conditions = parts.length > 1 ? conditionsOf(parts) : undefined;
  const interactionsAt = conditions && clustersByCut(interactionEffect(lesson, original, conditions), extent);
  return (cut) => {
    const interacting = (interactionsAt?.(cut) ?? []).filter(({ survives }) => survives);
    const barred = new Set(
      interacting.flatMap((cluster) => conditions?.columns.flatMap((own) => [...pickIndices(own, cluster.columns)])),
    );
    const free = clustersAt(cut).filter(({ columns }) => !columns.some((column) => barred.has(column)));
    const byImage = parts.map((_, image) => free.filter(({ part }) => part === image));
    return strongest(byImage, free.length ? free : clustersAt(cut), cut.keep);
  };
};

const FINDERS = { target: ofTarget, main: ofMain, interaction: ofInteraction };

export const clusters: Selector = {
  keys: ["p", "extent", "keep", "effect", "summary"],
  tasks: ["classification", "regression"],
  stage(settings, width) {
    const { effect = "target", extent = "corrected", summary = "mean" } = settings;
    const cuts = listedCuts(settings, width);
    return {
      cuts,
      select(lesson, wanted) {
        const { space, layout, original } = lesson;
        if (layout?.kind !== "image" || !original) {
          const message = "`clusters` needs an image source, and must be its first selection step.";
          throw new InputError({ code: "select-clusters", key: "select.method", message });
        }
        const groupsAt = FINDERS[effect](lesson, original, layout.parts, extent);
        return wanted.map((index) => {
          const groups = groupsAt(cuts[index]);
          if (summary === "mean") return withAverages(space, groups, lesson.rows);
          const columns = Int32Array.from(groups.flatMap((group) => [...group])).sort();
          return withColumns(space, columns.length, () => columns);
        });
      },
    };
  },
};
