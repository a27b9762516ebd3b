/** One source's settings, in words. */

import { learners } from "../../models/learners.ts";
import type { ModelSettings, ModelType } from "../../models/settings.ts";
import { PENALTY_METHODS, type PenaltyMethod, type Procedure } from "../../pipeline/fit-record.ts";
import type { PipelineSettings, Scale, SelectMethod, SelectSettings } from "../../pipeline/settings.ts";
import { AUTO_CAP_SDS } from "../../pipeline/steps/cap.ts";
import { list, plain, sentences } from "../format.ts";
import { describeStep } from "./procedure.ts";
import type { Cite, Work } from "./references.ts";

const MODELS: Record<ModelType, [name: string, work?: Work]> = {
  gpc: [
    "a Gaussian process classifier with a probit likelihood and expectation propagation",
    "Rasmussen & Williams, 2006",
  ],
  svm: ["a support vector machine", "Cortes & Vapnik, 1995"],
  lda: ["linear discriminant analysis", "Fisher, 1936"],
  logistic: ["penalised logistic regression"],
  rvm: ["a relevance vector machine", "Tipping, 2001"],
  "one-class": ["a one-class support vector machine", "Schölkopf et al., 2001"],
  gpr: ["Gaussian process regression", "Rasmussen & Williams, 2006"],
  rvr: ["relevance vector regression", "Tipping, 2001"],
  ridge: ["ridge regression", "Hoerl & Kennard, 1970"],
  svr: ["support vector regression", "Smola & Schölkopf, 2004"],
};

const SELECTORS: Record<SelectMethod, [name: string, work?: Work]> = {
  "t-test": ["a t-test"],
  "f-test": ["an F-test"],
  "mean-difference": ["the difference of class means"],
  correlation: ["correlation with the target"],
  rfe: ["recursive feature elimination", "Guyon et al., 2002"],
  stepwise: ["stepwise entry on Wilks' λ"],
  clusters: ["clusters of a voxel-wise test"],
};

const SCALES: Record<Scale, string> = { centre: "centred", "z-score": "z-scored", "min-max": "min–max scaled" };

function named([name, work]: [string, Work?], cite: Cite): string {
  return work ? `${name} ${cite(work)}` : name;
}

/** Settings by their keys in the study file, so that a reader can repeat them. */
function settingsText(settings: object): string {
  const valueText = (value: unknown): string => (typeof value === "number" ? plain(value) : String(value));
  const stated = Object.entries(settings).flatMap(([key, value]) => {
    if (value === undefined) return [];
    const values = [value].flat().map(valueText);
    if (key === "step") return `step = ${values.join(" then ")}`;
    if (key === "keep" && values.length === 1) return `${values[0]} kept`;
    const name = key === "keep" ? "the number kept" : key;
    if (value === "search") return `${name} tuned from coarse to fine`;
    return values.length > 1 ? `${name} tuned over {${values.join(", ")}}` : `${name} = ${values[0]}`;
  });
  return stated.length > 0 ? `, with ${list(stated)}` : "";
}

/** The completions of "Its penalty …". */
const PENALTY_CLAUSES: Record<PenaltyMethod, string> = {
  evidence: "maximised the marginal likelihood under a weak prior",
  "evidence-without-prior": "maximised the marginal likelihood",
  "cluster-evidence":
    "maximised the marginal likelihood of ridge regression on each participant's or family's mean, under a weak prior",
  "inner-folds":
    "was selected by grouped inner cross-validation of ridge regression, as the training rows were not independent",
};

/** What a model's description depends on, beside its settings. */
export interface ModelContext {
  /** The number of classes that one model discriminates, or 0 for regression. */
  classCount: number;
  procedures: Procedure[];
}

/** The steps that a source's model and a combiner have in common. */
export function describeOutputSteps(procedures: Procedure[]): string {
  return sentences(
    describeStep(procedures, (record) => record.classes_weighted, "The classes were weighted to count equally"),
    describeStep(
      procedures,
      (record) => record.recalibrated,
      "Its probabilities came from a logistic curve fitted to the scores of inner cross-validation, which changes no predicted class",
    ),
  );
}

