/** Folds that leave too little to train on, found before anything is fitted. */
import { learners } from "../models/learners.ts";
import type { ModelSettings } from "../models/settings.ts";
import { groupIndices, pick } from "../numeric/vector.ts";
import { gridOf } from "../pipeline/candidates.ts";
import type { PipelineSettings } from "../pipeline/settings.ts";
import type { Problem } from "../problems.ts";
import { getLeftOutName } from "./dependence.ts";
import type { Fold } from "./design.ts";
import { classCount, columnOf, type Plan } from "./plan.ts";

const tooSmall = (message: string, remedy: string): Problem[] => [
  { code: "too-few-samples", key: "validation", message, remedy },
];

/** A one-class model can do without positives, unless something else is learnt from the labels. */
function needsPositives({ combine, model: shared }: Plan<unknown>, { model, select }: PipelineSettings): boolean {
  const isPlain = (own: ModelSettings): boolean =>
    learners[own.type].oneClass === true && gridOf(own).candidates.length === 1;
  return (
    !isPlain(model) ||
    select.length > 0 ||
    (combine !== undefined && !(combine.method === "kernel-sum" && isPlain(shared)))
  );
}

/** The first source that some fold leaves with too few training samples of a class. */
function starvation(plan: Plan<unknown>, folds: Fold[], label: number, name: string): Problem[] {
  const classes = classCount(plan);
  const fewest = classes ? 2 : 3;
  for (const { name: source, testRows, settings } of plan.sources) {
    if (label > 0 && !needsPositives(plan, settings)) continue;
    const isStarved = ({ training: { samples, labels } }: Fold): boolean =>
      samples.filter((sample, i) => testRows[sample] >= 0 && (!classes || labels[i] === label)).length < fewest;
    const starved = folds.find(isStarved);
    if (!starved) continue;
    const having = testRows.includes(-1) ? ` with the source "${source}"` : "";
    return tooSmall(
      `${name} has fewer than ${fewest} training samples${having} when fold ${starved.index + 1} is held out`,
      learners[settings.model.type].oneClass && label > 0
        ? "Selection, tuning and combining need both classes: drop them, or `train_on`."
        : "Check `leave_out` and `train_on`: what is left must hold every class. The other samples of a held-out person, and their relatives, do not train.",
    );
  }
  return [];
}

export function sizeProblems(plan: Plan<unknown>, folds: Fold[]): Problem[] {
  const { target, subject, validation } = plan;
  const peopleIn = (samples: ArrayLike<number>): number => new Set(Array.from(samples, (i) => subject.values[i])).size;
  if ("leave_out" in validation && folds.length < 2) {
    return tooSmall(`"${validation.leave_out}" has only one value`, "Leave out a column with several values.");
  }
  if ("folds" in validation && new Set(subject.values).size === 1) {
    return tooSmall(
      "the study has one person, and folds keep each person whole",
      "Leave out that person's runs in turn, as in `validation: { leave_out: run }`.",
    );
  }
  const inner = getLeftOutName(validation.inner);
  const cannotSplit = ({ training }: Fold): boolean =>
    inner !== undefined && new Set(pick(columnOf(plan, inner).values, training.samples)).size === 1;
  if (folds.some(cannotSplit)) {
    return tooSmall(`"${inner}" has only one value within a training fold`, "Give `inner` another column, or `folds`.");
  }
  const groups = groupIndices(target.values.length, (i) => (classCount(plan) ? target.values[i] : 0));
  return [...groups].flatMap(([label, samples]) => {
    const name = classCount(plan) ? `class "${target.levels?.[label]}"` : "the study";
    if ("folds" in validation && peopleIn(samples) < validation.folds) {
      return tooSmall(
        `${name} has ${peopleIn(samples)} people, which is too few for ${validation.folds} folds`,
        "Use fewer folds, `leave_out`, or `where` to leave a small class out.",
      );
    }
    return starvation(plan, folds, label, name);
  });
}
