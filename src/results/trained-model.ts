import type { Layout } from "../image/types.ts";
import type { Task } from "../models/settings.ts";
import type { Column } from "../numeric/column.ts";
import type { FitRecord } from "../pipeline/fit-record.ts";
import type { SavedPredictor } from "../pipeline/saved.ts";
import type { ColumnProfile, SourceProfile } from "./input-profile.ts";
import type { CombineSummary, SourceSummary } from "./types.ts";

/** What `model.brainfold` holds: the models that were trained on everyone, and what new data must look like. */
export interface TrainedModel {
  /** The release that trained it. */
  brainfold: string;
  task: Task;
  /** Only a continuous target has a profile. */
  target: Omit<Column, "values"> & { profile?: ColumnProfile };
  /** Absent in format 1, as are the profiles and the sources' fingerprints. */
  input?: InputSettings;
  sources: {
    name: string;
    layout: Layout;
    summary: SourceSummary;
    profile?: SourceProfile;
    fingerprints?: SourceFingerprints;
    /** Set where the source has more few-valued features than the study has subjects, and keeps exact weights. */
    few_valued?: true;
  }[];
  /** The columns of the samples table that prediction reads. */
  columns: (Omit<Column, "values"> & { profile?: ColumnProfile })[];
  combine?: CombineSummary;
  /** Without it, nobody is recognised as having trained the model. */
  training?: Training;
  models: NamedPredictor[];
}

/** The keys of the training study that decided how its files were read. */
export interface InputSettings {
  subject?: string;
  missing_values: (string | number | Record<string, (string | number)[]>)[];
  categorical: string[];
  missing_confounds?: "drop" | "impute";
  allow: string[];
  sources: {
    name: string;
    subject?: string;
    where: Record<string, (string | number | boolean)[]>;
    resample: boolean;
    missing?: "error" | "skip";
    /** Of a matrix whose columns have no names. */
    matrix_width?: number;
  }[];
}

/** Short hashes of the training rows' values in some columns of a table. */
export interface BlockFingerprint {
  /** Indices into the profile's columns. */
  columns: number[];
  with_id: boolean;
  binned: boolean;
  /** Whether it is of the rows that lack some of these columns, or of the complete ones. */
  with_gaps: boolean;
  /** The length of each hash. */
  bits: number;
  hashes: Float64Array;
}

export interface SourceFingerprints {
  sketches: Int32Array;
  blocks: BlockFingerprint[];
}

/** The study that a model comes from. */
export interface Training {
  samples: number;
  people: number;
  /** Samples in each of the target's classes. */
  class_sizes?: number[];
  /** The columns of `permute_within` and `leave_out`. New samples that have them are permuted likewise. */
  blocks?: string[];
  /** What is new to the model: another person or, where it decodes within people, another sample. */
  unit: "person" | "sample";
  /** Hashes by which `predict` knows the study's samples again. */
  marks: Float64Array;
  /** A short hash of each subject id. Absent in format 1, and where `unit` is "sample". */
  id_hashes?: Float64Array;
}

export interface NamedPredictor {
  name: string;
  /** Absent for a combined model. */
  source?: string;
  classes?: string[];
  /** Of two classes: the share of positives that its probabilities assume. */
  prevalence?: number;
  /** What the fit did. Absent in format 1. */
  record?: FitRecord;
  predictor: SavedPredictor;
}
