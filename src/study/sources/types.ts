import type { Layout } from "../../image/types.ts";
import type { FeatureStore } from "../../io/feature-store.ts";
import type { Column } from "../../numeric/column.ts";
import type { Source } from "../../pipeline/source.ts";
import type { SourceProfile } from "../../results/input-profile.ts";
import type { Inputs } from "../inputs.ts";
import type { Rows } from "../samples/rows.ts";
import type { StudySource } from "../study.ts";
import type { LoadOptions, SourceFacts } from "../types.ts";

/** How a trained model saw a source. */
export interface SavedSource {
  name: string;
  layout: Layout;
  smooth?: number;
  /** Of a matrix whose columns had no names. */
  matrixWidth?: number;
  profile?: SourceProfile;
}

export interface SourceRequest {
  inputs: Inputs;
  name: string;
  source: StudySource;
  samples: Rows;
  subject: Column;
  /** Given when a model is to be trained, so that features which give it away can be refused. */
  target?: Column;
  saved?: SavedSource;
  /** The most rows that a model can be trained on. */
  mostRows?: number;
}

/** The rows of a source's feature matrix. */
export interface FeatureRows {
  /** The table row behind each feature row. */
  rows: Rows;
  /** The sample that each belongs to. */
  owners: number[];
  /** Each list adds a row, after the others, with the mean of those rows. */
  means: number[][];
}

export type SourceData = Omit<Source<FeatureStore>, "settings"> & { facts: SourceFacts };

/** Reads features whose table and paths have been checked. */
export type FeatureLoader = (
  options: LoadOptions,
) => Promise<Pick<SourceData, "features" | "layout" | "hasMissingValues" | "facts">>;
