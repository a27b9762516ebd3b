import type { SavedSpread } from "../models/learner.ts";
import { wholeRow } from "../numeric/features.ts";

import { identity } from "../numeric/matrix.ts";
import { pick, where } from "../numeric/vector.ts";
import { weightsOf } from "./importance.ts";
import { decisionsOf, type Learnt } from "./learn.ts";
import type { SavedModel } from "./saved.ts";
import type { Readout } from "./scores.ts";
import { centred } from "./steps/prepare.ts";
import { GaussianView } from "./view.ts";

/** A linear model becomes one weight for each feature, and keeps nobody's own features. */
export function saveLearnt(learnt: Learnt, readout: Readout): SavedModel {
  const { learner, linear, view, fits } = learnt;
  const space = centred(linear.space, linear.rows);
  const decisions = decisionsOf(learnt);
  const hasSpread = learner.spread !== undefined && !readout.slopes;
  const isNeeded = (i: number): boolean => hasSpread || decisions.some(({ coefficients }) => coefficients[i] !== 0);
  const support = where(linear.size, isNeeded);
  const isGaussian = view instanceof GaussianView;
  const spreadOf = (output: number): SavedSpread | undefined =>
    hasSpread ? learner.saveSpread?.(fits[output], isGaussian ? identity(view.size) : view.features()) : undefined;
  return {
    kind: "model",
    recipe: space.recipe(),
    gaussian: isGaussian
      ? { gamma: view.gamma, rows: Array.from(support, (i) => wholeRow(space.features(), linear.rows[i]).slice()) }
      : undefined,
    outputs: decisions.map((decision, k) => ({
      coefficients: isGaussian ? pick(decision.coefficients, support) : weightsOf(learnt, decision),
      bias: decision.bias,
      spread: spreadOf(k),
    })),
    readout,
  };
}
