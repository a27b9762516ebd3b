import { existsSync } from "node:fs";
import { join } from "node:path";
import { safeFileNames } from "../../execution/folder/file-names.ts";
import { getMarkerFile } from "../../execution/folder/swap.ts";
import type { Volume } from "../../image/types.ts";
import { type FeatureStore, openFeatures } from "../../io/feature-store.ts";
import { readVolume } from "../../io/nifti/read.ts";
import { formatTsv } from "../../io/table/format.ts";
import { partName } from "../../mapping/describe-map.ts";
import { meanImage } from "../../mapping/lay-out.ts";
import { assessQuality } from "../../mapping/quality/assess.ts";
import { contrastsOf } from "../../mapping/univariate/contrasts.ts";
import type { NamedVolume } from "../../mapping/univariate/findings.ts";
import type { Source } from "../../pipeline/source.ts";
import { InputError } from "../../problems.ts";
import type { FeatureTest, UnivariateResults } from "../../results/univariate.ts";
import { ProblemList } from "../../study/document/problems.ts";
import type { LoadedStudy } from "../../study/types.ts";
import type { Environment } from "../environment.ts";
import { provenanceOf, writeReport, writeResults } from "../provenance.ts";
import { writeMaps, writeVolumes } from "../write-maps.ts";
import { type ContrastFindings, type ContrastTask, testContrast } from "./contrast.ts";

export const UNIVARIATE_FILES = ["results.json", "report.html", "clusters.tsv", "features.tsv"];
const FEATURE_COLUMNS = [
  "contrast",
  "feature",
  "t",
  "degrees_of_freedom",
  "p_uncorrected",
  "p_fdr",
  "p_familywise",
] as const;

async function readSelections({ name, layout }: Source<FeatureStore>, folder?: string): Promise<Volume[] | undefined> {
  if (folder === undefined || layout.kind !== "image") return;
  const names = safeFileNames(layout.parts.map((_, part) => partName(`${name}_selection`, part)));
  const paths = names.map((file) => join(folder, "maps", `${file}.nii.gz`));
  return paths.every((path) => existsSync(path)) ? Promise.all(paths.map((path) => readVolume(path))) : undefined;
}

interface PlannedContrasts {
  loaded: LoadedStudy;
  tasks: ContrastTask[];
}

/** Finds every design problem before anything is permuted. `runFolder` holds the selection maps to compare with. */
export async function planContrasts(loaded: LoadedStudy, runFolder?: string): Promise<PlannedContrasts> {
  const { plan, univariate: settings } = loaded;
  // Under `each`, `runFolder` is a subdirectory of `compare_with`.
  if (settings.compare_with && existsSync(getMarkerFile(settings.compare_with, "run")))
    throw new InputError({
      code: "incomplete-results",
      key: "univariate.compare_with",
      message: `${settings.compare_with} is marked as incomplete, so it may lack selection maps.`,
      remedy: "Wait for `brainfold run` to finish there, or repeat it.",
    });
  const problems = new ProblemList();
  const ofSource = async (source: Source<FeatureStore>): Promise<ContrastTask[]> => {
    const selections = await readSelections(source, runFolder);
    return contrastsOf(plan, source, settings).map((contrast) => ({ source, contrast, selections }));
  };
  const planned = await Promise.all(plan.sources.map((source) => ofSource(source).catch(problems.absorb)));
  problems.throwIfAny();
  const tasks = planned.flatMap((own) => own ?? []);
  if (runFolder === undefined || tasks.some(({ selections }) => selections)) return { loaded, tasks };
  throw new InputError({
    code: "no-selection",
    key: "univariate.compare_with",
    message: `${runFolder} holds no selection map of any of these image sources.`,
    remedy: "Name the output folder of a `run` with `select`, whose sources have the same names.",
  });
}

function featureTable(features: FeatureTest[]): string {
  return formatTsv(
    FEATURE_COLUMNS,
    features.map((row) => FEATURE_COLUMNS.map((column) => row[column])),
  );
}

/** Tests one study and writes its files. */
export async function testStudy(
  { loaded, tasks }: PlannedContrasts,
  environment: Environment,
): Promise<{ results: UnivariateResults; significant: NamedVolume[] }> {
  const { output } = environment;
  const { plan } = loaded;
  const notes = [...loaded.notes, ...tasks.flatMap(({ contrast }) => contrast.notes)];
  for (const note of notes) environment.note(note);
  const tested: ContrastFindings[] = [];
  for (const task of tasks) tested.push(await testContrast(task, loaded, environment));

  const sources = plan.sources.map((source) => ({ ...source, features: openFeatures(source.features) }));
  const results: UnivariateResults = {
    kind: "univariate",
    // The folder of `compare_with` is recorded as the study wrote it.
    settings: { ...loaded.univariate, ...(loaded.resolved.univariate as object) },
    contrasts: Object.fromEntries(tested.map(({ name, result }) => [name, result])),
    quality: assessQuality({ ...plan, sources }, loaded.facts, loaded.demographics, loaded.tableRows),
    ...provenanceOf({ ...loaded, notes }, plan.seed),
  };
  const maps = tested.flatMap((findings) => findings.maps);
  const features = tested.flatMap((findings) => findings.features);
  const significant = tested.flatMap((findings) => findings.significant);
  async function report(): Promise<void> {
    const { renderUnivariateReport } = await import("../../report/index.ts");
    const background = loaded.background ?? meanImage(sources);
    await writeReport(output, await renderUnivariateReport({ results, maps, features, background }));
  }
  if (output.folder !== undefined) {
    await writeResults(output, results);
    if (features.length > 0) await output.write("features.tsv", featureTable(features));
    await Promise.all([writeMaps(output, maps), writeVolumes(output, significant), report()]);
  }
  return { results, significant };
}
