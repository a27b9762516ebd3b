import type { Column } from "../numeric/column.ts";
import { lazy } from "../numeric/lazy.ts";
import { stream } from "../numeric/random.ts";
import { indices, pick } from "../numeric/vector.ts";
import type { InnerFold, Training } from "../pipeline/estimator.ts";
import type { Splitting } from "../pipeline/settings.ts";
import { type Dependence, findSourceAvailability, getDependence, getLeftOutName } from "./dependence.ts";
import { assign, dealFolds, type Unit, unitsOf } from "./folds.ts";
import { createPartition, isConstantWithin, joinPartitions, listGroups, variesWithinMost } from "./partitions.ts";
import { createPermutationScheme, type PermutationScheme } from "./permutation-scheme.ts";
import { columnOf, isIn, type Plan } from "./plan.ts";

const DEFAULT_INNER: Splitting = { folds: 5, repeats: 1 };

export interface Fold {
  repeat: number;
  /** Counted within the repeat. */
  index: number;
  training: Training;
  held: Int32Array;
}

/** Owns what may be split and what may be exchanged. */
export interface Design {
  dependence: Dependence;
  scheme: PermutationScheme;
  /** Whether the target varies within some people. */
  withinPeople: boolean;
  /** The labels of permutation k; 0 is the real ones. One relabelling serves every repeat. */
  labels(permutation: number): Float64Array;
  /**
   * Every fold of every repeat. Stratified folds are rebuilt from the labels that they are given. Folds that go
   * to different threads must be `apart`. They then share only work whose last digits do not depend on which ran first.
   */
  split(labels: Float64Array, options?: { apart: boolean }): Fold[];
  /** All who may train, for the final model. */
  everyone(labels: Float64Array): Training;
}

/** One fold, without labels. `cuts` keeps the inner folds of those that last. */
interface Cut {
  repeat: number;
  index: number;
  samples: Int32Array;
  held: Int32Array;
  cuts?: Cut[];
}

/** What the folds of one labelling have in common on one thread. */
interface Sharing {
  twins?: Map<string, unknown>;
  family?: Training["family"];
}

