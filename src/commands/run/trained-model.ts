import { getLeftOutName } from "../../inference/dependence.ts";
import { classCount, columnOf } from "../../inference/plan.ts";
import { assumedPrevalence } from "../../inference/summarise.ts";
import type { FeatureStore } from "../../io/feature-store.ts";
import { listSome } from "../../io/suggest.ts";
import { findIndividualData } from "../../pipeline/individual-data.ts";
import { listCovariateNames } from "../../pipeline/settings.ts";
import { MIN_SUBJECT_COUNT } from "../../pipeline/steps/rare-levels.ts";
import type { TrainedModel } from "../../results/trained-model.ts";
import type { DesignSummary } from "../../results/types.ts";
import { profileColumn } from "../../study/profile/column-profile.ts";
import { estimateFewValuedFraction } from "../../study/profile/few-valued.ts";
import { chooseFeatures, readSourceColumns } from "../../study/profile/source-columns.ts";
import { profileSource } from "../../study/profile/source-profile.ts";
import type { LoadedStudy } from "../../study/types.ts";
import { versions } from "../../version.ts";
import { hashIds } from "../fingerprints/ids.ts";
import { fingerprintSource } from "../fingerprints/source.ts";
import { trainingMarks } from "../training-marks.ts";
import type { Observation } from "./comparison.ts";
import { summariseCombiner, summariseSources } from "./findings.ts";
import { roundFewValuedSources } from "./round-model.ts";

/** The warning for a model file that holds individuals' data, if it does. */
export function describeIndividualData({ models, sources, training }: TrainedModel): string | undefined {
  const { hasSupportRows, rareColumns } = findIndividualData(models.map(({ predictor }) => predictor));
  const fewValuedNames = sources.filter(({ few_valued }) => few_valued).map(({ name }) => name);
  const contents = [
    hasSupportRows && "the processed features of its support rows, which a Gaussian kernel needs",
    rareColumns.length > 0 && `the mean features of levels of ${listSome(rareColumns)} that have one or two people`,
    fewValuedNames.length > 0 &&
      `the weights and means of ${listSome(fewValuedNames)}, whose features are few-valued and outnumber the people, so that a person's features may be recovered from them`,
    training && training.people < MIN_SUBJECT_COUNT && "the mean features of a study of one or two people",
  ].find(Boolean);
  if (!contents) return undefined;
  return `model.brainfold holds individual people's data: ${contents}. Share it only as you would share the data.`;
}

export async function buildTrainedModel(
  loaded: LoadedStudy,
  design: DesignSummary,
  observations: Observation[],
): Promise<TrainedModel> {
  const finals = await Promise.all(observations.map((observation) => observation.finals));
  const { plan } = loaded;
  const read = plan.sources.flatMap(({ settings }) => listCovariateNames(settings));
  const combine = summariseCombiner(loaded);
  const blocks = [plan.validation.permute_within, getLeftOutName(plan.validation)];
  const unit = design.splits_people && design.within_most_people ? "sample" : "person";
  const fewValuedStores = new Map<string, FeatureStore>();
  const model: TrainedModel = {
    brainfold: versions.brainfold,
    task: plan.task,
    target: {
      name: plan.target.name,
      levels: plan.target.levels,
      profile: plan.target.levels ? undefined : profileColumn(plan.target),
    },
    input: loaded.inputSettings,
    sources: summariseSources(loaded).map(([name, summary], k) => {
      const { layout } = plan.sources[k];
      const features = chooseFeatures(plan.sources[k]);
      const data = readSourceColumns(plan.sources[k], features);
      const isTable = layout.kind === "table";
      const profile = profileSource(data.columns, features, isTable);
      const fingerprints = fingerprintSource(data, profile, {
        subject: plan.subject,
        unit,
        isTable,
      });
      if (estimateFewValuedFraction(data.columns) * summary.features > design.people)
        fewValuedStores.set(name, plan.sources[k].features);
      return { name, layout, summary, profile, fingerprints };
    }),
    columns: [...new Set([...read, ...(plan.combine?.columns ?? [])])].map((name) => ({
      name,
      levels: columnOf(plan, name).levels,
      profile: profileColumn(columnOf(plan, name)),
    })),
    // With everyone in training, the final fit has no use for the published protocol.
    combine: combine && { ...combine, protocol: "nested" },
    training: {
      samples: design.samples,
      people: design.people,
      class_sizes: plan.target.levels?.map((level) => design.classes?.[level] as number),
      blocks: blocks.filter((name) => name !== undefined).filter((name) => name !== plan.subject.name),
      unit,
      marks: trainingMarks({ ...loaded, ...plan }, unit),
      id_hashes:
        unit === "person"
          ? hashIds(Array.from(new Set(plan.subject.values), (level) => (plan.subject.levels as string[])[level]))
          : undefined,
    },
    models: observations.flatMap(({ plan, names, models }, c) =>
      finals[c].map(({ predictor, record }, k) => ({
        name: names[k],
        source: models[k].source,
        classes: plan.target.levels,
        prevalence: classCount(plan) === 2 ? assumedPrevalence(plan, k) : undefined,
        record,
        predictor,
      })),
    ),
  };
  return roundFewValuedSources(model, fewValuedStores);
}
