import type { Matrix } from "../numeric/matrix.ts";

/** The inner products of some rows with a view's training rows, and with themselves. */
export interface Cross {
  /** rows × training rows. */
  products: Matrix;
  own: Float64Array;
}

/**
 * The training rows of a source, centred on their own mean, as a learner sees them. Each method is lazy, so a
 * learner pays only for the route that it takes. Results may be shared: never write to them. Call none of them inside
 * `withScratch`, as they may need to make a resident block.
 */
export interface View {
  /** The number of training rows. */
  readonly size: number;
  /** The number of features; Infinity in the space of a non-linear kernel, which has no `features`. */
  readonly width: number;
  /** The mean diagonal of `gram()`: the unit of every default. */
  readonly meanSquare: number;
  gram(): Matrix;
  cross(rows: Int32Array): Cross;
  /** The given rows, or else the training rows. For views that are narrower than they are tall. */
  features(rows?: Int32Array): Matrix;
  /** Keeps what depends on no label, for every relabelling that has the same training rows. */
  remember<Value>(key: string, compute: () => Value): Value;
}

/** The part of a view that a fit needs if it never predicts. */
export type TrainingRows = Omit<View, "cross">;
