/** Finds the parts of a saved model that are individual subjects' data. */
import type { Recipe, SavedPredictor } from "./saved.ts";
import type { Step } from "./steps/step.ts";

function listSteps(recipe: Recipe): Step[] {
  if ("source" in recipe) return [];
  return "join" in recipe ? recipe.join.flatMap(listSteps) : [recipe.step, ...listSteps(recipe.from)];
}

function listRareColumns(step: Step): string[] {
  if (step.kind === "regress") return step.encoding.rare_columns ?? [];
  if (step.kind !== "harmonise") return [];
  return [...(step.has_rare_sites ? [step.by] : []), ...(step.preserved.rare_columns ?? [])];
}

export interface IndividualData {
  hasSupportRows: boolean;
  /** The adjusted columns in which a level of one or two subjects has an effect of its own. */
  rareColumns: string[];
}

export function findIndividualData(predictors: SavedPredictor[]): IndividualData {
  const models = predictors.flatMap((predictor) => (predictor.kind === "model" ? [predictor] : predictor.sources));
  return {
    hasSupportRows: models.some(({ gaussian }) => gaussian !== undefined),
    rareColumns: [...new Set(models.flatMap(({ recipe }) => listSteps(recipe).flatMap(listRareColumns)))],
  };
}
