import type { ModelType } from "../../models/settings.ts";
import type { KeyPath } from "../document/validate.ts";
import type { Inputs } from "../inputs.ts";
import type { Study, StudySource } from "../study.ts";
import { resolvePipeline, type Sample } from "./defaults.ts";
import { combinesKernels, hasImages } from "./shorthands.ts";

const MOST_SAMPLES = 100_000;
/** Each matrix between this many samples takes 800 MB. */
const MOST_PAIRED_SAMPLES = 10_000;
/** These work on the columns of a table that is longer than wide, and never compare all pairs of rows. */
const COLUMN_MODELS: ModelType[] = ["lda", "logistic", "ridge"];
const MOST_SETTINGS = 10_000;

const count = (value: number): string => value.toLocaleString("en");

/** The most samples, or rows of its own, that a source may have. */
export function sampleLimit(study: Study, source: StudySource, sample: Sample): number {
  const { type, kernel } = resolvePipeline(study, source, sample).model;
  const comparesPairs =
    hasImages(source) || !COLUMN_MODELS.includes(type) || kernel === "rbf" || combinesKernels(study);
  return comparesPairs ? MOST_PAIRED_SAMPLES : MOST_SAMPLES;
}

/** Throws at once, since every later check would be slow. */
export function refuseTooManySamples(inputs: Inputs, samples: number, at: KeyPath, most = MOST_SAMPLES): void {
  if (samples <= most) return;
  const scope = most === MOST_SAMPLES ? "" : " for images and kernel models";
  const message = `One analysis would have ${count(samples)} samples, and the limit${scope} is ${count(most)}.`;
  inputs.refuse(at, "too-many-samples", message, "Keep fewer with `where`, or analyse them in parts with `each`.");
  throw inputs.problems.toError();
}

export function checkGridSize(inputs: Inputs, settings: number, at: KeyPath): void {
  if (settings <= MOST_SETTINGS) return;
  const message = `Tuning would try ${count(settings)} combinations of settings, and the limit is ${count(MOST_SETTINGS)}.`;
  inputs.refuse(at, "too-many-settings", message, "List fewer values, or give `rfe` a larger `step`.");
}
