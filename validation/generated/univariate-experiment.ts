/** The family-wise error, false discovery rate and power of `univariate` on a table. */
import { type UnivariateResults, univariate } from "../../src/index.ts";
import type { ContrastResult } from "../../src/results/univariate.ts";
import { times } from "../simulated/data.ts";
import { type Dataset, simulateDataset } from "./dataset.ts";
import type { Design } from "./factors.ts";
import { type Experiment, estimateStandardError, getEffectSign, LEVEL, Outcomes } from "./outcomes.ts";
import { testFeature } from "./references.ts";
import { FEATURE_COUNT } from "./rows.ts";
import type { TextbookResult } from "./textbook.ts";

/** In standard errors of the textbook test, which then has a power of about 80%. */
const EFFECT = 3.9;

async function testFeatures({ study, matrix }: Dataset, permutations: number): Promise<ContrastResult> {
  const { model, select, combine, train_on, ...settings } = study;
  const results = await univariate({ ...settings, sources: { x: { matrix } }, permutations }, { jobs: 1 });
  return (results as UnivariateResults).contrasts.x;
}

function findBestFeature(design: Design, dataset: Dataset): TextbookResult {
  return times(FEATURE_COUNT, (feature) => testFeature(design, dataset, feature)).sort((a, b) => a.p - b.p)[0];
}

/** For power, both tests have to find an effect of the right sign, corrected for the number of features. */
export const univariateExperiment: Experiment = async (design, sets, createRandom) => {
  const outcomes = new Outcomes();
  const effect = EFFECT * estimateStandardError(design, (dataset) => testFeature(design, dataset, 0));
  const isSignificant = ({ familywise }: ContrastResult): boolean => (familywise.peak?.p_value as number) <= LEVEL;
  for (let set = 0; set < sets; set++) {
    const [random, sign] = [createRandom(set), getEffectSign(set)];
    const nullDataset = simulateDataset(design, random);
    const onNull = await testFeatures(nullDataset, 119);
    outcomes.referenceFalsePositives.push(findBestFeature(design, nullDataset).p * FEATURE_COUNT <= LEVEL);
    outcomes.addNullTest("family-wise", isSignificant(onNull));
    outcomes.addNullTest("FDR", onNull.fdr.significant > 0);
    const dataset = simulateDataset(design, random, { targetEffect: sign * effect });
    const onEffect = await testFeatures(dataset, 499);
    const best = findBestFeature(design, dataset);
    outcomes.power.push({
      ours: isSignificant(onEffect) && onEffect.peak_t * sign > 0,
      reference: best.p * FEATURE_COUNT <= LEVEL && best.estimate * sign > 0,
    });
    outcomes.referenceName = best.name;
  }
  return outcomes;
};
