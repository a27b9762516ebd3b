/** What the estimates themselves average where the truth is known. */

import type { Task } from "../../src/models/settings.ts";
import type { Stream } from "../../src/numeric/random.ts";
import { mean } from "../../src/numeric/vector.ts";
import { quantile, standardDeviation } from "../../src/stats/descriptive.ts";
import type { Study } from "../../src/study/study.ts";
import { analyse, checksOf, fixed, type Row, type Section } from "../section.ts";
import { features, gridOf, isPatient, people, replicate, studyOf, times } from "./data.ts";

export const standardError = (values: number[]): number =>
  standardDeviation(Float64Array.from(values)) / Math.sqrt(values.length);

export const meanWithError = (values: number[]): string => `${fixed(mean(values))} ± ${fixed(standardError(values))}`;

/** Whether a mean is within three standard errors of `chance`. */
export const isAtChance = (values: number[], chance = 0.5): boolean =>
  Math.abs(mean(values) - chance) < 3 * standardError(values);

interface Comparison {
  sets: number;
  simulate(random: Stream): Study;
  /** Settings that are each run on the same data, and what their balanced accuracy or R² has to average. */
  variants: Record<string, { settings?: Partial<Study>; expected?: "chance" | "above"; sets?: number }>;
}

const ONE_REPEAT = { folds: 5, repeats: 1 };
const withoutThreshold = { settings: { model: { balance: false } } };

const CAP_VARIANTS: Comparison["variants"] = {
  "the default cap": { expected: "above" },
  "`cap: 4`": { settings: { cap: 4 } },
  "`cap: false`": { settings: { cap: false } },
};

const misplaceDecimalPoint = (value: number, random: Stream): number => value * (random.uniform() < 0.005 ? 10 : 1);

/** A table of 10 features that differ between 40 patients and 120 controls, with each value passed through `change`. */
const tableWith = (change: (value: number, random: Stream) => number): Comparison => ({
  sets: 200,
  simulate(random) {
    const samples = people(40, 120);
    const { matrix } = features(random, samples, 10, (sample) => 0.6 * isPatient(sample));
    return studyOf(samples, { matrix: matrix.map((row) => row.map((value) => change(value, random))) });
  },
  variants: CAP_VARIANTS,
});

/** A table of 100 participants with a continuous target. */
const createRegression = (createRow: (random: Stream) => { y: number; row: number[] }): Comparison => ({
  sets: 100,
  simulate(random) {
    const rows = times(100, () => createRow(random));
    const samples = rows.map(({ y }, i) => ({ participant_id: `p${i}`, y }));
    return studyOf(samples, { matrix: rows.map(({ row }) => row) }, { validation: ONE_REPEAT });
  },
  variants: CAP_VARIANTS,
});

/** 10 features that each correlate with the target, with each value passed through `transform`. */
const createDistortedRegression = (transform: (value: number, random: Stream) => number): Comparison =>
  createRegression((random) => {
    const y = random.normal();
    return { y, row: times(10, () => transform(0.4 * y + random.normal(), random)) };
  });

/** 60 participants and 68 features, whose test–retest SD is 0.3 of that between participants. */
const createVisits = (task: Task, countVisits: (subject: number) => number): Comparison => ({
  sets: 50,
  simulate(random) {
    const visits = times(60, (subject) => {
      const value = task === "regression" ? random.normal() : 2 * (subject % 2) - 1;
      const latent = Math.sqrt(0.4) * value + Math.sqrt(0.6) * random.normal();
      const means = times(68, () => 0.5 * latent + Math.sqrt(0.75) * random.normal());
      const y = task === "regression" ? value : value > 0 ? "patient" : "control";
      return times(countVisits(subject), (visit) => ({
        sample: { participant_id: `p${subject}`, visit: visit + 1, y },
        row: means.map((mean) => mean + 0.3 * random.normal()),
      }));
    }).flat();
    const matrix = visits.map(({ row }) => row);
    return studyOf(
      visits.map(({ sample }) => sample),
      { matrix },
      { validation: ONE_REPEAT },
    );
  },
  variants: {
    "the default penalty": { expected: "above" },
    "first visits only": { settings: { where: { visit: 1 } } },
    "`penalty: evidence`": { settings: { model: { penalty: "evidence" } } },
  },
});

