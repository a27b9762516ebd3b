import { type FeatureStore, openFeatures } from "../../io/feature-store.ts";
import { createSimulator, type Simulation } from "../../mapping/univariate/monte-carlo.ts";
import { createBatchSearch, type NullDistribution, type Search } from "../../mapping/univariate/permutations.ts";
import type { Job } from "../../work.ts";

/** A unit is one batch of permutations. */
export const permuteMapsJob: Job<{ store: FeatureStore; search: Search }, number, NullDistribution> = {
  name: "permute-maps",
  prepare: ({ store, search }) => createBatchSearch(openFeatures(store), search),
};

export const simulateNoiseJob: Job<Simulation, number, number> = { name: "simulate-noise", prepare: createSimulator };
