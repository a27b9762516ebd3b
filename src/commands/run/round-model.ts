import { type FeatureStore, openFeatures } from "../../io/feature-store.ts";
import type { Recipe, SavedModel } from "../../pipeline/saved.ts";
import type { TrainedModel } from "../../results/trained-model.ts";
import { roundWeights } from "./round-weights.ts";

function listSourceNames(recipe: Recipe): string[] {
  if ("source" in recipe) return [recipe.source];
  return "join" in recipe ? recipe.join.flatMap(listSourceNames) : listSourceNames(recipe.from);
}

/**
 * Rounds the weights of the few-valued sources, whose features are in `stores` by name. Those that keep exact weights in
 * some predictor are marked as `few_valued`.
 */
export function roundFewValuedSources(model: TrainedModel, stores: Map<string, FeatureStore>): TrainedModel {
  const exactNames = new Set<string>();
  function roundModel(saved: SavedModel): SavedModel {
    const names = listSourceNames(saved.recipe).filter((name) => stores.has(name));
    const store = stores.get(names[0]);
    const rounded = store && roundWeights(saved, openFeatures(store));
    if (!rounded) for (const name of names) exactNames.add(name);
    return rounded ?? saved;
  }
  const models = model.models.map(({ predictor, ...named }) => ({
    ...named,
    predictor:
      predictor.kind === "model" ? roundModel(predictor) : { ...predictor, sources: predictor.sources.map(roundModel) },
  }));
  const sources = model.sources.map((source) =>
    exactNames.has(source.name) ? { ...source, few_valued: true as const } : source,
  );
  return { ...model, sources, models };
}