const comparisons: Record<string, Comparison> = {
  "Noise, 100,000 features, 40 people": {
    sets: 20,
    simulate(random) {
      const samples = people(20, 20);
      const volumes = features(random, samples, 100_000).matrix.map((data) => ({ grid: gridOf([50, 50, 40]), data }));
      return studyOf(samples, { volumes }, { validation: ONE_REPEAT });
    },
    variants: {
      "t-test keeping 10, 100 or 1000, tuned": {
        settings: { select: { method: "t-test", keep: [10, 100, 1000] } },
        expected: "chance",
      },
    },
  },
  "Noise, 15 sources, 30 pairs": {
    sets: 50,
    simulate(random) {
      const samples = people(30, 30, (i) => ({ pair: `pair${i % 30}` }));
      const sources = Object.fromEntries(times(15, (k) => [`x${k}`, features(random, samples, 100)]));
      return { samples, target: "y", sources, scale: "centre", validation: { leave_out: "pair" } };
    },
    variants: {
      "the default tree": { settings: { combine: "tree" }, expected: "chance", sets: 250 },
      "`protocol: published`": { settings: { combine: { method: "tree", protocol: "published" } }, expected: "above" },
    },
  },
  "Noise, 15 and 45 people, leaving one out": {
    sets: 50,
    simulate(random) {
      const samples = people(15, 45);
      const validation = { leave_out: "participant_id" };
      return studyOf(samples, features(random, samples, 300), { scale: "centre", validation });
    },
    variants: { "the default threshold": { expected: "chance" } },
  },
  "An effect in 1000 features, 15 and 45 people": {
    sets: 100,
    simulate(random) {
      const samples = people(15, 45);
      const x = features(random, samples, 1000, (sample) => 0.12 * isPatient(sample));
      return studyOf(samples, x, { scale: "centre", validation: ONE_REPEAT });
    },
    variants: { "the default threshold": { expected: "above" }, "`balance: false`": withoutThreshold },
  },
  "An effect in a normal table": tableWith((value) => value),
  "The same, log-normal": tableWith(Math.exp),
  "The same, with 1 decimal point in 200 misplaced": tableWith((value, random) =>
    misplaceDecimalPoint(value + 3, random),
  ),
  "A rare class in the tail, 15 and 285 people": {
    sets: 50,
    simulate(random) {
      const samples = people(15, 285);
      return studyOf(
        samples,
        features(random, samples, 20, (sample) => (isPatient(sample) && random.uniform() < 0.15 ? 12 : 0)),
      );
    },
    variants: CAP_VARIANTS,
  },
  "Regression, log-normal": createDistortedRegression(Math.exp),
  "Regression, 1 decimal point in 200 misplaced": createDistortedRegression((value, random) =>
    misplaceDecimalPoint(value + 10, random),
  ),
  "Regression, linear in 1 of 10 log-normal features": createRegression((random) => {
    const row = times(10, () => Math.exp(random.normal()));
    return { y: row[0] + random.normal(), row };
  }),
  "Three visits, two classes": createVisits("classification", () => 3),
  "Three visits, regression": createVisits("regression", () => 3),
  "One to four visits, regression": createVisits("regression", (subject) => 1 + (subject % 4)),
};

export const averages: Section = {
  header: ["Data", "Analysis", "Data sets", "Balanced accuracy, or R²", "95th percentile", "AUC"],
  checks: checksOf(comparisons, async (name, { simulate, variants, ...own }, { sets, seed }) => {
    const rows: Row[] = [];
    for (const [variant, { settings, expected, ...its }] of Object.entries(variants)) {
      const count = sets ?? its.sets ?? own.sets;
      const all = await replicate(name, { sets: count, seed }, simulate, async (study) => {
        const { models } = await analyse({ ...study, ...settings });
        return (models.combined ?? models.x).metrics;
      });
      const isRegression = all[0].r2 !== undefined;
      const chance = isRegression ? 0 : 0.5;
      const scores = all.map((metrics) => (metrics.r2 ?? metrics.balanced_accuracy) as number);
      const high = quantile(Float64Array.from(scores).sort(), 0.95);
      const auc = isRegression ? "" : fixed(mean(all.map((metrics) => metrics.auc as number)), 2);
      const found = isAtChance(scores, chance) ? "chance" : mean(scores) > chance ? "above" : "below";
      rows.push({
        cells: [name, variant, count, meanWithError(scores), fixed(high, 2), auc],
        holds: expected && found === expected,
      });
    }
    return rows;
  }),
};
