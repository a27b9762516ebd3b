/** A simulated study of a generated design. */
import { type Stream, stream } from "../../src/numeric/random.ts";
import type { Study } from "../../src/study/study.ts";
import { PLANTED_ALLOWANCES } from "../section.ts";
import { type Sample, times } from "../simulated/data.ts";
import type { Design } from "./factors.ts";
import {
  CONFOUNDS,
  computeAgeEffect,
  FEATURE_COUNT,
  SITE_COUNT,
  type SimulatedRow,
  shapeNoise,
  simulateRows,
} from "./rows.ts";

export interface DatasetOptions {
  /** The effect of the target, and that of the column `effect`, on the first feature. */
  targetEffect?: number;
  relatedEffect?: number;
  /** Makes the features independent of the target given the confounds, and not only equal in their means. */
  isIndependent?: boolean;
  /** Multiplies the size of the study. */
  scale?: number;
}

export interface Dataset {
  rows: SimulatedRow[];
  /** NaN is missing. */
  matrix: Float64Array[];
  /** The rows in which age is missing. */
  incompleteRows: Set<number>;
  study: Study;
}

/** What the confounds and the sites add to each feature. It is the same for every study, so that new people can be drawn. */
const population = stream(1, "population");
const CONFOUND_SLOPES = CONFOUNDS.map((_, k) => times(FEATURE_COUNT, () => (k ? 0.4 : 0.8) * population.normal()));
const SITE_MEANS = times(SITE_COUNT, () => times(FEATURE_COUNT, () => 0.7 * population.normal()));
const SITE_SDS = [1, 1.25, 1.25, 1];

function selectSettings({ task, analysis, sites, structure, confoundCount }: Design): Partial<Study> {
  const linear = task === "regression" ? "ridge" : "lda";
  const models: Partial<Record<Design["analysis"], Partial<Study>>> = {
    default: {},
    rbf: { model: { type: task === "regression" ? "ridge" : "svm", kernel: "rbf" } },
    selection: { model: linear, select: { method: "t-test", keep: 3 } },
    stacking: { model: linear, combine: "logistic" },
    train_on: { model: linear, train_on: { no_effect: 0 } },
  };
  const leaveOut = structure === "blocks" ? "run" : sites === "leave_out" && "site";
  // The strongest confound is listed last, where a method that favours the first ones would miss it.
  const confounds = [...CONFOUNDS.slice(0, confoundCount).toReversed(), ...(sites === "confounds" ? ["site"] : [])];
  return {
    ...(models[analysis] ?? { model: linear }),
    ...(confounds.length > 0 && { confounds }),
    ...(sites === "harmonise" && { harmonise: "site" }),
    // Leaving out a site does not remove it from the features, so voxel-wise tests still have to stay within it.
    validation: leaveOut
      ? { leave_out: leaveOut, ...(sites === "leave_out" && { permute_within: "site" }) }
      : { folds: 3, repeats: 1 },
  };
}

export function simulateDataset(design: Design, random: Stream, options: DatasetOptions = {}): Dataset {
  const { targetEffect = 0, relatedEffect = 0, isIndependent = false, scale = 1 } = options;
  const rows = simulateRows(design, scale, random);
  const isRegression = design.task === "regression";
  const isHigh = ({ target }: SimulatedRow): boolean => !isIndependent && target > 0.5;
  const matrix = rows.map((row) => {
    const { confounds, site, target, related, noise } = row;
    const targetExponent = isIndependent ? 0 : isRegression ? Math.tanh(target / 2) : target;
    const relatedExponent = design.related === "groups" ? related[0] : Math.tanh(related[0] / 2);
    // The related column follows the target, so it may change the noise only where the target has an effect anyway.
    const sd = SITE_SDS[site] * design.sdRatio ** (relatedEffect ? relatedExponent : targetExponent);
    return Float64Array.from(noise, (value, j) => {
      if (design.missing === "features" && random.uniform() < (isHigh(row) ? 0.2 : 0.05)) return Number.NaN;
      const nuisance = confounds
        .slice(0, design.confoundCount)
        .reduce(
          (total, confound, k) => total + CONFOUND_SLOPES[k][j] * (k ? confound : computeAgeEffect(confound)),
          SITE_MEANS[site][j],
        );
      const effect = j === 0 ? targetEffect * target + relatedEffect * related[1] : 0;
      return nuisance + effect + sd * shapeNoise(design, value, random);
    });
  });
  const lacksAge = new Map<number, boolean>();
  const isIncomplete = ({ person, target }: SimulatedRow): boolean =>
    design.missing === "confound" &&
    scale === 1 &&
    lacksAge.getOrInsertComputed(person, () => random.uniform() < (target > 0.5 ? 0.15 : 0.05));
  const incompleteRows = new Set([...rows.keys()].filter((index) => isIncomplete(rows[index])));
  const samples = rows.map(
    ({ person, cluster, occasion, site, confounds, target, related }, index): Sample => ({
      participant_id: `p${scale > 1 && design.structure !== "blocks" ? `new${person}` : person}`,
      ...(design.structure === "families" && { family_id: `f${cluster}` }),
      [design.structure === "blocks" ? "run" : "visit"]: occasion + 1,
      site: site + 1,
      ...Object.fromEntries(confounds.map((value, k) => [CONFOUNDS[k], CONFOUNDS[k] === "sex" ? "FM"[value] : value])),
      ...(incompleteRows.has(index) && { age: "n/a" }),
      y: isRegression ? target : target ? "patient" : "control",
      no_effect: related[0],
      effect: related[1],
    }),
  );
  const isSplit = design.analysis === "family-wise" || design.analysis === "stacking";
  const sources: Study["sources"] = isSplit
    ? {
        x: { matrix: matrix.map((values) => values.subarray(0, 7)) },
        other: { matrix: matrix.map((values) => values.subarray(7)) },
      }
    : { x: { matrix } };
  const study = {
    samples,
    target: "y",
    sources,
    allow: PLANTED_ALLOWANCES,
    seed: random.below(2 ** 31),
    ...selectSettings(design),
  };
  return { rows, matrix, incompleteRows, study };
}
