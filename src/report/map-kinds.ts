import type { BrainMap, MapKind, Results } from "../results/types.ts";

interface MapStyle {
  title: string;
  /** For an axis or a colour bar. */
  quantity: string;
  meaning: string;
  /** Whether its values are shares, from 0 to 1. */
  share?: boolean;
}

/** In the order of showing: what can be read most safely comes first. */
export const MAP_KINDS: Record<MapKind, MapStyle> = {
  t: { title: "t map", quantity: "t", meaning: "The t statistic of each voxel's own test." },
  pattern: {
    title: "Pattern",
    quantity: "Pattern (arbitrary units)",
    meaning: "How each feature varies with the model's output. It is the safer guide to where the signal lies.",
  },
  weight: {
    title: "Weights",
    quantity: "Weight (arbitrary units)",
    meaning: "How much each feature moves the model's output, with all others held fixed.",
  },
  gmap: {
    title: "g map",
    quantity: "g (arbitrary units)",
    meaning: "The training samples, each weighted by the model's output for it. It shows how the groups lie.",
  },
  sensitivity: {
    title: "Sensitivity map",
    quantity: "Mean squared slope (arbitrary units)",
    meaning: "How strongly the output of a non-linear model responds to each feature, in either direction.",
  },
  selection: {
    title: "Selection",
    quantity: "Share of training folds",
    meaning: "The share of training folds in which each feature was selected.",
    share: true,
  },
  searchlight: {
    title: "Searchlight",
    quantity: "Cross-validated score",
    meaning: "The cross-validated score of a sphere around each voxel, not corrected for the number of spheres.",
  },
  node: {
    title: "Node map",
    quantity: "Node map (arbitrary units)",
    meaning: "The images of those who reach a split, each weighted by how far its output lies above the threshold.",
  },
  overlap: {
    title: "Overlap",
    quantity: "Share of analyses",
    meaning: "The share of the separate analyses that picked each voxel.",
    share: true,
  },
};

export const KIND_ORDER = Object.keys(MAP_KINDS) as MapKind[];

/** A name that adds a class, a part or a node to its model's is given whole. */
export function mapTitle({ name, model, kind }: BrainMap): string {
  return `${MAP_KINDS[kind].title}: ${name === `${model}_${kind}` ? model : name}`;
}

const WEIGHTS_CAUTION =
  "A weight is not an effect and not a test. The model uses all features together: one may get a large weight only " +
  "because it cancels noise elsewhere, and one that carries signal may get none because others carry the same. " +
  "If a model is no better than chance, its weights and patterns show noise.";

/** How to read the maps of a run, and what not to read into them. */
export function weightsGuide({ task, target, models }: Results): string {
  const positives = new Set(Object.values(models).map(({ classes }) => classes?.length === 2 && classes[1]));
  const [positive] = positives;
  const favouredClass = positives.size === 1 && positive ? `“${positive}”` : "the class that the map is for";
  const favoured = task === "regression" ? `higher “${target}”` : favouredClass;
  return `Where a weight or pattern is positive, larger values go with ${favoured}. ${WEIGHTS_CAUTION}`;
}