export function modelText(
  role: string,
  model: ModelSettings,
  { classCount, procedures }: ModelContext,
  cite: Cite,
): string {
  const { type, kernel, classes: _, balance, prior: _prior, penalty: _penalty, ...parameters } = model;
  const { kernels, parameters: reads, multiclass } = learners[type];
  const isGaussian = (kernel ?? kernels[0]) === "rbf";
  const hasKernel = type !== "lda" && type !== "logistic";
  const unstated = (["C", "epsilon", "gamma"] as const).filter(
    (name) => reads.includes(name) && model[name] === undefined && (name !== "gamma" || isGaussian),
  );
  const describePenalty = (method: PenaltyMethod): string | undefined => {
    const hasHyperparameters = method.startsWith("evidence") && (type === "gpc" || type === "gpr");
    const subject = type === "lda" ? "shrinkage" : hasHyperparameters ? "hyperparameters" : "penalty";
    return describeStep(procedures, ({ penalty }) => penalty === method, `Its ${subject} ${PENALTY_CLAUSES[method]}`);
  };
  return sentences(
    `The ${role} was ${named(MODELS[type], cite)}${isGaussian ? " on a Gaussian kernel" : hasKernel ? " on a linear kernel" : ""}${settingsText(parameters)}.`,
    unstated.length > 0 && `Its ${list(unstated)} followed from the scale of the training data.`,
    ...PENALTY_METHODS.map(describePenalty),
    describeStep(
      procedures,
      (record) => record.subjects_weighted,
      "Participants had equal total weight, whatever their number of rows",
    ),
    classCount > 2 && (multiclass ? "It modelled all classes jointly." : "Each class was fitted against the rest."),
    balance === false && "No allowance was made for unequal classes.",
    describeOutputSteps(procedures),
  );
}

function describeCap(cap: PipelineSettings["cap"], procedures: Procedure[]): string | undefined {
  if (cap !== "auto") {
    return cap === undefined
      ? undefined
      : `Values were winsorised at ${cap} standard deviations from the training mean.`;
  }
  return sentences(
    describeStep(
      procedures,
      ({ capped }) => capped,
      `Values were winsorised at ${AUTO_CAP_SDS} standard deviations from the training mean, both estimated without outliers`,
    ),
    describeStep(
      procedures,
      ({ capped }) => !capped,
      "Values were not winsorised where the marginal likelihood of the training data clearly favoured that",
    ),
  );
}

export function pipelineText(
  { cap, scale, select, model, confounds, confound_model, harmonise }: PipelineSettings,
  context: ModelContext,
  cite: Cite,
): string {
  const selector = ({ method, ...settings }: SelectSettings): string =>
    named(SELECTORS[method], cite) + settingsText(settings);
  // Without `confound_model`, the settings are those of a format-1 model, whose ComBat did not preserve the confounds.
  const preservedNames = new Set([...(harmonise?.preserve ?? []), ...(confound_model ? confounds : [])]);
  if (harmonise) preservedNames.delete(harmonise.by);
  const preserved = preservedNames.size ? `, preserving ${list([...preservedNames])}` : "";
  const capText = describeCap(cap, context.procedures);
  const capPosition = cap !== "auto" ? "last" : harmonise?.new_site === "adapt" ? "after ComBat" : "first";
  return sentences(
    capPosition === "first" && capText,
    harmonise &&
      `Differences between levels of ${harmonise.by} were removed by ComBat ${cite("Johnson et al., 2007")}${preserved}.`,
    harmonise &&
      `Any level that was absent from training ${harmonise.new_site === "adapt" ? "was adjusted from its own unlabelled samples" : "got the pooled training parameters, which leave it as it is"}.`,
    capPosition === "after ComBat" && capText,
    confounds.length > 0 &&
      (confound_model === "spline"
        ? `Effects of ${list(confounds)} were regressed out, with natural cubic splines for any continuous confound, as far as the sample size allowed.`
        : `Linear effects of ${list(confounds)} were regressed out.`),
    describeStep(
      context.procedures,
      ({ levels_pooled }) => levels_pooled,
      "Levels of a confound or site with fewer than three people in the training data were pooled, with each other or with the commonest level",
    ),
    capPosition === "last" && capText,
    `Features were ${SCALES[scale]}${select.length > 0 ? ` and selected by ${select.map(selector).join(", and then by ")}` : ""}.`,
    modelText("model", model, context, cite),
  );
}
