/** A voxel grid. Voxel (x, y, z) has the flat index x + nx (y + ny z). */
export interface Grid {
  shape: [number, number, number];
  /** 4 × 4, row by row: from voxel indices, counted from 0, to millimetres in RAS+ space. */
  affine: number[][];
  /** The NIfTI code of the space that the affine leads to, such as 4 for MNI152. */
  spaceCode?: number;
}

export interface Volume {
  grid: Grid;
  data: Float32Array;
}

/** Some voxels of a grid. */
export interface Mask {
  grid: Grid;
  /** Flat indices, ascending. */
  voxels: Int32Array;
}

export interface Atlas {
  /** Region indices from 1, not the file's own numbers, which float32 may not hold. 0 is no region. */
  volume: Volume;
  names: Map<number, string>;
}

/** What the columns of a source's feature matrix are. */
export type Layout = ImageLayout | TableLayout;

export interface ImageLayout {
  kind: "image";
  /** Joined images follow each other, each with one column for each voxel of its mask. */
  parts: Mask[];
  /** For each part, whether 0 stood for no data, as it does without a mask. */
  zeroIsMissing?: boolean[];
}

export interface TableLayout {
  kind: "table";
  features: TableFeature[];
}

export interface TableFeature {
  column: string;
  /** For a categorical column: the feature is 1 at this level and 0 at the others. */
  level?: string;
  /** Subtracted in float64 before the value is stored as float32, so that a large mean costs no precision. */
  offset: number;
}
