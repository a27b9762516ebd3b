import { dirname, relative } from "node:path";
import { DEFAULT_PERMUTATIONS } from "../inference/describe-design.ts";
import { externalHeldOut } from "../inference/external.ts";
import { readModelWithChecksum } from "../io/model-file/decode.ts";
import { applySaved } from "../pipeline/apply-saved.ts";
import type { TrainedModel } from "../results/trained-model.ts";
import type { PredictionRow, Results, WithheldPrediction } from "../results/types.ts";
import { selectHeldOut } from "../stats/metrics.ts";
import { inheritInputSettings } from "../study/input-settings.ts";
import { loadNewSamples, type NewSamples } from "../study/new-samples.ts";
import { readStudy, type StudyFile } from "../study/read.ts";
import type { Study } from "../study/study.ts";
import type { LoadOptions } from "../study/types.ts";
import { type CommandOptions, defaultOut, withEnvironment } from "./environment.ts";
import { validateOnNew } from "./predict/validate.ts";
import { describeWithheld, screenSamples } from "./predict/withhold.ts";
import { writeReport, writeResults } from "./provenance.ts";
import type { RunResult } from "./run.ts";
import { predictionRows, predictionsTsv } from "./tables.ts";

export interface PredictResult {
  predictions: PredictionRow[];
  /** For each model, every sample that is not in `predictions`. */
  withheld: WithheldPrediction[];
  /** The external validation, where the new samples have the target. */
  results?: Results;
}

/** A model file's path, a model, or the result of `run`. */
export type ModelInput = string | TrainedModel | RunResult;

async function resolveModel(input: ModelInput, checksums: Record<string, string>): Promise<TrainedModel> {
  if (typeof input === "string") return readModelWithChecksum(input, checksums);
  return ("model" in input ? input.model : input) as TrainedModel;
}

function loadForModel(model: TrainedModel, study: StudyFile, options: LoadOptions): Promise<NewSamples> {
  const sources = model.sources.map(({ name, layout, summary, profile }) => {
    const matrixWidth = model.input?.sources.find((source) => source.name === name)?.matrix_width;
    return { name, layout, smooth: summary.smooth, matrixWidth, profile };
  });
  const blocks = model.training?.blocks ?? [];
  const sites = [...blocks, ...model.sources.map(({ summary }) => summary.settings.harmonise?.by)];
  const columns = model.columns.map((column) => ({ ...column, isSite: sites.includes(column.name) }));
  return loadNewSamples(study, sources, { columns, blocks, target: model.target }, options);
}

/** Applies a trained model, or a model file, to the samples of another study. Where they have the target, tests it. */
export async function predict(
  trained: ModelInput,
  input: string | Study,
  options: Omit<CommandOptions, "shard"> = {},
): Promise<PredictResult> {
  const out = options.out ?? defaultOut(input, "predictions");
  const folder = typeof input === "string" ? dirname(input) : ".";
  const name = typeof trained === "string" ? relative(folder, trained).replaceAll("\\", "/") : "a model in memory";
  const modelChecksums: Record<string, string> = {};
  const model = await resolveModel(trained, modelChecksums);
  const checksum = typeof trained === "string" ? modelChecksums[trained] : undefined;
  const origin = { name, checksum, mayReplaceOthers: options.out !== undefined };
  return withEnvironment(
    { ...options, command: "predict", out, origin },
    async ({ output, loadOptions, note, progress }) => {
      const study = await inheritInputSettings(await readStudy(input), model);
      output.reserve(["predictions.tsv", "results.json", "report.html"]);
      const loaded = await loadForModel(model, study, loadOptions);
      const { subject, target, tableRows } = loaded;
      const { prevalence, permutations = DEFAULT_PERMUTATIONS } = study.value;
      const { data, findOutliers, listWithheld } = screenSamples(model, loaded);
      const predicted = model.models.map((own) => {
        const [all, outliers] = [
          externalHeldOut(own, applySaved(own.predictor, data), data.samples, target),
          findOutliers(own),
        ];
        return selectHeldOut(all, (entry) => !outliers.has(all.sample[entry]));
      });
      const withheld = model.models.flatMap((own, k) => listWithheld(own, predicted[k]));
      loaded.notes.push(...describeWithheld(withheld));
      for (const text of loaded.notes) note(text);
      const predictions = model.models.flatMap(({ name, classes, prevalence: from }, k) =>
        predictionRows(predicted[k], {
          model: name,
          subject,
          tableRows,
          classes,
          prevalence: prevalence === undefined || from === undefined ? undefined : { from, to: prevalence },
        }),
      );
      const results =
        target && (await validateOnNew(model, loaded, target, predicted, { permutations, prevalence, note, progress }));
      options.signal?.throwIfAborted();
      await output.write("predictions.tsv", predictionsTsv(predictions, subject.name, withheld));
      if (!results || !Object.keys(results.models).length) return { predictions, withheld };
      if (checksum) results.checksums = { ...results.checksums, [name]: checksum };
      await writeResults(output, results);
      if (output.folder !== undefined) {
        const { renderRunReport } = await import("../report/index.ts");
        await writeReport(output, await renderRunReport({ results, predictions, maps: [], features: [] }));
      }
      return { predictions, withheld, results };
    },
  );
}
