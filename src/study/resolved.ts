import type { Plan } from "../inference/plan.ts";
import { subjectName } from "./samples/samples.ts";
import { resolveUnivariate, stated } from "./settings/defaults.ts";
import { combinesKernels } from "./settings/shorthands.ts";
import type { Study } from "./study.ts";

/** Data in memory are named by their checksums, and never copied into results. */
function withoutData<Keys extends object>(keys: Keys): Record<string, unknown> {
  const isData = (key: string, value: unknown): boolean =>
    ["samples", "table", "matrix", "volumes", "mask"].includes(key) && typeof value === "object";
  return Object.fromEntries(
    Object.entries(stated(keys)).map(([key, value]) => [key, isData(key, value) ? "(in memory)" : value]),
  );
}

/** The study as it was written. */
export function writtenStudy(study: Study): Record<string, unknown> {
  const sources = Object.entries(study.sources).map(([name, source]) => [name, withoutData(source)]);
  return { ...withoutData(study), subject: subjectName(study), sources: Object.fromEntries(sources) };
}

/** The study with every default filled in. It is itself a valid study, so each source holds its own settings. */
export function resolvedStudy(study: Study, plan: Plan<unknown>): Record<string, unknown> {
  const { confounds, confound_model, harmonise, cap, scale, select, model, ...rest } = study;
  const sources = plan.sources.map(({ name, settings }) => [name, { ...study.sources[name], ...settings }]);
  const { task, target, combine, validation, seed } = plan;
  return writtenStudy({
    ...rest,
    task: study.target === undefined ? undefined : task,
    positive: target.levels?.length === 2 ? target.levels[1] : undefined,
    sources: Object.fromEntries(sources),
    model: combinesKernels(study) ? plan.model : undefined,
    combine,
    validation,
    univariate: study.univariate && resolveUnivariate(study),
    seed,
  });
}
