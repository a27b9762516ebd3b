import { readDocument } from "../document/document.ts";
import { ProblemList } from "../document/problems.ts";
import { type GlmDocument, type GlmSettings, glmSchema } from "./schema.ts";
import type { GlmSpec } from "./types.ts";

type Key = keyof GlmSettings;

export const cutoffOf = ({ high_pass = 128 }: GlmSettings): number => high_pass || Number.POSITIVE_INFINITY;

export const getNoiseName = ({ noise = "arp" }: GlmSettings): NonNullable<GlmSettings["noise"]> => noise;

/** A file with contrasts alone asks for nothing else. */
export function estimateOf({ estimate, contrasts = {} }: GlmSettings): GlmSettings["estimate"] {
  return estimate ?? (Object.keys(contrasts).length > 0 ? undefined : "condition");
}

function unusedKeys(settings: GlmSettings): [Key, string][] {
  const estimate = estimateOf(settings);
  const uses: [keys: Key[], isUsed: unknown, reason: string][] = [
    [["samples", "subject", "bold", "events", "confounds", "motion_order"], !settings.bids, "bids stands in for it"],
    [["trial_model"], estimate === "trial", "it needs estimate: trial"],
    [["block_delay"], estimate === "block-mean", "it needs estimate: block-mean"],
    [["z_normalise"], estimate, "contrasts are not normalised"],
    [["noise"], estimate !== "block-mean" || settings.contrasts, "block means have no noise model"],
    [
      ["confound_columns", "motion_order", "rotation_unit", "repair_volumes", "max_mean_fd"],
      settings.bids || settings.confounds,
      "it needs confounds",
    ],
  ];
  return uses.flatMap(([keys, isUsed, reason]) =>
    keys.filter((key) => !isUsed && settings[key] !== undefined).map((key): [Key, string] => [key, reason]),
  );
}

export async function readSpec(spec: string | GlmSpec): Promise<GlmDocument> {
  const problems = new ProblemList();
  const document = await readDocument(spec, glmSchema, problems, {
    keys: ["sources"],
    message:
      "This looks like a study file, for `brainfold run`. The file for `glm` names `bold` and `events`, or `bids`.",
  });
  // A faulty key is left out of the settings, where it would seem to be missing too.
  problems.throwIfAny();
  const { value: settings, at } = document;
  for (const [key, reason] of unusedKeys(settings)) {
    problems.add({ ...at(key), code: "unused-key", message: `This key would have no effect: ${reason}.` });
  }
  for (const key of ["samples", "bold", "events"] as const) {
    if (settings.bids || settings[key]) continue;
    problems.add({ ...at(key), code: "missing-key", message: "This key is required, unless bids stands in for it." });
  }
  problems.throwIfAny();
  return document;
}
