import { selectOrder } from "../../fmri/arp/order.ts";
import { degreesOfFreedom } from "../../fmri/basis.ts";
import { getDefaultBlockDelay, markedScans, scansOfBlock } from "../../fmri/block-means.ts";
import { designMatrix, eventRegressor, isObserved, nuisanceRegressors, type Regressor } from "../../fmri/design.ts";
import type { NoiseModel } from "../../fmri/estimator.ts";
import type { Estimation } from "../../fmri/fit-run.ts";
import { loneBadVolumes } from "../../fmri/motion.ts";
import { listSome } from "../../io/suggest.ts";
import { lazy } from "../../numeric/lazy.ts";
import { matrixFrom } from "../../numeric/matrix.ts";
import type { ListedEvent } from "./events.ts";
import type { LoadedRun } from "./load-runs.ts";
import { type Design, designOf, refuse, weightRows } from "./run-design.ts";
import type { GlmSettings } from "./schema.ts";
import { cutoffOf, estimateOf, getNoiseName } from "./spec.ts";

/** What one of a run's images is of. */
export interface Item {
  condition: string;
  /** For a trial or block: its number among those of its condition in the run, from 1, and its onset. */
  trial?: { number: number; onset: number };
}

export interface RunModel {
  /** The design to show. */
  design: Design;
  items: Item[];
  /** Of the items, in order. */
  images?: Estimation;
  /** Of this run's share of each contrast. */
  contrasts?: Estimation;
  repaired: Int32Array;
}

const MOST_TRIALS = 5000;

export const trialsOf = ({ taskEvents, timing }: LoadedRun): ListedEvent[] =>
  taskEvents.filter((event) => isObserved(event, timing));

export const conditionsOf = (events: readonly ListedEvent[]): string[] =>
  [...new Set(events.map(({ condition }) => condition))].sort();

/** The distinct autoregressive orders of the run's fits: 0 for `ols`, and none for block means alone. */
export function getNoiseOrders({ images, contrasts }: RunModel): number[] {
  const orders = [images, contrasts].flatMap((estimation) => {
    if (!estimation || estimation.kind === "block-means") return [];
    const { noise } = estimation;
    return typeof noise === "string" ? Number(noise === "ar1") : noise.order;
  });
  return [...new Set(orders)];
}

/** The confounds of a replaced volume are replaced likewise. */
function repairedConfounds({ nuisance }: LoadedRun, repaired: Int32Array): Regressor[] {
  return nuisance.regressors.map(({ name, values }) => {
    const mended = values.slice();
    for (const scan of repaired) mended[scan] = (values[scan - 1] + values[scan + 1]) / 2;
    return { name, values: mended };
  });
}

function numbered(trials: readonly ListedEvent[]): Item[] {
  const counts = new Map<string, number>();
  return trials.map(({ condition, onset }) => {
    const number = (counts.get(condition) ?? 0) + 1;
    counts.set(condition, number);
    return { condition, trial: { number, onset } };
  });
}

