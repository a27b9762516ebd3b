import type { CombinedFit, Evidence } from "../pipeline/combine/combiner.ts";
import { combiners } from "../pipeline/combine/combiners.ts";
import { innerEvidence } from "../pipeline/combine/evidence.ts";
import type { Training } from "../pipeline/estimator.ts";
import { inputOfSource } from "../pipeline/input.ts";
import { type ModelFit, modelEstimator } from "../pipeline/model-estimator.ts";
import { chainOf } from "../pipeline/select/chain.ts";
import type { Covariates } from "../pipeline/steps/encoding.ts";
import { InputError } from "../problems.ts";
import { createDesign, type Design } from "./design.ts";
import { classCount, columnOf, type Plan } from "./plan.ts";

export const COMBINED = "combined";

/** A plan, wired up for one thread. */
export interface Analysis {
  plan: Plan;
  design: Design;
  classes: number;
  /** The sources in order, then `combined` where there is one. */
  names: string[];
  /** Which of the sources are combined. */
  combined: number[];
  fitSource(source: number, training: Training): ModelFit;
  /** From every source's fit. Unless it is given other evidence, it learns from the inner folds. */
  fitCombined(training: Training, fits: ModelFit[], evidence?: () => Evidence): CombinedFit;
}

/** A fit that fails is an error which says where, and never a prediction at chance. */
export function naming<Result>(model: string, place: () => string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    const prefix = `${model === COMBINED ? "The combined model" : `Source "${model}"`} failed in ${place()}: `;
    if (!(error instanceof InputError)) throw new Error(prefix + (error as Error).message, { cause: error });
    throw new InputError(error.problems.map((problem) => ({ ...problem, message: prefix + problem.message })));
  }
}

export function createAnalysis(plan: Plan, cacheBytes: number, design = createDesign(plan)): Analysis {
  const { sources, combine: settings, model } = plan;
  const [classes, allowance] = [classCount(plan), { bytes: cacheBytes }];
  const goal = {
    classes,
    tuneOn: plan.validation.tune_on,
    prevalence: plan.prevalence,
    ownProbabilities: settings?.protocol === "published",
  };
  const covariates: Covariates = (name) => columnOf(plan, name);
  const grouping = { subject: plan.subject.values, cluster: design.dependence.cluster.values };
  const inputs = sources.map((source) => inputOfSource(source, covariates, classes, allowance, grouping));
  const estimators = sources.map(({ settings: { select, model } }, k) =>
    modelEstimator(inputs[k], chainOf(select, inputs[k].width), model, goal),
  );
  const names = sources.map(({ name }) => name);
  const combined = settings?.sources.map((name) => names.indexOf(name)) ?? [];
  const members = combined.map((k) => ({ input: inputs[k], testRows: sources[k].testRows }));
  const combine =
    settings &&
    combiners[settings.method]({ ...goal, settings, sources: members, model, covariates, grouping, allowance });
  return {
    plan,
    design,
    classes,
    names: combine ? [...names, COMBINED] : names,
    combined,
    fitSource: (source, training) => estimators[source](training),
    fitCombined(training, fits, evidence) {
      if (!combine) throw new Error("The study has no combiner");
      const own = combined.map((k) => fits[k]);
      const fromInnerFolds = (): Evidence =>
        innerEvidence(
          training,
          own.map((fit) => fit.innerPrediction()),
        );
      return combine(training, own, evidence ?? fromInnerFolds);
    },
  };
}
