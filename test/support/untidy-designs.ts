/** Simulated tables for `univariate`, with the textbook test of each design as a reference for power. */
import { contrastsOf } from "../../src/mapping/univariate/contrasts.ts";
import { computeColumnPValues } from "../../src/mapping/univariate/correction.ts";
import { observe } from "../../src/mapping/univariate/observe.ts";
import {
  appendBatch,
  createBatchSearch,
  createNullDistribution,
  listBatches,
} from "../../src/mapping/univariate/permutations.ts";
import { addMultiple, dot, mean } from "../../src/numeric/vector.ts";
import { variance } from "../../src/stats/descriptive.ts";
import { tTail } from "../../src/stats/distributions.ts";
import { orthonormalBasis } from "../../src/stats/orthonormal.ts";
import { computePermutationPValue } from "../../src/stats/permutation.ts";
import { planOf } from "./voxel-studies.ts";

export const DEFAULT_SETTINGS = { cluster_forming_p: 0.001, connectivity: 6, alpha: 0.05 };

/** The first contrast of the plan's source, as the command computes it. */
export function analysePlan(plan, settings, permutationCount, layout = plan.sources[0].layout) {
  const [source] = plan.sources;
  const resolved = { ...DEFAULT_SETTINGS, ...settings };
  const observed = observe(source.features, layout, contrastsOf(plan, source, resolved)[0], resolved, plan.seed);
  const nulls = createNullDistribution(observed.search);
  const searchBatch = createBatchSearch(source.features, observed.search);
  for (const batch of listBatches(permutationCount)) appendBatch(nulls, searchBatch(batch));
  return { observed, nulls };
}

/** Each has mean 0 and variance 1. */
const ERRORS = {
  normal: (random) => random.normal(),
  lognormal: (random) => (Math.exp(random.normal()) - Math.exp(0.5)) / Math.sqrt(Math.E * (Math.E - 1)),
  outliers: (random) => (random.normal() * (random.below(30) ? 1 : 6)) / Math.sqrt(65 / 30),
  mixed: (random, column) => ERRORS[column % 4 ? "normal" : "lognormal"](random),
};

const DEFAULT_DESIGN = {
  personCount: 60,
  columnCount: 40,
  patientFraction: 0.5,
  isContinuous: false,
  errors: "normal",
  /** The factor on the standard deviation for one unit of the target. */
  getSdRatio: () => 1,
  getVisitCount: () => 1,
  converterCount: 0,
  /** Families take these sizes in turn. */
  familySizes: [1],
  /** The probability that a relative's target is drawn afresh. */
  discordance: 0,
  /** The fraction of the variance that a family, or else a person, shares. */
  getCorrelation: () => 0.5,
  confoundCount: 0,
  siteCount: 1,
  /** The probability of a missing cell, for controls and patients. */
  missingRates: [0, 0],
};

function simulateRecords(design, random) {
  const { personCount, familySizes, isContinuous, siteCount } = design;
  const drawTarget = (quantile) => (isContinuous ? random.normal() : Number(quantile < design.patientFraction));
  const records = [];
  for (let family = 0, person = 0; person < personCount; family++) {
    const familyTarget = drawTarget((person + 0.5) / personCount);
    const site = random.below(3) ? random.below(siteCount) : Number(familyTarget > 0) % siteCount;
    for (let member = 0; member < familySizes[family % familySizes.length]; member++, person++) {
      const baseline = random.uniform() < design.discordance ? drawTarget(random.uniform()) : familyTarget;
      const confounds = Array.from({ length: design.confoundCount }, () => 0.5 * baseline + random.normal());
      const isConverter = person >= personCount - design.converterCount;
      const visitCount = isConverter ? 2 : design.getVisitCount(person, baseline);
      for (let visit = 0; visit < visitCount; visit++) {
        const value = isContinuous ? baseline + 0.1 * visit : isConverter ? visit : baseline;
        records.push({ family, person, site, confounds, value });
      }
    }
  }
  return records;
}

