/** The permutation test of `run`, its intervals on null data, and its power beside that on first visits alone. */
import { InputError, type ModelResult } from "../../src/index.ts";
import type { Stream } from "../../src/numeric/random.ts";
import { computeCriticalValue } from "../../src/stats/permutation.ts";
import type { Study } from "../../src/study/study.ts";
import { analyse } from "../section.ts";
import { simulateDataset } from "./dataset.ts";
import { type Design, describeDesign } from "./factors.ts";
import { type Experiment, estimateStandardError, getEffectSign, LEVEL, Outcomes } from "./outcomes.ts";
import { testFeature } from "./references.ts";

/** With 19 permutations, p ≤ 0.05 means that none was as good: an exact test at that level. */
export const PERMUTATION_COUNT = 19;
const SCREENING_PERMUTATION_COUNT = 3;
/** By chance, the confounds of a small data set or their missing values can determine its classes, which `run` refuses. */
const CHANCE_REFUSALS = ["null-cannot-vary", "telling-gaps"];
/** In standard errors of the textbook test of the one informative feature, which a model does not know. */
const EFFECT = 5;

/** The combined model, or the source with the smallest family-wise p. */
async function testModel(study: Study, permutations: number): Promise<{ model: ModelResult; p: number }> {
  const { models } = await analyse({ ...study, permutations });
  const pValues = (models.combined ? [models.combined] : Object.values(models)).map(
    (model) => model.p_value_familywise ?? model.p_value,
  );
  if (!pValues.every((p) => Number(p) > 0)) throw new Error(`Expected p-values, received ${pValues}.`);
  return { model: models.combined ?? models.x, p: Math.min(...(pValues as number[])) };
}

/** One permutation as good as the real labels settles the test, and a longer series begins with the same permutations. */
export async function testStudy(study: Study): Promise<{ model: ModelResult; isSignificant: boolean }> {
  const isFamilywise = !study.combine && Object.keys(study.sources).length > 1;
  const { models } = await analyse({ ...study, permutations: SCREENING_PERMUTATION_COUNT });
  const candidates = isFamilywise ? Object.values(models) : [models.combined ?? models.x];
  const isOpen = candidates.some(({ p_value }) => (p_value as number) <= 1 / (1 + SCREENING_PERMUTATION_COUNT));
  const isSignificant = isOpen && (await testModel(study, PERMUTATION_COUNT)).p <= LEVEL;
  return { model: candidates[0], isSignificant };
}

/**
 * The groups of a null study may differ in variance and in missingness, unless that is real information: to a Gaussian
 * kernel, or under skew, where it moves the median.
 */
export function simulateNullStudy(design: Design, random: Stream): Study {
  const isIndependent = design.analysis === "rbf" || (design.noise === "skewed" && design.sdRatio !== 1);
  const { train_on, ...study } = simulateDataset(design, random, { isIndependent }).study;
  return study;
}

/**
 * Whether each study's score passes the critical value of all studies' permutations together, which estimates power
 * from a few permutations a study (Giacomini, Politis & White 2013). Regression is scored relative to the target's SD.
 */
async function listRejections(studies: Study[]): Promise<boolean[]> {
  const [observed, permuted]: number[][] = [[], []];
  for (const study of studies) {
    const result = await testModel(study, 2).catch(ignoreChanceRefusal);
    if (!result) {
      observed.push(-Infinity);
      continue;
    }
    const { metrics, permutations } = result.model;
    const scores = [metrics.rmse ?? metrics.balanced_accuracy, ...(permutations?.null_distribution ?? [])] as number[];
    const standardise = (score: number): number =>
      metrics.rmse ? 1 - (score / metrics.rmse) ** 2 * (1 - (metrics.r2 as number)) : score;
    observed.push(standardise(scores[0]));
    permuted.push(...scores.slice(1).map(standardise));
  }
  const critical = computeCriticalValue(permuted, LEVEL) ?? Infinity;
  return observed.map((score) => score > critical);
}

function ignoreChanceRefusal(error: unknown): undefined {
  if (!(error instanceof InputError && error.problems.every(({ code }) => CHANCE_REFUSALS.includes(code)))) throw error;
}

export const runExperiment: Experiment = async (design, sets, createRandom) => {
  const outcomes = new Outcomes();
  const targetEffect = EFFECT * estimateStandardError(design, (dataset) => testFeature(design, dataset, 0));
  const [models, studies]: [ModelResult[], Study[]] = [[], []];
  for (let set = 0; set < sets; set++) {
    const random = createRandom(set);
    const result = await testStudy(simulateNullStudy(design, random)).catch(ignoreChanceRefusal);
    if (result) {
      outcomes.addNullTest("run", result.isSignificant);
      models.push(result.model);
    } else console.error(`Null data set ${set} was refused, and is left out: ${describeDesign(design)}`);
    if (!/visits|converters/.test(design.structure)) continue;
    const { train_on, ...study } = simulateDataset(design, random, {
      targetEffect: getEffectSign(set) * targetEffect,
    }).study;
    studies.push(study);
  }
  outcomes.addMeanCoverage(models);
  const ours = await listRejections(studies);
  const reference = await listRejections(studies.map((study) => ({ ...study, where: { visit: 1 } })));
  outcomes.power.push(...ours.map((isRejected, set) => ({ ours: isRejected, reference: reference[set] })));
  outcomes.referenceName = "first visits";
  return outcomes;
};
