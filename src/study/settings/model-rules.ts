/** Settings that do not suit the target, or that the chosen model or selector would not read. */
import { learners } from "../../models/learners.ts";
import type { ModelSettings } from "../../models/settings.ts";
import { selectors } from "../../pipeline/select/selectors.ts";
import { asList } from "../document/fields.ts";
import type { KeyPath } from "../document/validate.ts";
import type { Inputs } from "../inputs.ts";
import type { Outcome } from "../samples/target.ts";
import { CLASS_METRICS, REGRESSION_METRICS } from "../schema/study.ts";
import type { Study, StudyPipeline } from "../study.ts";
import { resolveModel, type Sample, stated } from "./defaults.ts";
import { combineOf, hasImages, modelOf, stepsOf } from "./shorthands.ts";

const TWO_GROUP_METHODS = ["t-test", "mean-difference", "correlation"];

function isPairwise(study: Study): boolean {
  return [study, ...Object.values(study.sources)].some((keys) => modelOf(keys).classes === "pairwise");
}

function describeOutcome({ name, classes }: Outcome): string {
  return classes ? `"${name}" has ${classes.length} classes` : `"${name}" is a number to regress`;
}

function checkModel(inputs: Inputs, { type, ...keys }: ModelSettings, outcome: Outcome, at: KeyPath): void {
  const { task, kernels, parameters } = learners[type];
  if (task !== outcome.task) {
    const suited = Object.entries(learners).flatMap(([name, learner]) => (learner.task === outcome.task ? [name] : []));
    const remedy = `Choose one of ${suited.join(", ")}, or state the \`task\`.`;
    inputs.refuse(
      [...at, "type"],
      "wrong-task",
      `\`${type}\` is for ${task}, but ${describeOutcome(outcome)}.`,
      remedy,
    );
    return;
  }
  if (learners[type].oneClass && outcome.classes?.length !== 2 && keys.classes !== "pairwise") {
    inputs.refuse([...at, "type"], "wrong-task", `\`${type}\` needs two classes, but ${describeOutcome(outcome)}.`);
  }
  const kernel = keys.kernel ?? kernels[0];
  if (!kernels.includes(kernel)) inputs.refuse([...at, "kernel"], "bad-value", `\`${type}\` has no ${kernel} kernel.`);
  const whyUnused = (key: string): string | false => {
    if (key === "gamma" && kernels.includes("rbf")) return kernel !== "rbf" && "Only `kernel: rbf` reads `gamma`.";
    if (key === "balance") return !outcome.classes && "Regression has no groups to balance.";
    if (key === "classes")
      return (
        (outcome.classes?.length ?? 0) < 3 && `This is for three or more classes, but ${describeOutcome(outcome)}.`
      );
    return key !== "kernel" && !parameters.some((name) => name === key) && `\`${type}\` does not read \`${key}\`.`;
  };
  for (const key of Object.keys(keys)) {
    const reason = whyUnused(key);
    if (reason) inputs.refuse([...at, key], "unused-key", reason, "Remove it, or change the model.");
  }
}

function checkSelection(inputs: Inputs, keys: StudyPipeline, outcome: Outcome, at: KeyPath): void {
  stepsOf(keys).forEach(({ method, ...given }, index) => {
    const step = Array.isArray(keys.select) ? [...at, index] : at;
    const { keys: reads, tasks } = selectors[method];
    if (!tasks.includes(outcome.task)) {
      const suited = Object.entries(selectors).flatMap(([name, { tasks }]) =>
        tasks.includes(outcome.task) ? [name] : [],
      );
      const message = `\`${method}\` is not for ${outcome.task}, and ${describeOutcome(outcome)}.`;
      inputs.refuse([...step, "method"], "wrong-task", message, `Choose one of ${suited.join(", ")}.`);
    }
    const conflict = (key: string, message: string, remedy?: string): undefined =>
      inputs.refuse([...step, key], "conflicting-keys", message, remedy);
    if (TWO_GROUP_METHODS.includes(method) && (outcome.classes?.length ?? 0) > 2 && !isPairwise(inputs.study)) {
      conflict(
        "method",
        `\`${method}\` compares two classes, but ${describeOutcome(outcome)}.`,
        "Use `f-test`, or `classes: pairwise`.",
      );
    }
    if (method === "stepwise" && given.threshold === "search")
      conflict("threshold", "`stepwise` takes a number, or a list to tune.");
    if (method === "clusters" && index > 0) conflict("method", "`clusters` must be the first step.");
    if (given.floor !== undefined && given.keep !== undefined)
      conflict("floor", "`floor` bounds a count that is tuned, but `keep` states it.");
    for (const key of Object.keys(stated(given)).filter((key) => !reads.some((name) => name === key))) {
      inputs.refuse(
        [...step, key],
        "unused-key",
        `\`${method}\` does not read \`${key}\`.`,
        `It reads ${reads.join(", ")}.`,
      );
    }
  });
}

export function checkModels(inputs: Inputs, outcome: Outcome, sample: Sample): void {
  const { study } = inputs;
  const sources = Object.entries(study.sources);
  const scopes = [[study, []], ...sources.map(([name, source]) => [source, ["sources", name]])] as [
    StudyPipeline,
    KeyPath,
  ][];
  for (const [keys, at] of scopes) {
    if (keys.model) checkModel(inputs, resolveModel(keys, sample), outcome, [...at, "model"]);
    checkSelection(inputs, keys, outcome, [...at, "select"]);
  }
  for (const [name, source] of sources) {
    if (
      hasImages(source) ||
      !stepsOf({ select: source.select ?? study.select }).some(({ method }) => method === "clusters")
    )
      continue;
    inputs.refuse(
      ["sources", name],
      "conflicting-keys",
      "Selection by `clusters` needs images.",
      "Give this source its own `select`, or `select: []`.",
    );
  }

  for (const [name, { images, select = study.select }] of sources) {
    if (asList(images).length > 1 || !stepsOf({ select }).some(({ effect }) => effect === "interaction")) continue;
    inputs.refuse(
      ["sources", name],
      "conflicting-keys",
      "`effect: interaction` needs a list of `images`, one for each condition.",
    );
  }

  const suited: readonly string[] = outcome.classes ? CLASS_METRICS : REGRESSION_METRICS;
  for (const metric of asList(study.validation?.tune_on).filter((metric) => !suited.includes(metric))) {
    const message = `\`${metric}\` is not a metric of ${outcome.task}.`;
    inputs.refuse(["validation", "tune_on"], "wrong-task", message, `Choose from ${suited.join(", ")}.`);
  }
  if (study.prevalence !== undefined && outcome.classes?.length !== 2) {
    inputs.refuse(["prevalence"], "unused-key", `A prevalence needs two classes, but ${describeOutcome(outcome)}.`);
  }
  const method = combineOf(study)?.method;
  if (!outcome.classes && (method === "tree" || method === "logistic")) {
    const message = `\`${method}\` combines classifiers, but ${describeOutcome(outcome)}.`;
    inputs.refuse(["combine", "method"], "wrong-task", message, "Combine by `mean`, `kernel-sum` or `mkl`.");
  }
}
