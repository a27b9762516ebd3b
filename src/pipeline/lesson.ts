import type { Fitted } from "../models/learner.ts";
import { InputError } from "../problems.ts";
import { countClasses } from "../stats/priors.ts";
import type { Grid } from "./candidates.ts";
import type { Training } from "./estimator.ts";
import type { Input } from "./input.ts";
import { learn, type Targets, targetsOf } from "./learn.ts";
import type { SelectionLesson } from "./select/selector.ts";
import type { Space } from "./space.ts";
import { LinearView } from "./view.ts";

/** A ranking of features turns on small differences between weights, so its fits converge further than usual. */
const RANKING_TOLERANCE = 1e-4;

/** One training set of one input, ready for selection and fitting. */
export interface Prepared extends SelectionLesson {
  targets: Targets;
  /** The same training rows, in this space or in one that a selector made from it. */
  viewIn(space: Space): LinearView;
  /** What `learn` has found in each space. */
  ranked: WeakMap<Space, Fitted[]>;
}

export function prepareLesson(
  input: Input,
  training: Training,
  grid: Grid,
  classes: number,
  outer?: Prepared,
): Prepared {
  const view = input.view(training);
  const labels = input.labels(training);
  const { learner, parameters } = grid.typical;
  const counts = countClasses(labels, classes);
  if (labels.length < 2 || (learner.oneClass ? counts[0] === 0 : counts.includes(0))) {
    throw new InputError({
      code: "too-few-samples",
      message: "a class has no training sample",
      remedy: "Use fewer folds, or leave out a class that is this small or that lacks this source.",
    });
  }
  const targets = targetsOf(labels, classes, parameters.balance);
  const viewIn = (space: Space): LinearView => (space === view.space ? view : new LinearView(space, view.rows));
  const ranked = new WeakMap<Space, Fitted[]>();
  return {
    space: view.space,
    rows: view.rows,
    labels,
    classes,
    layout: input.layout,
    original: input.original,
    reuse:
      view.space === input.shared?.space
        ? { enclosing: outer, family: training.family, lease: input.shared.lease() }
        : undefined,
    targets,
    viewIn,
    ranked,
    learn(space, previous) {
      const options = { tolerance: RANKING_TOLERANCE, scoresOnly: true, previous };
      const learnt = learn(viewIn(space), targets, grid.typical, options);
      ranked.set(space, learnt.fits);
      return learnt;
    },
  };
}
