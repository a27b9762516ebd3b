import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { StudyDesign } from "../../inference/describe-design.ts";
import type { FeatureStore } from "../../io/feature-store.ts";
import { encodeModel } from "../../io/model-file/encode.ts";
import { assessQuality } from "../../mapping/quality/assess.ts";
import type { TrainedModel } from "../../results/trained-model.ts";
import type { ModelResult, RunFindings } from "../../results/types.ts";
import type { LoadedStudy } from "../../study/types.ts";
import type { Progress } from "../../work.ts";
import type { Environment } from "../environment.ts";
import { writeReport, writeResults } from "../provenance.ts";
import { featuresTsv, predictionsTsv } from "../tables.ts";
import { writeMaps } from "../write-maps.ts";
import { featureMapsOf, type Observation, observe, test } from "./comparison.ts";
import { layOutMaps, modelsByName, observedResults, predictionsOf } from "./findings.ts";
import { withGrams } from "./grams.ts";
import { openPlan } from "./jobs.ts";
import { buildTrainedModel, describeIndividualData } from "./trained-model.ts";
import { drain, fingerprintOf, workloadOf } from "./workload.ts";

/** Permutations that last longer than this get a report without p-values in the meantime. */
const INTERIM_REPORT_MS = 10_000;

export interface DesignedStudy extends StudyDesign<FeatureStore> {
  loaded: LoadedStudy;
}

/** One of the `count` values of `each`. */
interface Member {
  value: string;
  index: number;
  count: number;
}

export interface StudyOutcome extends RunFindings {
  model: TrainedModel;
}

async function report({ output }: Environment, findings: RunFindings): Promise<void> {
  if (output.folder === undefined) return;
  const { renderRunReport } = await import("../../report/index.ts");
  await writeReport(output, await renderRunReport(findings));
}

/** Runs one study and writes its files. A shard has no outcome. */
export async function runStudy(
  { loaded, design, comparisons }: DesignedStudy,
  outer: Environment,
  member?: Member,
): Promise<StudyOutcome | undefined> {
  const total = comparisons.length * (member?.count ?? 1);
  let done = comparisons.length * (member?.index ?? 0);
  const progress = (state: Progress): void =>
    outer.progress(total > 1 ? { ...state, analyses: { done, total } } : state);
  const environment = { ...outer, progress };
  const { output, runner } = environment;

  const { sources: withGram } = await withGrams(loaded.plan, environment);
  const [fingerprint, label] = [fingerprintOf(loaded, member?.value), member ? ` (${member.value})` : ""];
  const workloads = comparisons.map(({ plan, ...own }) => {
    const sources = plan.sources.map((source, k) => ({ ...source, gram: withGram[k].gram }));
    return workloadOf({ ...own, plan: { ...plan, sources } }, own.design, fingerprint, label, environment);
  });
  if (environment.isShard) {
    for (const workload of workloads) {
      await drain(workload);
      done++;
    }
    return undefined;
  }

  const observations: Observation[] = [];
  for (const [c, comparison] of comparisons.entries())
    observations.push(await observe(comparison, workloads[c], runner));
  const observed = observedResults(loaded, design, observations);
  const predictions = predictionsOf(loaded, observations);
  await Promise.all([
    writeResults(output, observed),
    output.write("predictions.tsv", predictionsTsv(predictions, loaded.plan.subject.name)),
  ]);
  await output.publishInterim();

  async function testAll(): Promise<ModelResult[][]> {
    // A group test needs every member's whole null distribution.
    const sequential = loaded.plan.permutations === undefined && !member;
    const tested: ModelResult[][] = [];
    for (const observation of observations) {
      tested.push(await test(observation, sequential));
      done++;
    }
    return tested;
  }
  // The threads permute while this one makes the maps.
  const testing = testAll();
  async function describe(): Promise<StudyOutcome> {
    const featureMaps = await Promise.all(observations.map(featureMapsOf));
    const open = openPlan(loaded.plan);
    const [laidOut, model] = [
      layOutMaps(loaded, open, observations, featureMaps),
      await buildTrainedModel(loaded, design, observations),
    ];
    await Promise.all([
      writeMaps(output, laidOut.maps),
      output.folder !== undefined && output.write("model.brainfold", encodeModel(model)),
      laidOut.features.length && output.write("features.tsv", featuresTsv(laidOut.features)),
    ]);
    const models = modelsByName(observations, await Promise.all(observations.map(({ withFinals }) => withFinals())));
    const warning = describeIndividualData(model);
    if (warning) environment.note(warning);
    const results = {
      ...observed,
      notes: warning ? [...observed.notes, warning] : observed.notes,
      models,
      quality: assessQuality(open, loaded.facts, loaded.demographics, loaded.tableRows),
    };
    const findings = { results, predictions, ...laidOut, model };
    if (!(await Promise.race([testing, sleep(INTERIM_REPORT_MS, undefined, { ref: false })]))) {
      await report(environment, findings);
      const directory = await output.publishInterim();
      if (directory && !member)
        environment.note(`An interim report, without p-values, is in ${join(directory, "report.html")}.`);
    }
    return findings;
  }
  const [tested, findings] = await Promise.all([testing, describe()]);
  const results = { ...findings.results, status: "complete" as const, models: modelsByName(observations, tested) };
  await writeResults(output, results);
  await report(environment, { ...findings, results });
  return { ...findings, results };
}
