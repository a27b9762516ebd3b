import { learners } from "../models/learners.ts";
import type { ModelSettings, Parameters } from "../models/settings.ts";
import type { RowDependence } from "./dependent-rows.ts";
import type { Candidate } from "./learn.ts";

/** The tunable parameters, outermost first, each with the sign that sorts its values from simple to flexible. */
const TUNABLE = { gamma: 1, C: 1, alpha: -1, epsilon: -1, nu: -1, shrinkage: -1 } as const;

type TunableName = keyof typeof TUNABLE;

function listedValues(model: ModelSettings): [TunableName, Parameters[TunableName][]][] {
  return (Object.keys(TUNABLE) as TunableName[]).flatMap((name) => {
    const values = model[name];
    return Array.isArray(values)
      ? [[name, values.toSorted((a, b) => TUNABLE[name] * (Number(a) - Number(b)) || 0)]]
      : [];
  });
}

export interface Grid {
  /** Every combination of the listed values, simplest first. */
  candidates: Candidate[];
  /** The middle value of each list, with which a selector that needs a model ranks the features. */
  typical: Candidate;
  tuned: TunableName[];
}

export function gridOf(model: ModelSettings, dependence?: RowDependence): Grid {
  const learner = learners[model.type];
  const lists = listedValues(model);
  const combinations = lists.reduce(
    (partial, [name, values]) => partial.flatMap((chosen) => values.map((value) => ({ ...chosen, [name]: value }))),
    [model as Parameters],
  );
  const middles = Object.fromEntries(lists.map(([name, values]) => [name, values[(values.length - 1) >> 1]]));
  const allowsForDependence = model.prior !== false && model.penalty !== "evidence";
  const createCandidate = (parameters: Parameters): Candidate => ({
    learner,
    parameters,
    dependence: allowsForDependence && learner.maximisesEvidence?.(parameters) ? dependence : undefined,
  });
  return {
    candidates: combinations.map(createCandidate),
    typical: createCandidate({ ...(model as Parameters), ...middles }),
    tuned: lists.map(([name]) => name),
  };
}