export function createDesign(plan: Plan<unknown>): Design {
  const { target, subject, validation, trainOn, seed } = plan;
  const everySample = indices(target.values.length);
  const dependence = getDependence(plan);
  const { cluster, blocks } = dependence;
  const scheme = createPermutationScheme(target, dependence, seed);
  const outerColumn = "leave_out" in validation ? columnOf(plan, validation.leave_out) : cluster;
  const outerUnit = outerColumn.values;
  /** Whether leaving out this column's levels tests new people, but for some whose clusters span several levels. */
  const needsPurge = (unit: Column): boolean => !isConstantWithin(unit, cluster) && !variesWithinMost(unit, subject);
  const purgedNames = new Set(dependence.units.filter(needsPurge).map(({ name }) => name));
  const innerCandidates = [
    purgedNames.has(outerColumn.name)
      ? createPartition("", joinPartitions(everySample.length, [outerColumn, cluster]))
      : outerColumn,
    cluster,
    subject,
    ...(blocks ? [blocks] : []),
  ];
  const inner = validation.inner ?? DEFAULT_INNER;
  const present = findSourceAvailability(plan);
  const stratified = plan.task === "classification";

  const targetPicksTrainers = trainOn?.conditions.some(({ column }) => column === target.name) ?? false;
  // Stratification reads only which classes a unit has, so that exchanging units with the same classes changes no fold.
  const countClassSets = (): number =>
    new Set(listGroups(outerColumn).map((samples) => [...new Set(pick(target.values, samples))].sort().join())).size;
  const hasFixedClassSets = stratified && (scheme.staysWithin(outerColumn) || countClassSets() === 1);
  const lasts = (splitting: Splitting): boolean =>
    !targetPicksTrainers && ("leave_out" in splitting || !stratified || hasFixedClassSets);
  // Under `train_on` a unit may have no inner fold, and scores left for it would wait for the next use of the folds.
  const hasTwins =
    !trainOn &&
    !purgedNames.has(outerColumn.name) &&
    "leave_out" in validation &&
    getLeftOutName(inner) === validation.leave_out;

  function trainersUnder(labels: Float64Array): (sample: number) => boolean {
    const relabelled = { ...plan, target: { ...target, values: labels } };
    return (sample) => !trainOn || isIn(relabelled, trainOn, sample);
  }

  /** Whether there are several units, and no class lies in one alone. */
  function isSpread(units: Unit[], samples: Int32Array, labels: Float64Array): boolean {
    const classes = stratified ? [...new Set(pick(labels, samples))] : [];
    const holding = (label: number): Unit[] => units.filter((unit) => unit.some((i) => labels[samples[i]] === label));
    return units.length > 1 && classes.every((label) => holding(label).length > 1);
  }

  /** The outer units, unless that would leave a class in one unit alone: then smaller ones, down to single rows. */
  function innerUnits(samples: Int32Array, labels: Float64Array): Unit[] {
    for (const { values } of new Set(innerCandidates)) {
      const units = unitsOf(samples, values);
      if (isSpread(units, samples, labels)) return units;
    }
    return Array.from(samples, (_, i) => [i]);
  }

  function cut(samples: Int32Array, labels: Float64Array, splitting: Splitting, name: string): Cut[] {
    const trains = trainersUnder(labels);
    const isPurged = purgedNames.has(getLeftOutName(splitting) ?? "");
    const cutsOf = (foldOf: Int32Array, count: number, repeat: number): Cut[] =>
      Array.from({ length: count }, (_, index) => {
        const held = samples.filter((_, i) => foldOf[i] === index);
        // A held-out person's relatives, and their own scans at another site, must not train.
        const purged = isPurged ? new Set(pick(cluster.values, held)) : undefined;
        const kept = samples.filter(
          (sample, i) => foldOf[i] !== index && trains(sample) && !purged?.has(cluster.values[sample]),
        );
        return { repeat, index, samples: kept, held };
      });
    if ("leave_out" in splitting) {
      const units = unitsOf(samples, columnOf(plan, splitting.leave_out).values);
      return cutsOf(assign(units, units.length), units.length, 0);
    }
    const units = name ? innerUnits(samples, labels) : unitsOf(samples, outerUnit);
    const kindOfSample = (sample: number): number => (trains(sample) ? (stratified ? labels[sample] : 0) : -1);
    const kindOf = (unit: Unit): string => [...new Set(unit.map((i) => kindOfSample(samples[i])))].sort().join();
    // Spreading those who lack a source keeps some of each class in every training set of that source.
    const varietyOf = (unit: Unit): string => (present ? unit.map((i) => present.values[samples[i]]).join() : "");
    const count = Math.min(splitting.folds, units.length);
    return Array.from({ length: splitting.repeats }, (_, repeat) =>
      cutsOf(dealFolds(units, [kindOf, varietyOf], count, stream(seed, "folds", name, repeat)), count, repeat),
    ).flat();
  }

  /** Folds of units smaller than the outer ones are stratified by labels that move between them. */
  const innerFoldsLast = ({ samples }: Cut, labels: Float64Array): boolean =>
    lasts(inner) &&
    ("leave_out" in inner || !stratified || isSpread(unitsOf(samples, innerCandidates[0].values), samples, labels));

  function trainingOf(outer: Cut, labels: Float64Array, lasting: boolean, { twins, family }: Sharing = {}): Training {
    const innerFolds = (): InnerFold[] => {
      const innerLasts = lasting && (outer.cuts !== undefined || innerFoldsLast(outer, labels));
      const cuts = outer.cuts ?? cut(outer.samples, labels, inner, `${outer.repeat}.${outer.index}`);
      if (innerLasts) outer.cuts = cuts;
      return cuts.map((fold) => ({
        training: trainingOf(fold, labels, innerLasts),
        held: fold.held,
        heldLabels: pick(labels, fold.held),
        twin: twins && {
          store: twins,
          key: [outerUnit[outer.held[0]], outerUnit[fold.held[0]]].sort().join(),
          samples: Int32Array.of(...outer.held, ...fold.held),
          isInOrder: family !== undefined,
        },
      }));
    };
    return { samples: outer.samples, labels: pick(labels, outer.samples), lasting, family, inner: lazy(innerFolds) };
  }

  const lastingCuts = lazy(() => cut(everySample, target.values, validation, ""));
  return {
    dependence,
    scheme,
    withinPeople: !isConstantWithin(target, subject),
    labels: (permutation) =>
      permutation ? pick(target.values, scheme.draw(stream(seed, "permutation", permutation))) : target.values,
    split(labels, options) {
      const lasting = lasts(validation);
      const sharing: Sharing = { twins: hasTwins ? new Map() : undefined, family: options?.apart ? undefined : {} };
      return (lasting ? lastingCuts() : cut(everySample, labels, validation, "")).map((fold) => ({
        repeat: fold.repeat,
        index: fold.index,
        training: trainingOf(fold, labels, lasting, sharing),
        held: fold.held,
      }));
    },
    everyone(labels) {
      const samples = everySample.filter(trainersUnder(labels));
      return trainingOf({ repeat: -1, index: 0, samples, held: new Int32Array() }, labels, false);
    },
  };
}
