/** The sentences that a report leads with. */
import type { DesignSummary, ModelResult, Results } from "../results/types.ts";
import { describeTest, getChanceLevel, listTestedClasses } from "./chance.ts";
import type { Outcome } from "./figures/metric-axis.ts";
import { count, list, percent, quote, sentences } from "./format.ts";
import { describeGainConclusion } from "./gain.ts";
import { getTrainingDomainModel, type Lead } from "./leads.ts";
import { intervalText, leadingMetric, metricText, type Scores } from "./metrics.ts";

/** The leading metric in words, with its interval. Samples of one class have only a plain accuracy. */
export function describeScore(scores: Scores, { task }: Outcome, chance?: number): string {
  const isOneClass = task === "classification" && scores.metrics.balanced_accuracy === undefined;
  const name = isOneClass ? "accuracy" : leadingMetric(task);
  const asides = [
    scores.intervals[name] && `95% CI ${intervalText(scores, name)}`,
    chance !== undefined && !isOneClass && `chance is ${percent(chance, Number.isInteger(100 * chance) ? 0 : 1)}`,
    scores.metrics.r2 !== undefined && `R²\u00a0=\u00a0${metricText(scores, "r2")}`,
  ].filter(Boolean);
  const label = task === "regression" ? "an RMSE" : isOneClass ? "an accuracy" : "a balanced accuracy";
  return `${label} of ${metricText(scores, name)}${asides.length > 0 ? ` (${asides.join("; ")})` : ""}`;
}

function describeSubject({ model, among, hasBestScore, isComparable }: Lead, { combine }: Results): string {
  if (among > 1) {
    return hasBestScore && isComparable
      ? `The best of ${among} sources, “${model.source}”,`
      : `The source with the strongest evidence of ${among}, “${model.source}”,`;
  }
  if (model.source !== undefined) return `The model of “${model.source}”`;
  return combine
    ? `The model that combines ${count(combine.sources.length + combine.columns.length, "input")}`
    : "The combined model";
}

function describeTask(model: ModelResult, target: string): string {
  const classes = listTestedClasses(model);
  if (!classes.length) return `predicted ${target}`;
  return classes.length === 2
    ? `classified “${classes[1]}” versus “${classes[0]}”`
    : `classified ${classes.length === model.classes?.length ? "the " : ""}${classes.length} classes of ${target}`;
}

/** Folds hold out whole people, however many samples each has, unless `leave_out` splits them. */
function describeTestSet({ design, kind, same_sample }: Results): string {
  const isWholePeople =
    kind === "external" ? design.samples === design.people : design.people > 1 && !design.splits_people;
  const unit = isWholePeople ? "people" : "samples";
  if (same_sample) return `the ${unit} that it was trained on`;
  return `${kind === "external" ? "new" : "held-out"} ${unit}`;
}

function describeResult(subject: string, model: ModelResult, testSet: string, results: Results, test: string): string {
  if (model.samples === 0) return `${subject} had no data to predict in ${testSet}.`;
  const score = describeScore(model, results, getChanceLevel(model));
  if (model.classes && model.metrics.balanced_accuracy === undefined) {
    return sentences(
      `${subject} had ${score} in ${testSet}.`,
      `They are all of one class, “${listTestedClasses(model)[0]}”, so this cannot show whether it discriminates between ${list(model.classes.map(quote))}.`,
    );
  }
  return sentences(`${subject} ${describeTask(model, results.target)} in ${testSet} with ${score}.`, test);
}

export const describeTransfer = ({ training, transfer }: NonNullable<DesignSummary["domains"]>): string =>
  `This result is for transfer from ${training} to ${transfer}.`;

export const describeTrainingDomain = ({ training }: NonNullable<DesignSummary["domains"]>): string =>
  `This result is for the training domain, ${training}.`;

/** One paragraph or, under `train_on`, one for the transfer and then one for the training domain. */
export function describeFinding(lead: Lead, results: Results, isOneOfSeveral: boolean): string[] {
  const { model, among } = lead;
  const { domains } = results.design;
  const describe = (subject: string, scores: ModelResult): string =>
    sentences(
      (model.optimistic || results.same_sample) && "Optimistic estimate:",
      describeResult(
        subject,
        scores,
        describeTestSet(results),
        results,
        results.status === "observed"
          ? "The test against chance has not finished."
          : describeTest(scores, among > 1 || isOneOfSeveral),
      ),
    );
  const primary = sentences(
    describe(describeSubject(lead, results), model),
    model.combination && describeGainConclusion(model.combination.gain, model.optimistic),
  );
  if (!domains) return [primary];
  const trainingDomain = getTrainingDomainModel(model);
  // Under `classes: pairwise`, a pair of classes may have no transfer samples.
  if (!trainingDomain) return [sentences(describeTrainingDomain(domains), primary)];
  return [
    sentences(describeTransfer(domains), primary),
    sentences(describeTrainingDomain(domains), describe("The same model", trainingDomain)),
  ];
}