/** `effects[column]` is the slope on the target. Confounds have curved effects, and sites shift the mean. */
export function simulateStudy(overrides, random, effects = []) {
  const design = { ...DEFAULT_DESIGN, ...overrides };
  const records = simulateRecords(design, random);
  const rows = records.map(() => new Float32Array(design.columnCount));
  const isClustered = records.at(-1).family + 1 < records.length;
  for (let column = 0; column < design.columnCount; column++) {
    const drawError = () => ERRORS[design.errors](random, column);
    const correlation = isClustered ? design.getCorrelation(column) : 0;
    const shared = [];
    for (const [index, { family, site, confounds, value }] of records.entries()) {
      shared[family] ??= correlation && drawError();
      const error = Math.sqrt(correlation) * shared[family] + Math.sqrt(1 - correlation) * drawError();
      const nuisance = confounds.reduce((total, confound) => total + 0.5 * confound + 0.3 * confound ** 2, site);
      const isMissing = random.uniform() < design.missingRates[Number(value > 0)];
      const signal = (effects[column] ?? 0) * value;
      rows[index][column] = isMissing ? Number.NaN : signal + nuisance + design.getSdRatio(column) ** value * error;
    }
  }
  const samples = records.map(({ family, person, site, confounds, value }) => ({
    id: `p${person}`,
    family: `f${family}`,
    site: `s${site}`,
    target: design.isContinuous ? value : "ab"[value],
    ...Object.fromEntries(confounds.map((confound, index) => [`c${index}`, confound])),
  }));
  const confounds = [...records[0].confounds.keys()].map((index) => `c${index}`);
  const plan = planOf(samples, rows, [], {
    confounds: design.siteCount > 1 ? [...confounds, "site"] : confounds,
    validation: design.familySizes.length > 1 ? { group_by: ["family"] } : {},
  });
  return { design, records, rows, isClustered, plan: { ...plan, seed: random.below(1e9) } };
}

/** Each column's uncorrected, FDR and family-wise p. */
export function testTable({ plan }, permutationCount, settings = {}) {
  const { observed, nulls } = analysePlan(plan, settings, permutationCount, { kind: "table" });
  const peaks = nulls.maxima.map(({ peak }) => peak);
  return {
    ...computeColumnPValues(observed, nulls, 0.05),
    familywise: observed.ranked.map((t) => computePermutationPValue(Math.abs(t), peaks)),
  };
}

function computeWelchP(records, values) {
  const groups = [0, 1].map((group) => values.filter((_, index) => records[index].value === group));
  const [first, second] = groups.map((group) => variance(group) / group.length);
  const df = (first + second) ** 2 / (first ** 2 / (groups[0].length - 1) + second ** 2 / (groups[1].length - 1));
  return tTail((mean(groups[1]) - mean(groups[0])) / Math.sqrt(first + second), df);
}

/**
 * The uncorrected p of Welch's test for two groups alone. Otherwise that of least squares on the true terms, after
 * quasi-demeaning at the true correlation, which is a random-intercept model that need not estimate it.
 */
export function computeTextbookP({ design, records: allRecords, rows, isClustered }, column) {
  const records = allRecords.filter((_, index) => !Number.isNaN(rows[index][column]));
  const values = rows.map((row) => row[column]).filter((value) => !Number.isNaN(value));
  const hasNuisance = design.confoundCount > 0 || design.siteCount > 1;
  if (!design.isContinuous && !isClustered && !hasNuisance) return computeWelchP(records, values);
  const correlation = isClustered ? design.getCorrelation(column) : 0;
  const families = Map.groupBy(records.keys(), (index) => records[index].family);
  const whiten = (vector) =>
    Float64Array.from(vector, (value, index) => {
      const members = families.get(records[index].family);
      const fraction = 1 - Math.sqrt((1 - correlation) / (1 + (members.length - 1) * correlation));
      return value - fraction * mean(members.map((member) => vector[member]));
    });
  const table = records.map(({ site, confounds, value }) => [
    ...Array.from({ length: design.siteCount }, (_, level) => Number(site === level)),
    ...confounds.flatMap((confound) => [confound, confound ** 2]),
    value,
  ]);
  const basis = orthonormalBasis(table[0].map((_, term) => whiten(table.map((row) => row[term]))));
  const errors = whiten(values);
  const effect = dot(basis.at(-1), errors);
  for (const axis of basis) addMultiple(errors, -dot(axis, errors), axis);
  const df = records.length - basis.length;
  // An effect between families has their degrees of freedom (the between–within rule of mixed models).
  const isBetween = [...families.values()].every((members) => new Set(members.map((i) => records[i].value)).size === 1);
  return tTail(effect / Math.sqrt(dot(errors, errors) / df), isBetween ? families.size - basis.length : df);
}
