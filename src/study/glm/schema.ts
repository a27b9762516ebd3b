import * as z from "zod/mini";
import type { SettingsDocument } from "../document/document.ts";
import { nonNegative, oneOrList, optional, positive, required, text, wholeNumber } from "../document/fields.ts";
import type { GlmSpec } from "./types.ts";

/** YAML reads a label such as 2 as a number. */
const label = z.pipe(z.union([text, z.number()]), z.transform(String));

const timeUnit = z.enum(["seconds", "milliseconds", "minutes", "scans"]);

const timeUnits = z.strictObject({
  onset: optional(timeUnit, "The unit of the onsets. Default: seconds, if they fit the run."),
  duration: required(timeUnit, "The unit of the durations."),
});

const bids = z.strictObject({
  root: required(text, "The raw data set, which holds participants.tsv and the events."),
  derivatives: optional(text, "fMRIPrep's output. Default: derivatives, inside the root."),
  task: optional(label, "The task, where there are several."),
  space: optional(label, "The space, where there are several."),
  res: optional(label, "The resolution, where there are several."),
  cohort: optional(label, "The template's cohort, where runs have several."),
  rec: optional(label, "The reconstruction, where runs have several."),
  echo: optional(label, "The echo, where runs have several and no combined series."),
  acq: optional(label, "Only the runs of this acquisition."),
  exclude: optional(oneOrList(text), "People, sessions or runs to leave out, such as sub-03 or sub-05_run-2."),
});

export const glmSchema = z.strictObject({
  samples: optional(text, "A table with one row for each run."),
  subject: optional(text, "The column that names the person. Default: participant_id."),
  bold: optional(text, "The path pattern of the 4D images."),
  events: optional(text, "The path pattern of the events tables."),
  confounds: optional(text, "The path pattern of the confounds tables."),
  bids: optional(bids, "A BIDS data set with fMRIPrep's output, in place of samples, bold, events and confounds."),
  mask: optional(text, "The path pattern of the masks."),
  tr: optional(positive, "The repetition time in seconds."),
  ignore_header_tr: optional(z.boolean(), "Disregard the TR in the images' headers."),
  slice_time_ref: optional(
    z.number().check(z.gte(0), z.lte(1)),
    "The moment a volume stands for, as a fraction of the TR.",
  ),
  smooth: optional(nonNegative.check(z.lte(100)), "The FWHM of Gaussian smoothing, in mm."),
  high_pass: optional(z.union([nonNegative, z.literal(false)]), "The high-pass cut-off in seconds, or false."),
  noise: optional(z.enum(["arp", "ar1", "ols"]), "The noise model. Default: arp, a bias-corrected AR(p)."),
  units: optional(z.enum(["percent", "raw"]), "Percent of the run's mean signal, or the images' own units."),
  condition_column: optional(text, "The events' column that names the condition. Default: trial_type."),
  time_unit: optional(
    z.union([timeUnit, timeUnits]),
    "The unit of the events' onsets and durations, or one for each. Default: seconds, if they fit the run.",
  ),
  modulation_column: optional(
    z.union([text, z.literal(false)]),
    "The events' column of amplitudes, or false. Default: modulation, where a table has it.",
  ),
  duplicate_events: optional(z.enum(["drop", "sum"]), "Count a repeated event once, or add its amplitudes."),
  baseline: optional(oneOrList(label), "Conditions to leave unmodelled, such as rest."),
  contrasts: optional(z.record(z.string(), label), "Weighted sums of conditions, by name."),
  estimate: optional(z.enum(["condition", "trial", "block-mean"]), "What each row of samples.tsv is an image of."),
  trial_model: optional(z.enum(["separate", "together"]), "A model for each trial, or one for all."),
  block_delay: optional(
    nonNegative,
    "The seconds by which blocks are shifted. Default: the multiple of the TR nearest to 5.",
  ),
  z_normalise: optional(z.boolean(), "Give each estimated image a mean of 0 and a standard deviation of 1."),
  confound_columns: optional(oneOrList(text), "The confounds to regress out; * matches any text."),
  motion_order: optional(z.enum(["spm", "fsl", "afni", "hcp"]), "The tool that wrote a motion file without a header."),
  rotation_unit: optional(z.enum(["radians", "degrees"]), "The unit of the rotations. Default: that of the tool."),
  empty_volumes: optional(z.enum(["refuse", "censor"]), "What to do with volumes without signal. Default: refuse."),
  repair_volumes: optional(z.boolean(), "Replace a lone bad volume by the mean of its neighbours."),
  min_trials: optional(wholeNumber(1), "Drop a condition for everyone if anyone has fewer trials of it."),
  max_mean_fd: optional(positive, "Leave out runs with a larger mean framewise displacement, in mm."),
} satisfies Record<keyof GlmSpec, unknown>);

export type GlmSettings = z.output<typeof glmSchema>;
export type GlmDocument = SettingsDocument<GlmSettings>;
