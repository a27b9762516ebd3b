import { applyPriors, type PriorSettings } from "../stats/priors.ts";
import type { Grid } from "./candidates.ts";
import { chooseBest, heldOutOf, innerEntries } from "./choose.ts";
import type { Choices, Training } from "./estimator.ts";
import { innerScoresOfSettings, type Trial } from "./inner-scores.ts";
import type { Candidate } from "./learn.ts";
import { type Readout, readOut, type Scores } from "./scores.ts";
import { type Chain, cutsOn, refine } from "./select/chain.ts";
import type { TuneMetric } from "./settings.ts";

/** The setting that a training set gets, with its inner scores where tuning has already made them. */
export interface Setting {
  chain: Chain;
  path: number;
  candidate: Candidate;
  scores?: Scores;
}

/** How settings are judged: each one's inner scores are read out as its own fit's would be. */
export interface Judge {
  readoutFor(inner: () => Scores): Readout;
  tuneOn?: TuneMetric[];
  /** For `tune_on: brier`. */
  priorSettings: PriorSettings;
}

/** The best setting on the inner folds, searched again more finely where a selector offers that. */
export function tune(trial: Trial, training: Training, judge: Judge, isFirstRound = true): Setting {
  const { grid, chain, outer } = trial;
  const entries = innerEntries(training.inner());
  const scores = innerScoresOfSettings(trial, training.inner(), isFirstRound);
  const best = chooseBest(
    scores.map((own) =>
      applyPriors(
        heldOutOf(
          entries,
          readOut(
            own,
            judge.readoutFor(() => own),
          ),
          outer.classes,
        ),
        judge.priorSettings,
      ),
    ),
    judge.tuneOn,
  );
  const path = Math.floor(best / grid.candidates.length);
  const finer = refine(chain, path);
  if (finer) return tune({ ...trial, chain: finer }, training, judge, false);
  return { chain, path, candidate: grid.candidates[best % grid.candidates.length], scores: scores[best] };
}

/** The values that tuning chose. */
export function tunedValues({ chain, path, candidate }: Setting, grid: Grid): Choices {
  const cuts = cutsOn(chain, path).flatMap(({ keep, threshold, share, p }, k) =>
    Object.entries(chain[k].cuts.length > 1 ? { keep, threshold, threshold_share: share, p } : {})
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => [chain.length > 1 ? `${name}_${k + 1}` : name, value]),
  );
  return Object.fromEntries([...cuts, ...grid.tuned.map((name) => [name, candidate.parameters[name]])]);
}