/** `imaged` are the conditions that get images, and `shares` this run's weights in each contrast. */
export function modelRun(
  settings: GlmSettings,
  run: LoadedRun,
  imaged: Set<string>,
  shares: [string, Map<string, number>][],
): RunModel {
  const { trial_model = "separate" } = settings;
  const noiseName = getNoiseName(settings);
  const createNoiseModel = ({ basis }: Design): NoiseModel =>
    noiseName === "arp" ? { order: selectOrder(run.timing.tr, degreesOfFreedom(basis)) } : noiseName;
  const { motion } = run.nuisance;
  // A censored volume can neither be repaired nor stand in for its neighbour.
  const isFarFromCensored = (scan: number): boolean => run.censored.every((other) => Math.abs(other - scan) > 1);
  const repaired =
    settings.repair_volumes && motion ? loneBadVolumes(motion).filter(isFarFromCensored) : new Int32Array();
  const nuisance = nuisanceRegressors(repairedConfounds(run, repaired), run.timing, cutoffOf(settings));
  const byCondition = (events: ListedEvent[]): [string, ListedEvent[]][] =>
    conditionsOf(events).map((name) => [name, events.filter(({ condition }) => condition === name)]);
  const conditionDesign = lazy(() => designOf(run, byCondition(run.taskEvents), nuisance));
  const columnOf = (condition: string): number => conditionDesign().names.indexOf(condition);
  const trials = trialsOf(run).filter(({ condition }) => imaged.has(condition));

  function contrastsIn(design: Design, wanted: [string, Map<number, number>][], withVariances: boolean): Estimation {
    return {
      kind: "contrasts",
      basis: design.basis,
      noise: createNoiseModel(design),
      weights: matrixFrom(weightRows(run, design, wanted)),
      withVariances,
    };
  }
  const eachCondition = (): [string, Map<number, number>][] =>
    conditionsOf(trials).map((name) => [`the condition "${name}"`, new Map([[columnOf(name), 1]])]);

  const estimates = {
    condition() {
      const items = conditionsOf(trials).map((condition) => ({ condition }));
      return { design: conditionDesign(), items, images: contrastsIn(conditionDesign(), eachCondition(), true) };
    },
    separate() {
      const design = conditionDesign();
      weightRows(run, design, eachCondition());
      const regressors = designMatrix(trials.map((trial) => eventRegressor(trial.condition, [trial], run.timing)));
      const columns = trials.map(({ condition }) => columnOf(condition));
      return {
        design,
        items: numbered(trials),
        images: {
          kind: "separate-trials",
          basis: design.basis,
          noise: createNoiseModel(design),
          trials: regressors,
          columns,
        },
      };
    },
    together() {
      const [items, own] = [numbered(trials), new Set(trials)];
      const groups = trials.map((trial, i): [string, ListedEvent[]] => [
        `${trial.condition} ${items[i].trial?.number}`,
        [trial],
      ]);
      const design = designOf(
        run,
        [...groups, ...byCondition(run.taskEvents.filter((event) => !own.has(event)))],
        nuisance,
      );
      const wanted = trials.map(({ line }, i): [string, Map<number, number>] => [
        `the trial on line ${line}`,
        new Map([[i, 1]]),
      ]);
      return { design, items, images: contrastsIn(design, wanted, false) };
    },
    "block-mean"() {
      const design = designOf(run, [], nuisance);
      const marked = markedScans(design.basis);
      const blocks = trials.map((trial) => {
        const delay = settings.block_delay ?? getDefaultBlockDelay(run.timing, trial.onset);
        return scansOfBlock(trial, run.timing, delay).filter((scan) => !marked.has(scan));
      });
      const empty = trials.filter((_, i) => blocks[i].length === 0).map(({ line }) => line);
      if (empty.length)
        refuse(
          run,
          "empty-block",
          `no volume${marked.size ? " that the confounds leave" : ""} falls in the block on line ${listSome(empty)}`,
          `For short events, use estimate: trial.${marked.size ? " Or regress out fewer volumes, change block_delay, or delete the line." : ""}`,
        );
      return { design, items: numbered(trials), images: { kind: "block-means", basis: design.basis, blocks } };
    },
  } satisfies Record<string, () => Pick<RunModel, "design" | "items" | "images">>;

  const estimate = trials.length > 0 ? estimateOf(settings) : undefined;
  if (estimate && estimate !== "condition" && trials.length > MOST_TRIALS) {
    refuse(run, "too-many-trials", `there are ${trials.length} trials; the limit is ${MOST_TRIALS}`);
  }
  const own = estimate
    ? estimates[estimate === "trial" ? trial_model : estimate]()
    : { design: conditionDesign(), items: [] };
  const wanted = shares.map(([name, weights]): [string, Map<number, number>] => [
    `the contrast "${name}"`,
    new Map([...weights].map(([condition, weight]) => [columnOf(condition), weight])),
  ]);
  return { ...own, repaired, contrasts: wanted.length > 0 ? contrastsIn(conditionDesign(), wanted, true) : undefined };
}
