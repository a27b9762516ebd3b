import { type Analysis, COMBINED, createAnalysis, naming } from "../inference/analysis.ts";
import type { Plan } from "../inference/plan.ts";
import type { Choices, Training } from "../pipeline/estimator.ts";
import type { FitRecord } from "../pipeline/fit-record.ts";
import type { ModelFit } from "../pipeline/model-estimator.ts";
import type { SavedPredictor } from "../pipeline/saved.ts";
import type { TreeNodeResult } from "../results/types.ts";
import { boundaryMaps, type FeatureMap, patternMaps } from "./feature-maps.ts";
import { describeTree } from "./tree-maps.ts";

/** A model that was trained on everyone. */
export interface FinalModel {
  predictor: SavedPredictor;
  choices: Choices;
  record: FitRecord;
  maps: FeatureMap[];
  contributions?: Record<string, number>;
  tree?: TreeNodeResult[];
}

const place = (): string => "the final fit";

function finalCombination(analysis: Analysis, training: Training, fits: ModelFit[]): FinalModel {
  const { save, choices, getRecord, contributions, stacked, joint } = analysis.fitCombined(training, fits);
  const rule = stacked?.stack.rule;
  const tree = stacked && rule?.kind === "tree" ? describeTree(analysis, fits, stacked, rule.tree) : undefined;
  return {
    predictor: save(),
    choices: choices(),
    record: getRecord(),
    contributions: contributions(),
    tree: tree?.nodes,
    maps: tree?.maps ?? (joint ? boundaryMaps(joint.learnt(), analysis.plan.target.levels) : []),
  };
}

/** For each source, and then for their combination. With everyone in training, the published protocol has no meaning. */
export function trainFinalModels(plan: Plan): FinalModel[] {
  const analysis = createAnalysis({ ...plan, combine: plan.combine && { ...plan.combine, protocol: "nested" } }, 0);
  const { design } = analysis;
  const { levels, values } = plan.target;
  const training = design.everyone(values);
  const fits: ModelFit[] = [];
  const models = plan.sources.map(({ name }, k) =>
    naming(name, place, (): FinalModel => {
      const fit = analysis.fitSource(k, training);
      fits.push(fit);
      const maps = [...boundaryMaps(fit.learnt(), levels), ...patternMaps(fit, levels)];
      return { predictor: fit.save(), choices: fit.choices(), record: fit.getRecord(), maps };
    }),
  );
  return plan.combine ? [...models, naming(COMBINED, place, () => finalCombination(analysis, training, fits))] : models;
}
