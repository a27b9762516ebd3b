import { join } from "node:path";
import { badOption } from "../execution/option-values.ts";
import type { Units } from "../fmri/fit-run.ts";
import { listSome } from "../io/suggest.ts";
import { InputError } from "../problems.ts";
import { designMatrixFigure } from "../report/figures/design-matrix.ts";
import { type GlmPlan, type PlannedRun, planGlm } from "../study/glm/plan.ts";
import { getNoiseOrders } from "../study/glm/run-model.ts";
import { describeRun } from "../study/glm/runs/run.ts";
import { estimateOf, getNoiseName } from "../study/glm/spec.ts";
import { runsTable, samplesTable } from "../study/glm/tables.ts";
import type { GlmSpec } from "../study/glm/types.ts";
import { versions } from "../version.ts";
import { type CommandOptions, defaultOut, withEnvironment } from "./environment.ts";
import { GLM_FILES, nameFiles, tMapOf } from "./glm-files.ts";
import { type FitSummary, makeMaps, selectConcurrency } from "./glm-maps.ts";

export interface GlmResults {
  /** The absolute path of `samples.tsv`. */
  samples: string;
  /** How many rows it has. */
  images: number;
  /** How many were fitted. */
  runs: number;
  units: Units;
  notes: string[];
}

/** Of glm-results.json. It rises when a key is removed or changes its meaning. */
const RECORD_FORMAT = 1;

/** Runs without a baseline keep their own units, which must not be mixed with percentages. */
function commonUnits({ settings }: GlmPlan, fits: Map<PlannedRun, FitSummary>, note: (text: string) => void): Units {
  const raw = [...fits].filter(([, { units }]) => units === "raw").map(([run]) => describeRun(run));
  if (raw.length === 0) return "percent";
  if (settings.units === "percent" || raw.length < fits.size) {
    const message = `The mean has been removed from ${listSome(raw)}, so no effect there can be a percentage of it.`;
    throw new InputError({
      code: "no-baseline",
      key: "units",
      message,
      remedy: "Preprocess all runs alike, or set units: raw.",
    });
  }
  if (!settings.units) note("The runs have had their means removed, so effects are in the images' own units.");
  return "raw";
}

function describeTiming(runs: PlannedRun[]): string {
  const distinct = (read: (run: PlannedRun) => number): string =>
    listSome([...new Set(runs.map((run) => Number(read(run).toFixed(4))))]);
  const [tr, moment] = [distinct(({ timing }) => timing.tr), distinct(({ timing }) => timing.tr * timing.sliceTimeRef)];
  return `The TR is ${tr} s, and each volume stands for the moment ${moment} s after its start.`;
}

/** From 4D fMRI and events to one image per condition, contrast, trial or block, and a table of them for a study. */
export async function glm(spec: string | GlmSpec, options: Omit<CommandOptions, "shard"> = {}): Promise<GlmResults> {
  const out = options.out ?? defaultOut(spec, "first-level", "glm.yaml");
  if (!out) throw badOption("out", out, "Name the folder for the images.");
  return withEnvironment({ ...options, command: "glm", out }, async (environment) => {
    const { output } = environment;
    const notes = new Set<string>();
    function note(text: string): void {
      if (!notes.has(text)) environment.note(text);
      notes.add(text);
    }
    const plan = await planGlm(spec, note);
    const runs = plan.sessions.flat();
    const { samples, figures } = nameFiles(plan);
    output.reserve([...GLM_FILES, ...figures.values(), ...samples.flatMap((sample) => [sample.image, tMapOf(sample)])]);
    environment.loadOptions.onInputFiles?.(plan.inputFiles);
    const concurrency = selectConcurrency(runs, environment);
    note(describeTiming(runs));

    const fits = await makeMaps(plan, samples, concurrency, environment);
    const units = commonUnits(plan, fits, note);
    for (const [{ model, timing }, path] of figures) {
      await output.write(
        path,
        designMatrixFigure({ names: model.design.names, matrix: model.design.basis.design, tr: timing.tr }),
      );
    }
    const contrasts = samples.filter(({ isContrast }) => isContrast);
    const listed = estimateOf(plan.settings) ? samples.filter(({ isContrast }) => !isContrast) : contrasts;
    const orders = [...new Set(runs.flatMap(({ model }) => getNoiseOrders(model)))].sort((a, b) => a - b);
    const record = {
      format: RECORD_FORMAT,
      settings: plan.settings,
      contrasts: Object.fromEntries([...plan.contrasts].map(([name, weights]) => [name, Object.fromEntries(weights)])),
      units,
      noise: orders.length > 0 ? { model: getNoiseName(plan.settings), orders } : null,
      notes: [...notes],
      versions,
      checksums: Object.fromEntries([...fits.values()].flatMap(({ checksums }) => Object.entries(checksums))),
    };
    await output.write("glm-results.json", `${JSON.stringify(record, null, 2)}\n`);
    await output.write("runs.tsv", runsTable(plan, new Map([...fits].map(([run, { voxels }]) => [run, voxels]))));
    if (contrasts.length > 0) await output.write("contrasts.tsv", samplesTable(plan, contrasts));
    await output.write("samples.tsv", samplesTable(plan, listed));
    return {
      samples: join(output.folder ?? out, "samples.tsv"),
      images: listed.length,
      runs: fits.size,
      units,
      notes: record.notes,
    };
  });
}
