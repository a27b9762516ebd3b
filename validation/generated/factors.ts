/** The seeded generator of study designs: every level of a factor is used equally often, crossed at random with the others. */
import { stream } from "../../src/numeric/random.ts";

/** A level that is listed twice is used twice as often. */
const FACTORS = {
  task: ["classification", "classification", "regression"],
  peopleCount: [40, 60, 80],
  /** The fraction of people in the smaller group, of the target and of the related column. */
  minorityFraction: [0.5, 0.25],
  /** The smaller group's noise SD over the larger one's. For a continuous column, the factor over two of its SDs. */
  sdRatio: [1, 1, 1.5],
  noise: ["normal", "normal", "skewed", "outliers"],
  structure: [
    "independent",
    "independent",
    "visits",
    "unequal visits",
    "converters",
    "families",
    "conditions",
    "blocks",
  ],
  confoundCount: [0, 0, 1, 2, 3, 4, 5],
  sites: ["none", "none", "confounds", "harmonise", "leave_out"],
  missing: ["none", "none", "features", "confound"],
  related: ["groups", "groups", "continuous"],
  analysis: [
    "linear",
    "linear",
    "linear",
    "linear",
    "default",
    "rbf",
    "selection",
    "family-wise",
    "stacking",
    "train_on",
  ],
} as const;

export type Design = { -readonly [Name in keyof typeof FACTORS]: (typeof FACTORS)[Name][number] };

export const PLAIN_DESIGN: Design = {
  task: "classification",
  peopleCount: 60,
  minorityFraction: 0.5,
  sdRatio: 1,
  noise: "normal",
  structure: "independent",
  confoundCount: 0,
  sites: "none",
  missing: "none",
  related: "groups",
  analysis: "linear",
};

/** Replaces the levels that have no meaning beside the others. */
function resolveConflicts(design: Design): Design {
  const resolved = { ...design };
  const isWithinPeople = design.structure === "conditions" || design.structure === "blocks";
  if (isWithinPeople) resolved.task = "classification";
  if (design.structure === "blocks") Object.assign(resolved, { confoundCount: 0, sites: "none" });
  if (design.missing === "confound" && !resolved.confoundCount) resolved.missing = "features";
  // A Gaussian process on hundreds of rows would take most of the time, and the level of a test does not depend on it.
  if (design.analysis === "default" && design.structure !== "independent" && design.structure !== "families")
    resolved.analysis = "linear";
  if (design.analysis === "stacking" && resolved.task === "regression") resolved.analysis = "family-wise";
  if (design.analysis === "train_on") {
    if (design.structure === "blocks") resolved.analysis = "linear";
    else Object.assign(resolved, { related: "groups", peopleCount: 80 });
  }
  return resolved;
}

export function generateDesigns(designCount: number, seed: number): Design[] {
  const columns = Object.entries(FACTORS).map(([name, levels]) => {
    const cycled = Array.from({ length: designCount }, (_, index) => levels[index % levels.length]);
    return [name, stream(seed, "designs", name).shuffle(cycled)] as const;
  });
  return Array.from({ length: designCount }, (_, index) =>
    resolveConflicts(Object.fromEntries(columns.map(([name, levels]) => [name, levels[index]])) as Design),
  );
}

/** The levels in which a design differs from the plain one. */
export function describeDesign(design: Design): string {
  const {
    task,
    peopleCount,
    minorityFraction,
    sdRatio,
    noise,
    structure,
    confoundCount,
    sites,
    missing,
    related,
    analysis,
  } = design;
  return [
    task,
    structure === "blocks" ? "1 person" : `${peopleCount} people`,
    structure !== "independent" && structure,
    minorityFraction !== 0.5 && "1:3",
    sdRatio !== 1 && `SD ratio ${sdRatio}`,
    noise !== "normal" && noise,
    confoundCount > 0 && `confounds: ${confoundCount}`,
    sites !== "none" && `site in ${sites}`,
    missing !== "none" && `missing ${missing}`,
    structure !== "blocks" && related === "continuous" && "continuous relation",
    analysis !== "linear" && analysis,
  ]
    .filter(Boolean)
    .join(", ");
}
