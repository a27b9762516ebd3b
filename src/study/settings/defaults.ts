import type { ModelSettings, Task } from "../../models/settings.ts";
import type { PipelineSettings, Splitting, ValidationSettings } from "../../pipeline/settings.ts";
import type { UnivariateSettings } from "../../results/univariate.ts";
import { asList } from "../document/fields.ts";
import type { Study, StudyPipeline, StudySource, StudySplitting } from "../study.ts";
import { harmoniseOf, hasImages, modelOf, stepsOf } from "./shorthands.ts";

/** A Gaussian process is worth its cost up to this many samples, and repeated folds up to this many people. */
const SMALL_STUDY = 150;

/** What the defaults depend on. */
export interface Sample {
  task: Task;
  people: number;
  samples: number;
  /** 0 for regression. */
  classes: number;
}

/** A copy without undefined values, which would hide the values that it is spread over. */
export function stated<Keys extends object>(keys: Keys): Keys {
  return Object.fromEntries(Object.entries(keys).filter(([, value]) => value !== undefined)) as Keys;
}

export function resolveModel(keys: StudyPipeline, { task, samples, classes }: Sample): ModelSettings {
  const [small, large] = task === "classification" ? (["gpc", "lda"] as const) : (["gpr", "ridge"] as const);
  // A list of one value has nothing to tune.
  const entries = Object.entries(stated(modelOf(keys))).map(([key, value]) => [key, single(value)]);
  const own: Partial<ModelSettings> = Object.fromEntries(entries);
  // A Gaussian process tells two classes apart. One for each class against the rest is slower than LDA, and no better.
  const isJoint = classes > 2 && own.classes !== "pairwise";
  return { type: samples <= SMALL_STUDY && !isJoint ? small : large, ...own };
}

function single(value: unknown): unknown {
  return Array.isArray(value) && value.length === 1 ? value[0] : value;
}

export function resolvePipeline(study: Study, source: StudySource, sample: Sample): PipelineSettings {
  const keys: StudyPipeline = { ...study, ...stated(source) };
  const scale = keys.scale ?? (hasImages(source) ? "centre" : "z-score");
  // A long tail or a mistyped number distorts the default models. A stated scale or model is meant to match other tools.
  const defaultCap = !hasImages(source) && !keys.scale && !modelOf(keys).type && "auto";
  const [confounds, harmonise] = [[...new Set(asList(keys.confounds))], harmoniseOf(keys)];
  return stated({
    cap: (keys.cap ?? defaultCap) || undefined,
    scale: scale === "center" ? "centre" : scale,
    select: stepsOf(keys),
    model: resolveModel(keys, sample),
    confounds,
    confound_model: confounds.length || harmonise?.preserve?.length ? (keys.confound_model ?? "spline") : undefined,
    harmonise,
  });
}

function resolveSplitting({ leave_out, folds, repeats }: StudySplitting, usualRepeats: number): Splitting {
  return leave_out === undefined ? { folds: folds ?? 5, repeats: repeats ?? usualRepeats } : { leave_out };
}

/** `familyNames` are the columns of `group_by`, specified or found. */
export function resolveValidation(
  { validation = {} }: Study,
  { people }: Sample,
  familyNames: string[],
): ValidationSettings {
  const { inner, tune_on, permute_within, group_by, block_by } = validation;
  return {
    ...resolveSplitting(validation, people <= SMALL_STUDY ? 5 : 1),
    ...stated({
      inner: inner && resolveSplitting(inner, 1),
      tune_on: tune_on && asList(tune_on),
      permute_within,
      block_by,
    }),
    ...(familyNames.length ? { group_by: familyNames } : group_by === false && { group_by }),
  };
}

export function resolveUnivariate({ univariate = {} }: Study): UnivariateSettings {
  return { cluster_forming_p: 0.001, connectivity: 6, alpha: 0.05, variance: "unequal", ...stated(univariate) };
}
