import type { Effect } from "../../src/simulate/scenario.ts";
import { type Cohort, clinicalCohort, imageSource, PATIENTS } from "../data/cohort.ts";
import { findsEffect, type Judge, sameMap, sameMetric } from "./agreement.ts";

export interface Workload {
  command?: "glm" | "univariate";
  /** How many times faster than the peer Brainfold aims to be, while writing all its usual outputs. */
  goal: number;
  /** `size` multiplies the people, or the volumes of an fMRI run. */
  cohort(size: number): Cohort;
  /** The study file, which the peer reads too. */
  study: object;
  judge: Judge;
}

const caseControl =
  (people: number, voxelMm: number, effect: number) =>
  (size: number): Cohort => ({
    people: people * size,
    voxelMm,
    images: { grey: [{ site: "left hippocampus", size: effect, where: PATIENTS }] },
  });

const DIAGNOSIS = { target: "group", positive: "patient", sources: { grey: imageSource("grey") } };
const PLAIN_SVM = { type: "svm", kernel: "linear", C: 1, balance: false };
const BY_PAIR = { leave_out: "pair" };
const BY_FOLD = { leave_out: "fold" };
const MOTION = ["trans_x", "trans_y", "trans_z", "rot_x", "rot_y", "rot_z"];

/** Twelve tasks are noise. Each of the other three misses one of the three subtypes of patient. */
const TASKS: Record<string, Effect[]> = Object.fromEntries(
  Array.from({ length: 15 }, (_, k) => {
    const where = { ...PATIENTS, subtype: [1, 2, 3].filter((subtype) => subtype !== k + 1) };
    return [`task${k + 1}`, k < 3 ? [{ site: "right striatum", size: 6.5, where }] : []];
  }),
);

export const workloads: Record<string, Workload> = {
  "svm-permutation": {
    goal: 2,
    cohort: caseControl(68, 1.5, 2.3),
    study: { ...DIAGNOSIS, model: PLAIN_SVM, validation: BY_PAIR, permutations: 1000 },
    judge: sameMetric("accuracy", 0.015),
  },
  "multi-source": {
    goal: 30,
    cohort: (size) => ({ people: 60 * size, voxelMm: 2, images: TASKS }),
    study: {
      ...DIAGNOSIS,
      sources: Object.fromEntries(Object.keys(TASKS).map((name) => [name, imageSource(name)])),
      model: "gpc",
      combine: "tree",
      validation: BY_PAIR,
      permutations: 1000,
    },
    judge: findsEffect("combined", 0.7),
  },
  "nested-selection": {
    goal: 4,
    cohort: caseControl(40, 2, 1.3),
    study: {
      ...DIAGNOSIS,
      select: { method: "t-test", keep: [100, 300, 1000, 3000, 10_000] },
      model: { type: "svm", kernel: "rbf", C: [1, 3, 5], gamma: [1e-5, 1e-4, 1e-3], balance: false },
      validation: { ...BY_PAIR, inner: BY_PAIR },
      permutations: 20,
    },
    // Many of the 45 settings tie in the inner folds, and the two need not choose the same one.
    judge: sameMetric("accuracy", 0.11),
  },
  "gpc-rfe": {
    goal: 10,
    cohort: caseControl(32, 2, 2.3),
    study: {
      ...DIAGNOSIS,
      select: { method: "rfe", step: 5000 },
      model: "gpc",
      validation: { ...BY_PAIR, inner: BY_PAIR },
      permutations: 10,
    },
    judge: findsEffect("grey", 0.7),
  },
  cohort: {
    goal: 1.5,
    cohort: (size) => clinicalCohort(1000 * size),
    study: {
      target: "severity",
      sources: DIAGNOSIS.sources,
      model: { type: "ridge", alpha: 1000 },
      validation: BY_FOLD,
      permutations: 1000,
    },
    judge: sameMetric("rmse", 0.004),
  },
  glm: {
    command: "glm",
    goal: 5,
    cohort: (size) => ({
      people: 4,
      voxelMm: 3,
      bold: {
        tr: 2,
        volumes: Math.round(240 * size),
        conditions: ["win", "loss", "neutral"],
        effects: [{ site: "right striatum", size: 2, where: { condition: ["win"] } }],
      },
    }),
    study: {
      bold: "runs/{participant_id}_bold.nii.gz",
      events: "runs/{participant_id}_events.tsv",
      confounds: "runs/{participant_id}_confounds.tsv",
      confound_columns: MOTION,
      mask: "mask.nii.gz",
      tr: 2,
      slice_time_ref: 0,
      smooth: 8,
      high_pass: 128,
      noise: "ar1",
      contrasts: { reward: "win - neutral" },
    },
    judge: sameMap("sub-01_reward_t", 0.99),
  },
  univariate: {
    command: "univariate",
    goal: 15,
    cohort: caseControl(68, 2, 1.3),
    study: { ...DIAGNOSIS, univariate: { cluster_forming_p: 0.001, connectivity: 6 }, permutations: 1000 },
    judge: sameMap("grey_t", 0.9999),
  },
  searchlight: {
    goal: 30,
    cohort: caseControl(40, 4, 1.4),
    study: { ...DIAGNOSIS, searchlight: { radius: 8 }, model: PLAIN_SVM, validation: BY_FOLD, permutations: 0 },
    judge: sameMap("grey_searchlight", 0.98),
  },
};
