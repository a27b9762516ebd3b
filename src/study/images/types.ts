import type { ImageLayout, Volume } from "../../image/types.ts";
import type { FeatureStore } from "../../io/feature-store.ts";

/** The path of an image file, or a volume in memory. */
export type ImageInput = string | Volume;

/** Volume `index`, from 0, of a 4D file that must hold exactly `count`: one for each row of the unfiltered table. */
export interface VolumeOfSeries {
  path: string;
  index: number;
  count: number;
}

export interface ImageRow {
  /** Whose images these are. */
  subject: string;
  /** One for each joined part. */
  images: (ImageInput | VolumeOfSeries)[];
  /** One for all parts. Where rows have different masks, the voxels inside all of them are used. */
  mask?: ImageInput;
}

export interface ImageRequest {
  /** The study-file key that problems name, such as `sources.grey`. */
  key: string;
  /** The source's name, for notes and progress. */
  name: string;
  /** At least one. Each becomes a row of the feature matrix. */
  rows: ImageRow[];
  /** Each list of row numbers adds a row with their mean, after the others. */
  means?: number[][];
  /** FWHM in mm. */
  smooth?: number;
  /** Onto the first image's grid (`true` or `first`), the mask's, or cubic voxels of this many mm. */
  resample?: boolean | "first" | "mask" | number;
  /** The voxels of a trained model with as many parts, which then stand in for any mask. */
  layout?: ImageLayout;
}

export interface ImageSource {
  features: FeatureStore;
  layout: ImageLayout;
  /** Only with a given layout: some images lack some of its voxels, which are NaN. */
  hasMissingValues: boolean;
  notes: string[];
  /** Voxels that only this person's images lack, for those who cost many. */
  voxelsLost: { subject: string; voxels: number }[];
  /** For each row, the largest magnitude of a voxel, or 0 where that says nothing of its scale. */
  peaks: Float64Array;
  /** By path, as given. */
  checksums: Record<string, string>;
}
