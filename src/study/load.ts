import { resolve } from "node:path";
import { sameGrid } from "../image/grid.ts";
import { loadAnatomy } from "./anatomy.ts";
import { auditSource } from "./audit/sources.ts";
import { extractInputSettings } from "./input-settings.ts";
import { Inputs, type StudyFile } from "./inputs.ts";
import { type Part, prepareStudy } from "./prepare.ts";
import { resolvedStudy } from "./resolved.ts";
import { excludeSamplesWithMissingConfounds } from "./samples/confounds.ts";
import { readDemographics } from "./samples/roles.ts";
import { resolvePipeline, resolveUnivariate } from "./settings/defaults.ts";
import { checkSearchSize } from "./settings/tuning-rules.ts";
import { loadSources } from "./sources/prepare.ts";
import type { LoadedStudy, LoadOptions } from "./types.ts";

/** Loads a study's tables and images, and throws all of their problems together. */
export async function loadStudy(file: StudyFile, options: LoadOptions, part: Part = {}): Promise<LoadedStudy> {
  const inputs = new Inputs(file);
  const { study } = inputs;
  if (study.target === undefined && !(part.univariate && study.univariate?.test === "one-sample")) {
    inputs.refuse(["target"], "missing-key", "This key is required.", "Name the column to predict.");
  }
  const { rows, sample, people, columns, ...prepared } = await prepareStudy(inputs, part);
  const loaded = await loadSources(inputs, prepared.sources, options);
  for (const source of loaded) auditSource(inputs, source, people);
  const anatomy = await loadAnatomy(inputs, loaded);
  options.onInputFiles?.(inputs.listFiles());
  for (const { name, layout } of study.searchlight ? loaded : []) {
    if (layout.kind !== "image" || layout.parts.every(({ grid }) => sameGrid(grid, layout.parts[0].grid))) continue;
    inputs.refuse(
      ["searchlight"],
      "conflicting-keys",
      `A searchlight needs the images of "${name}" on one grid.`,
      "Add `resample: true` to that source.",
    );
  }
  inputs.problems.throwIfAny();

  const sources = loaded.map(({ facts: _, ...source }) => {
    const settings = resolvePipeline(study, study.sources[source.name], sample);
    return excludeSamplesWithMissingConfounds(inputs, { ...source, settings }, columns);
  });
  for (const { name, settings, features } of sources) checkSearchSize(inputs, name, settings, features.columns);
  inputs.problems.throwIfAny();
  const plan = { ...prepared.plan, sources };
  const univariate = resolveUnivariate(study);
  if (univariate.compare_with) univariate.compare_with = resolve(inputs.path(univariate.compare_with));
  return {
    plan,
    resolved: resolvedStudy(study, plan),
    tableRows: rows.indices.map((row) => row + 1),
    demographics: readDemographics(inputs, rows, columns),
    facts: Object.fromEntries(loaded.map(({ name, facts }) => [name, facts])),
    ...anatomy,
    univariate,
    notes: inputs.allNotes(),
    checksums: inputs.sortedChecksums(),
    inputSettings: extractInputSettings(study),
    tableChecksums: inputs.tableChecksums,
  };
}
