import type { Fitted } from "./learner.ts";
import type { View } from "./view.ts";

/** One score for every row: what there is to learn where the features, or the target, do not vary. */
export function constantFit(view: View, bias: number): Fitted {
  const basis = view.width < view.size ? "features" : "samples";
  return { decisions: [{ basis, coefficients: new Float64Array(Math.min(view.width, view.size)), bias }] };
}
