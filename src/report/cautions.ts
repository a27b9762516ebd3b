/** The cautions that belong beside a report's finding. */
import type { GroupResults, Results } from "../results/types.ts";
import { describeLargeDrop } from "./adjustment.ts";
import { ALPHA, findNullShift, getChanceLevel, isBelowChance } from "./chance.ts";
import { fixed, list, pValue } from "./format.ts";
import type { Lead, NamedModel } from "./leads.ts";
import { intervalText, METRICS, merit, metricText } from "./metrics.ts";

export const OPTIMISTIC =
  "The published protocol trains the combiner on outputs of models that had seen its test people, so it scores above chance even on noise. Use it only to compare with the original study.";

export function describeBelowChance(
  { task, kind }: Pick<Results | GroupResults, "task" | "kind">,
  isTransfer: boolean,
): string {
  const fact =
    task === "regression"
      ? "A negative R² is worse than always predicting the mean."
      : "A result below chance is not a finding in reverse.";
  const reason = isTransfer
    ? "It can arise by luck, or because the transfer samples differ systematically from those that trained the model."
    : kind === "external"
      ? "It can arise by luck, or because the new data differ from the training data in scanner, processing or coding."
      : "It is common where there is little signal: the score varies by luck, and holding samples out tilts the rest the other way.";
  return `${fact} ${reason} Do not invert the predictions.`;
}

/** Labels that are shuffled within sites or confounds keep their association with those, and a model may score by it. */
function describeRaisedNull(model: NamedModel, { design }: Results): string | undefined {
  const shift = findNullShift(model);
  if (!shift || shift.excess < 0) return undefined;
  const average =
    getChanceLevel(model) === undefined
      ? `an R² of ${fixed(shift.excess, 2)}`
      : `a balanced accuracy of ${METRICS.balanced_accuracy.format(shift.meanScore)}`;
  return `Even when ${design.permutation_scheme}, the model averaged ${average}. So that much of its score can come from what the shuffling keeps. The p-value allows for this; the score does not.`;
}

/** A shift between the domains moves every prediction alike, which the leading metric counts as error. */
function describeTransferOffset(model: NamedModel): string | undefined {
  if (!model.evaluated_on) return undefined;
  if (!model.classes) {
    return "The transfer RMSE and R² include any systematic offset of the predictions in those samples, such as a brain-age gap. Judge the model's fit by the training domain, and test an offset with “relate”.";
  }
  const { auc, balanced_accuracy: accuracy } = model.intervals;
  if (!auc || !accuracy || model.classes.length > 2 || auc[0] <= 0.5 || accuracy[0] > 0.5) return undefined;
  return `The transfer AUC is ${metricText(model, "auc")} (95% CI ${intervalText(model, "auc")}), although the 95% CI of the balanced accuracy reaches chance. The scores may rank the classes correctly while the decision threshold does not transfer.`;
}

export function listCautions(leads: Lead[], results: Results): string[] {
  const models = leads.map(({ model }) => model);
  const { confounds_alone: confounds, design, status } = results;
  const belowChance = models.find(isBelowChance);
  return [
    status === "observed" && "These are interim results. Run the same command again to finish the permutations.",
    results.kind === "external" &&
      (results.same_sample
        ? "These people trained the model, so the figures say nothing about new people."
        : "This holds only if none of these people helped to train the model. Its own training data are recognised, but other data from the same people may not be, so make sure of that yourself."),
    design.splits_people &&
      !design.within_most_people &&
      `The same people both trained and tested the model, and ${design.within_people ? "most have" : "each has"} one ${results.target}, so it can score by recognising them. The p-value allows for that; the score does not. To judge new people, leave out whole people.`,
    models.some(({ optimistic }) => optimistic) && OPTIMISTIC,
    models.map((model) => !model.optimistic && describeRaisedNull(model, results)).find(Boolean),
    models.map(describeTransferOffset).find(Boolean),
    ...models.map((model) => describeLargeDrop(model, results.target, models.length > 1)),
    leads.some(({ among }) => among > 1) &&
      "A source that is chosen from several tends to look better than it is. A family-wise p-value allows for that choice; the score and its CI do not.",
    leads.some(({ among, isComparable }) => among > 1 && !isComparable) &&
      "The sources are missing for different people, so their scores are not directly comparable. The leading source has the highest lower limit of the 95% CI, among those with a family-wise p ≤ 0.05 if there are any.",
    leads.some(({ hasBestScore, isComparable }) => isComparable && !hasBestScore) &&
      "Another source has a better score, but its family-wise p-value is above 0.05.",
    leads.length > 1 &&
      models.some(({ p_value_familywise }) => p_value_familywise !== undefined) &&
      "The family-wise p-values allow for the number of sources, but not for the number of pairs of classes.",
    belowChance && describeBelowChance(results, belowChance.evaluated_on !== undefined),
    models.some(({ p_value }) => p_value !== null) &&
      design.smallest_p > ALPHA &&
      `This design and number of permutations cannot give a p-value below ${pValue(design.smallest_p)}, however strong the effect.`,
    confounds &&
      models.length === 1 &&
      confounds.samples === models[0].samples &&
      merit(confounds) >= merit(models[0]) &&
      !belowChance &&
      `The confounds alone (${list(confounds.columns)}) predict ${results.target} at least as well as the model does.`,
  ].filter((caution) => typeof caution === "string");
}
