/** The distribution of a model's inputs in its study. Every statistic is rounded, and none is a sample's own value. */

export interface Spread {
  mean: number;
  sd: number;
  /** All training values lie within this many SDs of the mean. */
  reach: number;
}

export interface ColumnProfile {
  /** Of a numeric column that varies. */
  values?: Spread;
  /** Of the logarithms of its non-zero absolute values, where there are enough. */
  magnitudes?: Spread;
  /** Whether it has negative values. */
  signed?: boolean;
  /** Of a categorical column, the level indices. Of a numeric column with two values, those values. */
  codes?: { value: number; count: number }[];
}

export interface SourceProfile {
  /** Evenly spaced columns or voxels. `feature` is the index of the first feature that encodes each. */
  columns: (ColumnProfile & { feature: number })[];
  /** Of each row's median log magnitude, relative to the columns' means. Absent where the columns are few. */
  magnitude?: Spread;
  /** Of each row's median absolute z-score. */
  distance?: Spread;
}
