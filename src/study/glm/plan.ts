import { parseContrast } from "../../fmri/contrast.ts";
import { shareAcrossRuns } from "../../fmri/effects.ts";
import { describeGrid, reorientation } from "../../image/grid.ts";
import { listSome } from "../../io/suggest.ts";
import { groupIndices } from "../../numeric/vector.ts";
import { InputError } from "../../problems.ts";
import { listNamedPaths } from "../document/named-paths.ts";
import { ProblemList } from "../document/problems.ts";
import { type LoadedRun, loadRuns } from "./load-runs.ts";
import { conditionsOf, modelRun, type RunModel, trialsOf } from "./run-model.ts";
import { type Findings, getExclusionRemedy } from "./runs/run.ts";
import type { GlmDocument, GlmSettings } from "./schema.ts";
import { readSpec } from "./spec.ts";
import type { GlmSpec } from "./types.ts";

export interface PlannedRun extends LoadedRun {
  model: RunModel;
  /** The contrasts in which the run has a share, in the order of the model's. */
  contrasts: string[];
}

export interface GlmPlan {
  settings: GlmSettings;
  /** The directory of the glm file, relative to which the outputs name the inputs. */
  directory: string;
  /** Each contrast's weights. */
  contrasts: Map<string, Map<string, number>>;
  /** The runs of one person in one session, over which contrasts are taken. */
  sessions: PlannedRun[][];
  leftOut: LoadedRun[];
  /** A superset of the files that the specification names or that its runs read. */
  inputFiles: string[];
}

const groupRuns = (runs: LoadedRun[], keyOf: (run: LoadedRun) => unknown): LoadedRun[][] => [
  ...Map.groupBy(runs, keyOf).values(),
];

/** The conditions of which everyone has enough trials. The others are still modelled. */
function wellSampled(
  { value, at }: GlmDocument,
  runs: LoadedRun[],
  conditions: string[],
  { problems, note }: Findings,
): Set<string> {
  const { min_trials } = value;
  const kept = new Set(conditions);
  for (const own of min_trials ? groupRuns(runs, ({ subject }) => subject) : []) {
    const trials = own.flatMap(trialsOf);
    const counts = groupIndices(trials.length, (i) => trials[i].condition);
    for (const condition of kept) {
      const count = counts.get(condition)?.length ?? 0;
      if (count >= (min_trials ?? 0)) continue;
      kept.delete(condition);
      note(
        `The condition "${condition}" is dropped for everyone: ${own[0].subject} has ${count} of the ${min_trials} trials needed.`,
      );
    }
  }
  if (kept.size === 0)
    problems.add({
      ...at(min_trials ? "min_trials" : "baseline"),
      code: "no-conditions",
      message: "This leaves no condition.",
    });
  return kept;
}

function parseContrasts(
  { value, at }: GlmDocument,
  conditions: string[],
  kept: Set<string>,
  problems: ProblemList,
): GlmPlan["contrasts"] {
  const contrasts: GlmPlan["contrasts"] = new Map();
  for (const [name, expression] of Object.entries(value.contrasts ?? {})) {
    try {
      const weights = parseContrast(expression, conditions);
      const dropped = [...weights.keys()].filter((condition) => !kept.has(condition));
      if (dropped.length)
        throw new InputError({ code: "bad-contrast", message: `min_trials has dropped ${listSome(dropped)}` });
      contrasts.set(name, weights);
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      problems.add(...error.problems.map((problem) => ({ ...problem, ...at("contrasts", name) })));
    }
  }
  return contrasts;
}

/** For each run of one session, its weights in each contrast in which it has any. */
function sharesOf(
  document: GlmDocument,
  runs: LoadedRun[],
  contrasts: GlmPlan["contrasts"],
  problems: ProblemList,
): [string, Map<string, number>][][] {
  const [first] = runs;
  const held = runs.map((run) => new Set(conditionsOf(trialsOf(run))));
  for (const { bold, grid } of runs.filter(({ grid }) => contrasts.size > 0 && !reorientation(grid, first.grid))) {
    const message = `A contrast needs a person's runs on one grid. This has ${describeGrid(grid)}; ${first.bold} has ${describeGrid(first.grid)}.`;
    problems.add({ code: "grid-mismatch", file: bold, message });
  }
  const shares = [...contrasts].map(([name, weights]) => {
    const absent = [...weights.keys()].filter((condition) => !held.some((run) => run.has(condition)));
    if (absent.length) {
      const message = `No run of ${[first.subject, first.session ?? []].flat().join(", ")} has a trial of ${listSome(absent)}.`;
      const exclusion = getExclusionRemedy(document.value, "these runs");
      const remedy = `Check the conditions in their events tables, ${exclusion}, or remove the contrast.`;
      problems.add({ ...document.at("contrasts", name), code: "not-estimable", message, remedy });
    }
    return [name, shareAcrossRuns(weights, held)] as const;
  });
  return runs.map((_, r) => shares.filter(([, byRun]) => byRun[r].size > 0).map(([name, byRun]) => [name, byRun[r]]));
}

/** Reads and checks everything but the volumes, and builds each run's design. */
export async function planGlm(spec: string | GlmSpec, note: (text: string) => void): Promise<GlmPlan> {
  const document = await readSpec(spec);
  const problems = new ProblemList();
  const all = await loadRuns(document, { problems, note });
  const runs = all.filter(({ leftOut }) => !leftOut);
  const conditions = conditionsOf(runs.flatMap(trialsOf));
  const imaged = wellSampled(document, runs, conditions, { problems, note });
  const contrasts = parseContrasts(document, conditions, imaged, problems);
  const sessions = groupRuns(runs, ({ subject, session }) => JSON.stringify([subject, session])).map((own) => {
    const shares = sharesOf(document, own, contrasts, problems);
    return own.flatMap((run, r) => {
      const model = problems.attempt(() => modelRun(document.value, run, imaged, shares[r]));
      return model ? [{ ...run, model, contrasts: shares[r].map(([name]) => name) }] : [];
    });
  });
  problems.throwIfAny();
  const runFiles = all.flatMap((run) => [run.bold, run.events, run.confounds ?? [], run.mask ?? []].flat());
  return {
    settings: document.value,
    directory: document.folder,
    contrasts,
    sessions,
    leftOut: all.filter(({ leftOut }) => leftOut),
    inputFiles: [...listNamedPaths(document), ...runFiles],
  };
}
