import { times } from "../../numeric/matrix.ts";
import { dot, sum, where } from "../../numeric/vector.ts";
import { findRowDependence } from "../dependent-rows.ts";
import { outputsFor, type Training } from "../estimator.ts";
import { projectionsOf } from "../importance.ts";
import { type Input, keepingViews } from "../input.ts";
import { decisionsOf, type Learnt } from "../learn.ts";
import { modelEstimator } from "../model-estimator.ts";
import { pickScores } from "../scores.ts";
import type { Stage } from "../select/selector.ts";
import { LinearView } from "../view.ts";
import type { Combiner, CombinerContext } from "./combiner.ts";
import { type JoinedSpace, joinSpaces, partOf } from "./join.ts";
import { asShares, settleShares } from "./shares.ts";

function joinedInput({ sources, classes, grouping, allowance }: CombinerContext): Input {
  const equal = sources.map(() => 1 / sources.length);
  const lacksAll = (sample: number): boolean => sources.every(({ testRows }) => testRows[sample] < 0);
  const view = (training: Training): LinearView => {
    const parts = sources.map(({ input, testRows }) => partOf(input.view(training), testRows));
    return new LinearView(joinSpaces(parts, equal), training.samples);
  };
  const cachedView = keepingViews(allowance, view);
  const dropsCap = (training: Training): boolean => sources.some(({ input }) => input.dropsCap?.(training));
  const anyLacksAll = where(sources[0].testRows.length, lacksAll).length > 0;
  return {
    name: "combined",
    width: sum(sources.map(({ input }) => input.width)),
    dependence: findRowDependence(
      grouping,
      Array.from(grouping.cluster, (_, sample) => [sample]),
      grouping.cluster.length,
    ),
    // The cache is keyed by samples alone, so it holds only the views in which every source keeps its cap.
    view: (training) => (dropsCap(training) ? view(training) : cachedView(training)),
    dropsCap: sources.some(({ input }) => input.dropsCap) ? dropsCap : undefined,
    labels: ({ labels }) => labels,
    score: (samples, ofRows) =>
      anyLacksAll
        ? pickScores(
            ofRows(samples),
            samples.map((sample, i) => (lacksAll(sample) ? -1 : i)),
            outputsFor(classes),
          )
        : ofRows(samples),
  };
}

/** |w|² within each part of a joined space. */
function squaredNorms(learnt: Learnt): number[] {
  const { space, rows } = learnt.linear;
  const { parts, shares } = space as JoinedSpace;
  const decisions = decisionsOf(learnt);
  if (decisions[0].basis === "features") {
    let end = 0;
    return parts.map(({ space: { width } }) => {
      end += width;
      return sum(decisions.map(({ coefficients }) => sum(coefficients.subarray(end - width, end).map((w) => w * w))));
    });
  }
  const projections = projectionsOf(learnt).map((values) => {
    const spread = new Float64Array(space.rows);
    for (let i = 0; i < rows.length; i++) spread[rows[i]] = values[i];
    return spread;
  });
  return parts.map(({ gram, unit }, k) =>
    unit > 0 ? Math.max(0, (shares[k] / unit) * sum(projections.map((c) => dot(c, times(gram(), c))))) : 0,
  );
}

/** L1 multiple kernel learning by its closed-form update (Xu et al. 2010, ICML): each share follows its part's |w|. */
const learnShares: Stage = {
  cuts: [{}],
  select(lesson) {
    const { parts, shares: equal } = lesson.space as JoinedSpace;
    let learnt: Learnt | undefined;
    function update(shares: number[]): number[] {
      learnt = lesson.learn(joinSpaces(parts, shares), learnt);
      return asShares(squaredNorms(learnt).map((square, k) => Math.sqrt(square * shares[k])));
    }
    return [joinSpaces(parts, settleShares(equal, update))];
  },
};

function kernelCombiner(chain: Stage[], contributionsOf: (learnt: Learnt) => number[]): Combiner {
  return (context) => {
    const { model, settings } = context;
    const estimator = modelEstimator(joinedInput(context), chain, model, context);
    return (training) => {
      const joint = estimator(training);
      const contributions = (): Record<string, number> =>
        Object.fromEntries(contributionsOf(joint.learnt()).map((share, k) => [settings.sources[k], share]));
      return {
        ...joint,
        joint,
        contributions,
        predictFrom: (_, samples, scoresOnly) => (scoresOnly ? joint.score(samples) : joint.predict(samples)),
      };
    };
  };
}

export const kernelSum = kernelCombiner([], (learnt) => asShares(squaredNorms(learnt)));
export const mkl = kernelCombiner([learnShares], ({ linear }) => (linear.space as JoinedSpace).shares);
