/** One variable, with a value for each sample. */
export interface Column {
  name: string;
  /** The number itself, or an index into `levels`. NaN is missing. */
  values: Float64Array;
  /** Present where the column is categorical. */
  levels?: string[];
}
