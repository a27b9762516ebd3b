/** What was analysed, and by which models. */
import { groups } from "d3-array";
import type { CombineMethod } from "../../pipeline/settings.ts";
import type { Results, SourceSummary } from "../../results/types.ts";
import { count, list, plain, sentences } from "../format.ts";
import { describeOutputSteps, modelText, pipelineText } from "./pipeline.ts";
import { describeStep, getProcedures, listSteps } from "./procedure.ts";
import type { Cite } from "./references.ts";

/** The keys of the resolved study that the results do not repeat. */
interface Written {
  sources?: Record<string, { mask?: string; resample?: unknown; samples?: string }>;
}

const getClassCount = ({ models }: Results): number => Object.values(models)[0].classes?.length ?? 0;

function maskText(mask?: string): string {
  if (mask === undefined) return "those that were finite and non-zero in every image";
  if (mask.includes("{")) return "those inside every sample's own mask";
  return mask === "(in memory)" ? "inside a mask" : `masked by ${mask.split(/[\\/]/).at(-1)}`;
}

function sourceText(name: string, summary: SourceSummary, { study, design, kind: resultsKind }: Results): string {
  const { kind, features, smooth, imputed_values, samples } = summary;
  const { mask, resample, samples: ownRows } = (study as Written).sources?.[name] ?? {};
  // A saved model brings its own mask, and its counts are those of its training sample.
  const ofThisSample = resultsKind !== "external" && [
    kind === "image" && maskText(mask),
    samples < design.samples && `present in ${count(samples, "sample")}`,
    imputed_values > 0 && `${count(imputed_values, "missing value")} replaced by the training mean`,
  ];
  const facts = [
    count(features, kind === "image" ? "voxel" : "feature"),
    ...(ofThisSample || []),
    smooth && `smoothed by ${plain(smooth)} mm FWHM`,
    resample && "resampled onto one grid",
    ownRows &&
      `${ofThisSample ? "trained on each of a sample's rows and " : ""}tested on ${ofThisSample ? "their mean" : "the mean of a sample's rows"}`,
  ];
  return `${name} (${facts.filter(Boolean).join("; ")})`;
}

export function sourcesText(results: Results, cite: Cite): string {
  const sources = Object.entries(results.sources);
  // Sources share a description if they have the same settings and took the same steps.
  const pipelines = groups(sources, ([name, { settings }]) =>
    JSON.stringify([settings, listSteps(getProcedures(results, name))]),
  ).map(([, members]) => {
    const names = members.map(([name]) => name);
    const procedures = names.flatMap((name) => getProcedures(results, name));
    return {
      names,
      text: pipelineText(members[0][1].settings, { classCount: getClassCount(results), procedures }, cite),
    };
  });
  return sentences(
    `The ${sources.length > 1 ? "sources, each modelled on its own, were" : "source was"} ${list(sources.map(([name, summary]) => sourceText(name, summary, results)))}.`,
    ...pipelines.map(({ names, text }) => (pipelines.length > 1 ? `For ${list(names)}: ${text}` : text)),
    sources.some(([, { settings }]) => settings.model.classes === "pairwise") &&
      "The analysis was run for each pair of classes.",
  );
}

export function combinationText(results: Results, cite: Cite): string | undefined {
  const { combine, sources, design } = results;
  if (!combine) return undefined;
  const { method, columns, protocol, model } = combine;
  const methods: Record<CombineMethod, () => string> = {
    tree: () => `a decision tree ${cite("Breiman et al., 1984")} over their outputs ${cite("Hahn et al., 2011")}`,
    mean: () => "the mean of their outputs",
    logistic: () => "penalised logistic regression on their log odds",
    "kernel-sum": () => "averaging their kernels, each scaled to a mean diagonal of 1",
    mkl: () => `multiple kernel learning ${cite("Gönen & Alpaydın, 2011")}`,
  };
  const procedures = getProcedures(results);
  const isPublished = protocol === "published";
  return sentences(
    `${count(combine.sources.length, "source was", "sources were")} combined by ${methods[method]()}.`,
    model
      ? modelText("combined model", model, { classCount: getClassCount(results), procedures }, cite)
      : describeOutputSteps(procedures),
    describeStep(
      procedures,
      (record) => record.sources_calibrated,
      "Sources without probabilities got them from a logistic curve fitted to their held-out scores",
    ),
    columns.length > 0 && `The combiner also received ${list(columns)}.`,
    isPublished
      ? "As in the published protocol, it learnt from outputs of models that had been trained on its test samples, so its results are optimistic."
      : (method === "tree" || method === "logistic") &&
          "It learnt only from outputs that were cross-validated within each training fold.",
    method === "tree" &&
      `No node under 10 samples was split${isPublished ? "" : ", each leaf held at least 10% of the samples"}, and a leaf's probabilities were drawn towards equality as by 10 more samples.`,
    combine.sources.some((name) => sources[name]?.samples < design.samples) &&
      design.validation &&
      "A source that a sample lacked counted as neutral.",
  );
}
