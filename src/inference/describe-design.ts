import { InputError, type Problem } from "../problems.ts";
import type { DesignSummary } from "../results/types.ts";
import { computeVarianceExplained, listAdjustedColumns } from "./adjustment.ts";
import { type Comparison, comparisonsOf } from "./derived-plans.ts";
import { createDesign, type Design } from "./design.ts";
import { findDomains } from "./domains.ts";
import { sizeProblems } from "./fold-sizes.ts";
import { variesWithinMost } from "./partitions.ts";
import { classCount, columnOf, type Plan } from "./plan.ts";
import { relationProblems } from "./relate.ts";
import { summariseSamplingUnit } from "./sampling-unit.ts";

export const DEFAULT_PERMUTATIONS = 1000;

/** Enough draws to notice that a conditional permutation often returns the real labels. */
const TRIAL_DRAW_COUNT = 40;
/** A draw that changes this many labels shows that the real ones hardly ever return. */
const MANY_CHANGED_LABELS = 20;
const MAX_UNCHANGED_FRACTION = 0.25;
const MAX_VARIANCE_EXPLAINED = 0.99;

/** Whether the confounds predict the target so well that conditional permutations keep returning the real labels. */
function isFrozenByConfounds(plan: Plan<unknown>, { dependence, scheme, labels }: Design): boolean {
  const { target } = plan;
  if (!dependence.confounds.length || scheme.labellingCount < TRIAL_DRAW_COUNT) return false;
  // The model's prior lets the labels of perfectly separated classes move a little, which tests nothing.
  const explained = target.levels && computeVarianceExplained(plan, listAdjustedColumns(plan.sources));
  if ((explained ?? 0) > MAX_VARIANCE_EXPLAINED) return true;
  let unchangedCount = 0;
  for (let permutation = 1; permutation <= TRIAL_DRAW_COUNT; permutation++) {
    const changedCount = labels(permutation).filter((label, sample) => label !== target.values[sample]).length;
    if (changedCount >= MANY_CHANGED_LABELS) return false;
    if (!changedCount) unchangedCount++;
  }
  return unchangedCount >= MAX_UNCHANGED_FRACTION * TRIAL_DRAW_COUNT;
}

function smallestP(plan: Plan<unknown>, { scheme }: Design): number {
  // Where swapping the two classes everywhere is one of the labellings, it scores as the real one does.
  const equivalent = classCount(plan) === 2 && scheme.isSymmetric ? 2 : 1;
  return Math.max(1 / (1 + (plan.permutations ?? DEFAULT_PERMUTATIONS)), equivalent / scheme.labellingCount);
}

/** A table that is sorted by its label looks like a design of few blocks, in which no result could be significant. */
export function checkInferredBlocks(plan: Plan<unknown>, design = createDesign(plan)): Problem[] {
  if (plan.permutations === 0 || plan.validation.block_by !== undefined || !design.dependence.blocks) return [];
  const byRows = createDesign({ ...plan, validation: { ...plan.validation, block_by: false } });
  const [blockP, rowP] = [design, byRows].map((candidate) =>
    smallestP({ ...plan, permutations: undefined }, candidate),
  );
  if (blockP <= 0.05 || rowP > 0.05) return [];
  return [
    {
      code: "ambiguous-blocks",
      key: "validation",
      message: `the rows form so few blocks of one "${plan.target.name}" that permuting whole blocks cannot give a p-value below ${blockP.toPrecision(2)}`,
      remedy:
        "If the rows are independent trials that were sorted, state `block_by: false`. If they are consecutive volumes, name the column of blocks in `block_by`, or set `permutations: 0`.",
    },
  ];
}

/** Throws an InputError for a design that cannot be run or tested. */
export function describeDesign(plan: Plan<unknown>): DesignSummary {
  const { target, subject, validation } = plan;
  const design = createDesign(plan);
  const folds = design.split(target.values);
  const problems = [...sizeProblems(plan, folds), ...relationProblems(plan)];
  if (plan.permutations !== 0 && (design.scheme.labellingCount < 2 || isFrozenByConfounds(plan, design))) {
    problems.push({
      code: "null-cannot-vary",
      key: "permutations",
      message: `${design.scheme.labellingCount < 2 ? "no" : "hardly any"} permutation can change "${target.name}" when ${design.scheme.description.replace("were", "are")}`,
      remedy:
        "The target is fully confounded with a block, a site or a confound, so the two cannot be told apart. Remove that column, or set `permutations: 0`.",
    });
  }
  problems.push(...checkInferredBlocks(plan, design));
  if (problems.length) throw new InputError(problems);
  const repeats = "repeats" in validation ? validation.repeats : 1;
  const count = (label: number): number => target.values.filter((value) => value === label).length;
  return {
    samples: target.values.length,
    people: new Set(subject.values).size,
    incomplete_samples: plan.incompleteSampleCount,
    classes: target.levels && Object.fromEntries(target.levels.map((level, label) => [level, count(label)])),
    validation,
    folds: folds.length / repeats,
    repeats,
    train_on: plan.trainOn?.description,
    domains: findDomains(plan)?.descriptions,
    sampling_unit: summariseSamplingUnit(design.dependence),
    within_people: design.withinPeople || undefined,
    within_most_people: variesWithinMost(target, subject) || undefined,
    splits_people:
      ("leave_out" in validation && variesWithinMost(columnOf(plan, validation.leave_out), subject)) || undefined,
    permutation_scheme: design.scheme.description,
    smallest_p: smallestP(plan, design),
  };
}

/** A study's design, and each of the analyses that it runs. */
export interface StudyDesign<Store> {
  design: DesignSummary;
  comparisons: (Comparison<Store> & { design: DesignSummary })[];
}

/** Throws an InputError where the study, or under `classes: pairwise` any of its pairs, cannot be run or tested. */
export function designStudy<Store>(plan: Plan<Store>): StudyDesign<Store> {
  const whole = describeDesign(plan);
  const comparisons = comparisonsOf(plan).map((own) => ({
    ...own,
    design: own.suffix ? describeDesign(own.plan) : whole,
  }));
  // A pair has fewer labellings than all classes together.
  return {
    design: { ...whole, smallest_p: Math.min(...comparisons.map(({ design }) => design.smallest_p)) },
    comparisons,
  };
}
