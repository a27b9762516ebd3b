/** Decides who gets no prediction from a model, and why. */
import { openFeatures } from "../../io/feature-store.ts";
import { listSome } from "../../io/suggest.ts";
import { wholeRow } from "../../numeric/features.ts";
import { groupIndices } from "../../numeric/vector.ts";
import type { NewData } from "../../pipeline/apply-saved.ts";
import type { NamedPredictor, TrainedModel } from "../../results/trained-model.ts";
import type { WithheldPrediction } from "../../results/types.ts";
import type { HeldOut } from "../../stats/held-out.ts";
import type { NewSamples } from "../../study/new-samples.ts";

/** Reasons by sample index. */
type Reasons = Map<number, string>;

export interface Screening {
  /** Without the samples that a source cannot score. */
  data: NewData;
  /** The samples that the predictor must not score, even from their other sources. */
  findOutliers(predictor: NamedPredictor): Reasons;
  /** A row for each sample that has no entry in `predicted`. */
  listWithheld(predictor: NamedPredictor, predicted: HeldOut): WithheldPrediction[];
}

/** The samples that have no usable data for a source. A combined model does without it, as in cross-validation. */
function findAbsent(model: TrainedModel, sourceIndex: number, loaded: NewSamples): Reasons {
  const { name, summary } = model.sources[sourceIndex];
  const { features, testRows } = loaded.sources[sourceIndex];
  const opened = openFeatures(features);
  // A model of format 1 imputed missing confounds and empty rows in its own study too.
  const needsConfounds = model.input !== undefined && !loaded.imputesConfounds;
  const needsValues = summary.kind === "image" || model.input !== undefined || !summary.imputed_values;
  const siteColumn = summary.settings.harmonise?.by;
  const reasons: Reasons = new Map();
  for (const [sample, row] of testRows.entries()) {
    const confound = summary.settings.confounds.find((column) => Number.isNaN(loaded.columns[column].values[sample]));
    if (row < 0) reasons.set(sample, `the source "${name}" is missing`);
    else if (needsValues && wholeRow(opened, row).every(Number.isNaN))
      reasons.set(
        sample,
        summary.kind === "image"
          ? `the image of "${name}" is empty or constant`
          : `every value of "${name}" is missing`,
      );
    else if (needsConfounds && confound !== undefined)
      reasons.set(
        sample,
        `the confound "${confound}" is missing (\`missing_confounds: impute\` uses its training mean)`,
      );
    else if (needsConfounds && siteColumn !== undefined && Number.isNaN(loaded.columns[siteColumn].values[sample]))
      reasons.set(
        sample,
        `the site "${siteColumn}" is missing (\`missing_confounds: impute\` predicts without harmonising)`,
      );
  }
  return reasons;
}

export function screenSamples(model: TrainedModel, loaded: NewSamples): Screening {
  const { subject, tableRows, columns, outliers } = loaded;
  const getColumnOutliers = (names: string[]): [number, string][] =>
    names.flatMap((name) => [...(outliers.columns.get(name) ?? [])]);
  const sources = new Map(
    model.sources.map(({ name, summary: { settings } }, k) => {
      const absent = findAbsent(model, k, loaded);
      const far: Reasons = new Map([
        ...getColumnOutliers([...settings.confounds, ...(settings.harmonise?.preserve ?? [])]),
        ...(outliers.sources.get(name) ?? []),
      ]);
      // Without a row, an outlier also stays out of ComBat's estimates for a new site.
      const testRows = loaded.sources[k].testRows.map((row, sample) =>
        absent.has(sample) || far.has(sample) ? -1 : row,
      );
      return [name, { absent, far, testRows, features: openFeatures(loaded.sources[k].features) }];
    }),
  );
  const getSources = ({ source }: NamedPredictor) =>
    (source === undefined ? (model.combine?.sources ?? []) : [source]).flatMap((name) => sources.get(name) ?? []);
  const findOutliers = (predictor: NamedPredictor): Reasons =>
    new Map([
      ...getColumnOutliers(predictor.source === undefined ? (model.combine?.columns ?? []) : []),
      ...getSources(predictor).flatMap(({ far }) => [...far]),
    ]);
  return {
    data: {
      samples: subject.values.length,
      source: (name) => sources.get(name) as ReturnType<NewData["source"]>,
      covariates: (name) => columns[name],
    },
    findOutliers,
    listWithheld(predictor, predicted) {
      const [far, scored] = [findOutliers(predictor), new Set(predicted.sample)];
      return tableRows.flatMap((row, sample) => {
        if (scored.has(sample)) return [];
        const absences = new Set(getSources(predictor).flatMap(({ absent }) => absent.get(sample) ?? []));
        const reason = far.has(sample)
          ? `far outside the training range: ${far.get(sample)} (\`allow: [other-scale]\` predicts regardless)`
          : [...absences].join("; ") || "the model's score is not a number";
        return { model: predictor.name, subject: (subject.levels as string[])[subject.values[sample]], row, reason };
      });
    },
  };
}

const MAX_NOTE_COUNT = 20;

/** One sentence for each reason. */
export function describeWithheld(withheld: WithheldPrediction[]): string[] {
  const groups = [...groupIndices(withheld.length, (i) => withheld[i].reason)];
  const notes = groups.slice(0, MAX_NOTE_COUNT).map(([reason, members]) => {
    const list = (key: "model" | "subject"): string => listSome([...new Set(members.map((i) => withheld[i][key]))], 20);
    return `No prediction from ${list("model")} for ${list("subject")}: ${reason}.`;
  });
  return groups.length > MAX_NOTE_COUNT
    ? [...notes, "predictions.tsv lists the other samples without a prediction."]
    : notes;
}
