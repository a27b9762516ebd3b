/** The full form of each key that may be written in a short one. */
import type { ModelSettings } from "../../models/settings.ts";
import {
  type CombineSettings,
  type HarmoniseSettings,
  joinsKernels,
  type SelectSettings,
} from "../../pipeline/settings.ts";
import { asList } from "../document/fields.ts";
import type { KeyPath } from "../document/validate.ts";
import type { Study, StudyPipeline, StudySource } from "../study.ts";

type RelationKeys = Exclude<NonNullable<Study["relate"]>, string | unknown[]>;

export function modelOf({ model }: StudyPipeline): Partial<ModelSettings> {
  return typeof model === "string" ? { type: model } : (model ?? {});
}

export function stepsOf({ select }: StudyPipeline): SelectSettings[] {
  return asList(select).map((step) => (typeof step === "string" ? { method: step } : step));
}

export function harmoniseOf({ harmonise }: StudyPipeline): HarmoniseSettings | undefined {
  if (!harmonise) return;
  const keys = typeof harmonise === "string" ? { by: harmonise } : harmonise;
  return { by: keys.by, preserve: [...new Set(asList(keys.preserve))], new_site: keys.new_site ?? "pooled" };
}

export function combineOf({ combine, sources }: Study): CombineSettings | undefined {
  if (!combine) return;
  const keys = typeof combine === "string" ? { method: combine } : combine;
  return {
    method: keys.method,
    sources: [...new Set(asList(keys.sources ?? Object.keys(sources)))],
    columns: [...new Set(asList(keys.columns))],
    protocol: keys.protocol ?? "nested",
  };
}

export function relationsOf({ relate }: Study): (RelationKeys & { key: KeyPath })[] {
  return asList(relate).map((relation, index) => ({
    ...(typeof relation === "string" ? { column: relation } : relation),
    key: Array.isArray(relate) ? ["relate", index] : ["relate"],
  }));
}

export function hasImages(source: StudySource): boolean {
  return source.images !== undefined || source.volumes !== undefined;
}

export const combinesKernels = (study: Study): boolean => joinsKernels(combineOf(study)?.method);
