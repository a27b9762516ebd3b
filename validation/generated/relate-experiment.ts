/** `relate`, on studies whose target is predictable. The same studies test the intervals of a model with an effect. */
import { type ModelResult, predict } from "../../src/index.ts";
import type { MetricName } from "../../src/stats/held-out.ts";
import { analyse } from "../section.ts";
import { simulateDataset } from "./dataset.ts";
import type { Design } from "./factors.ts";
import { type Experiment, estimateStandardError, getEffectSign, LEVEL, Outcomes } from "./outcomes.ts";
import { listMeasures, testFeature, testRelatedColumn } from "./references.ts";
import { PERMUTATION_COUNT } from "./run-experiment.ts";

/** In standard errors of the textbook test of the first feature. */
const [TARGET_EFFECT, RELATED_EFFECT] = [9, 4];
/** The final model is scored on this many times the study's people. */
const NEW_PEOPLE_SCALE = 12;

/** The column `no_effect` follows the target and the confounds, and changes the variance. `effect` also moves a feature. */
export const relateExperiment: Experiment = async (generated, sets, createRandom) => {
  // A Gaussian kernel turns a difference in variance into one in the mean prediction, so `no_effect` would have an effect.
  const design: Design = generated.analysis === "rbf" ? { ...generated, sdRatio: 1 } : generated;
  const outcomes = new Outcomes();
  const hasRelations = design.structure !== "blocks";
  // Within people, the effect raises one condition's measure as much as it lowers the other's.
  const hasPower = hasRelations && design.structure !== "conditions";
  const isRerun = design.analysis === "train_on";
  const targetEffect = TARGET_EFFECT * estimateStandardError(design, (dataset) => testFeature(design, dataset, 0));
  const relatedError = hasRelations
    ? estimateStandardError(design, (dataset) =>
        testRelatedColumn(
          design,
          dataset,
          dataset.matrix.map(([first]) => first),
          1,
        ),
      )
    : 0;
  const modelsBySign: ModelResult[][] = [[], []];
  for (let set = 0; set < sets; set++) {
    const random = createRandom(set);
    const effects = { targetEffect, relatedEffect: getEffectSign(set) * RELATED_EFFECT * relatedError };
    const dataset = simulateDataset(design, random, effects);
    const relate = hasRelations ? ["no_effect", ...(hasPower ? ["effect"] : [])] : undefined;
    const { models, model, predictions } = await analyse({
      ...dataset.study,
      relate,
      permutations: isRerun ? PERMUTATION_COUNT : 0,
    });
    modelsBySign[set % 2].push(models.x);
    const [absent, present] = models.x.relations ?? [];
    if (absent) {
      outcomes.addNullTest("relate", (absent.p_value as number) <= LEVEL);
      outcomes.addInterval("`relate` effect", absent.interval, 0);
    }
    if (present) {
      const measures = listMeasures(design, dataset, predictions);
      const [nullReference, reference] = [0, 1].map((column) => testRelatedColumn(design, dataset, measures, column));
      outcomes.referenceFalsePositives.push(nullReference.p <= LEVEL);
      outcomes.power.push({ ours: (present.p_value as number) <= LEVEL, reference: reference.p <= LEVEL });
      outcomes.referenceName = reference.name;
    }
    // New people of the same sites and groups are not what these two designs estimate.
    if (isRerun || design.sites === "leave_out") continue;
    const { samples, sources } = simulateDataset(design, random, { ...effects, scale: NEW_PEOPLE_SCALE }).study;
    const { results } = await predict(model, { samples, target: "y", sources, permutations: 0 }, { jobs: 1 });
    for (const [metric, truth] of Object.entries(results?.models.x.metrics ?? {})) {
      outcomes.addInterval(`final \`${metric}\``, models.x.intervals[metric as MetricName], truth);
    }
  }
  for (const models of modelsBySign) outcomes.addMeanCoverage(models);
  return outcomes;
};
