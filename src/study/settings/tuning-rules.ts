/** How much a study tunes, and whether anything reads its keys for tuning. */
import { learners } from "../../models/learners.ts";
import type { ModelSettings } from "../../models/settings.ts";
import { chainOf, pathCount } from "../../pipeline/select/chain.ts";
import type { PipelineSettings } from "../../pipeline/settings.ts";
import { asList } from "../document/fields.ts";
import type { Inputs } from "../inputs.ts";
import { resolveModel, resolvePipeline, type Sample } from "./defaults.ts";
import { checkGridSize } from "./limits.ts";
import { combinesKernels } from "./shorthands.ts";

const combinations = (values: unknown[]): number =>
  values.reduce<number>((count, value) => count * (Array.isArray(value) ? value.length : 1), 1);

const modelCount = (model: ModelSettings): number => combinations(Object.values(model));

const listedCount = ({ model, select }: PipelineSettings): number =>
  modelCount(model) * combinations(select.flatMap(({ keep, threshold, p }) => [keep, threshold, p]));

const isTuned = (settings: PipelineSettings): boolean =>
  listedCount(settings) > 1 ||
  settings.select.some(
    ({ method, keep, threshold }) => threshold === "search" || (method === "rfe" && keep === undefined),
  );

/** Inner folds also set the threshold between unequal groups, and calibrate probabilities. */
function mayAdjustScores({ model, select }: PipelineSettings): boolean {
  const { task, link, spread } = learners[model.type];
  return task === "classification" && (model.balance !== false || Boolean(link && (select.length || spread)));
}

function checkMetrics(inputs: Inputs, tuned: ModelSettings[], { classes }: Sample): void {
  const refuse = (message: string): undefined =>
    inputs.refuse(["validation", "tune_on"], "wrong-task", message, "Tune on `balanced_accuracy` or `auc`.");
  for (const metric of classes ? asList(inputs.study.validation?.tune_on) : []) {
    for (const { type, classes: handling } of tuned) {
      if (metric === "brier" && !learners[type].link)
        refuse(`\`brier\` needs probabilities, which \`${type}\` does not give.`);
      if (["sensitivity", "specificity"].includes(metric) && classes > 2 && handling !== "pairwise")
        refuse(`\`${metric}\` needs two classes, and there are ${classes}.`);
    }
  }
}

export function checkTuning(inputs: Inputs, sample: Sample): void {
  const { study } = inputs;
  const pipelines = Object.entries(study.sources).map(([name, source]) => {
    const settings = resolvePipeline(study, source, sample);
    checkGridSize(inputs, listedCount(settings), ["sources", name]);
    return settings;
  });
  const models = combinesKernels(study) ? [resolveModel(study, sample)] : [];
  for (const model of models) checkGridSize(inputs, modelCount(model), ["model"]);
  const tuned = [
    ...models.filter((model) => modelCount(model) > 1),
    ...pipelines.filter(isTuned).map(({ model }) => model),
  ];
  checkMetrics(inputs, tuned, sample);
  if (tuned.length) return;

  const remedy = "Remove it, or list several values to choose among, as in `C: [0.1, 1, 10]`.";
  if (study.validation?.tune_on !== undefined)
    inputs.refuse(["validation", "tune_on"], "unused-key", "Nothing is tuned.", remedy);
  if (study.validation?.inner && !study.combine && !pipelines.some(mayAdjustScores))
    inputs.refuse(["validation", "inner"], "unused-key", "Nothing here uses inner folds.", remedy);
}

/** The counts that `rfe` tries are known only once the features are. */
export function checkSearchSize(
  inputs: Inputs,
  name: string,
  { model, select }: PipelineSettings,
  width: number,
): void {
  checkGridSize(inputs, modelCount(model) * pathCount(chainOf(select, width)), ["sources", name]);
}
