import type { Grid } from "./candidates.ts";
import { type InnerFold, outputsFor } from "./estimator.ts";
import type { Input } from "./input.ts";
import { type Candidate, type Learnt, learn, scoresOf } from "./learn.ts";
import { type Prepared, prepareLesson } from "./lesson.ts";
import { joinScores, pickScores, type Scores } from "./scores.ts";
import { type Chain, follow } from "./select/chain.ts";

/** What is tried on the inner folds of one training set. */
export interface Trial {
  input: Input;
  grid: Grid;
  chain: Chain;
  outer: Prepared;
  /** Says that no setting is judged by its learner's own probabilities. */
  scoresOnly?: boolean;
}

function scoreEverySetting(
  { input, grid, chain, outer, scoresOnly }: Trial,
  { training }: InnerFold,
  samples: Int32Array,
): Scores[] {
  const lesson = prepareLesson(input, training, grid, outer.classes, outer);
  return follow(chain, lesson).flatMap((space) => {
    const view = lesson.viewIn(space);
    const known = scoresOnly && grid.candidates.length === 1 ? lesson.ranked.get(space) : undefined;
    let previous: Learnt | undefined;
    return grid.candidates.map((candidate) => {
      const learnt = learn(view, lesson.targets, candidate, { previous, known, scoresOnly });
      previous = learnt;
      return input.score(samples, (rows) => scoresOf(learnt, rows));
    });
  });
}

function scoreOnceForTwins(trial: Trial, fold: InnerFold): Scores[] {
  const [first] = trial.chain;
  const isOrderFree = !first || first.ignoresEnclosing;
  if (!fold.twin || !(fold.twin.isInOrder || isOrderFree)) return scoreEverySetting(trial, fold, fold.held);
  const { store, samples } = fold.twin;
  const key = `${trial.input.name}/${fold.twin.key}`;
  const left = store.get(key) as { samples: Int32Array; scores: Scores[] } | undefined;
  const both = left ?? { samples, scores: scoreEverySetting(trial, fold, samples) };
  if (left) store.delete(key);
  else store.set(key, both);
  const positions = fold.held.map((sample) => both.samples.indexOf(sample));
  return both.scores.map((scores) => pickScores(scores, positions, outputsFor(trial.outer.classes)));
}

/**
 * The inner held-out scores of every setting: each path of the chain with each candidate in turn. `shared` says that
 * every outer fold tries these same settings, so that twin folds can be fitted once.
 */
export function innerScoresOfSettings(trial: Trial, folds: InnerFold[], shared: boolean): Scores[] {
  const byFold = folds.map((fold) =>
    shared ? scoreOnceForTwins(trial, fold) : scoreEverySetting(trial, fold, fold.held),
  );
  return byFold[0].map((_, setting) => joinScores(byFold.map((scores) => scores[setting])));
}

/** Where each of `some` stands in `all`, which holds them in the same order. */
function positionsIn(all: Int32Array, some: Int32Array): Int32Array {
  const positions = new Int32Array(some.length);
  for (let i = 0, at = 0; i < some.length; i++) {
    while (all[at] !== some[i]) at++;
    positions[i] = at;
  }
  return positions;
}

/** The inner held-out scores of one setting, whose fit to the enclosing training samples is `learnt`. */
export function refitInnerFolds(
  { input, grid, chain, outer }: Trial,
  folds: InnerFold[],
  { path, candidate }: { path: number; candidate: Candidate },
  learnt: Learnt,
): Scores {
  const parts = folds.map(({ training, held }) => {
    const lesson = prepareLesson(input, training, grid, outer.classes, outer);
    // Hyperparameters learnt on selected features have seen these held-out labels through the selection.
    const enclosing = chain.length ? undefined : { learnt, positions: positionsIn(outer.rows, lesson.rows) };
    const inner = learn(lesson.viewIn(follow(chain, lesson, path)[0]), lesson.targets, candidate, {
      enclosing,
      scoresOnly: learnt.scoresOnly,
    });
    return input.score(held, (rows) => scoresOf(inner, rows));
  });
  return joinScores(parts);
}
