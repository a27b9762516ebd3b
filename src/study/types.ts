import type { Atlas, Volume } from "../image/types.ts";
import type { Plan } from "../inference/plan.ts";
import type { FeatureStore } from "../io/feature-store.ts";
import type { Column } from "../numeric/column.ts";
import type { InputSettings } from "../results/trained-model.ts";
import type { UnivariateSettings } from "../results/univariate.ts";
import type { Progress, Runner } from "../work.ts";

export interface LoadOptions {
  runner: Runner;
  /** The most bytes of features to hold in memory. The rest go to files in `spillFolder`. */
  featureBytes: number;
  spillFolder: () => string;
  onProgress?: (progress: Progress) => void;
  /** Receives `Inputs.listFiles()` once the study is loaded. It may throw an InputError. */
  onInputFiles?: (files: string[]) => void;
}

/** What loading learnt about a source, beyond its features. */
export interface SourceFacts {
  imputedValues: number;
  smooth?: number;
  /** For each image row, the largest magnitude of a voxel. */
  peaks?: Float64Array;
  /** Voxels that only this person's image lacks, for those who cost many. */
  voxelsLost: { subject: string; voxels: number }[];
}

export interface LoadedStudy {
  plan: Plan<FeatureStore>;
  /** The study file with every default filled in, under its own keys. */
  resolved: Record<string, unknown>;
  /** For each sample, its row in the samples table, from 1. */
  tableRows: number[];
  /** Columns of the samples table that describe the people (age, sex), for the demographics table. */
  demographics: Column[];
  facts: Record<string, SourceFacts>;
  atlas?: Atlas;
  /** The template that the `background` key names. */
  background?: Volume;
  /** With `compare_with` as an absolute path. */
  univariate: UnivariateSettings;
  notes: string[];
  checksums: Record<string, string>;
  inputSettings: InputSettings;
  /** Of the samples table and the sources' tables. */
  tableChecksums: string[];
}
