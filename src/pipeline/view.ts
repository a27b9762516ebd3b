import type { Cross, View } from "../models/view.ts";
import { type CentredGram, centreCross, centreGram } from "../numeric/centre.ts";
import { gaussianKernel } from "../numeric/gaussian.ts";
import { diagonal, type Matrix, meanDiagonal } from "../numeric/matrix.ts";
import type { Space } from "./space.ts";
import { centredRows, columnMoments } from "./steps/moments.ts";

/** `dot` is called with every kind of array, which makes its loop several times slower than this monomorphic one. */
function sumSquares(values: Float64Array): number {
  let total = 0;
  for (let i = 0; i < values.length; i++) total += values[i] * values[i];
  return total;
}

abstract class RememberingView {
  private memory?: Map<string, unknown>;
  private last?: { rows: Int32Array; cross: Cross };

  protected abstract crossOf(rows: Int32Array): Cross;

  remember<Value>(key: string, compute: () => Value): Value {
    this.memory ??= new Map();
    return this.memory.getOrInsertComputed(key, () => compute()) as Value;
  }

  cross(rows: Int32Array): Cross {
    if (this.last?.rows !== rows) this.last = { rows, cross: this.crossOf(rows) };
    return this.last.cross;
  }
}

export class LinearView extends RememberingView implements View {
  readonly size: number;
  readonly width: number;
  private centred?: CentredGram;
  private unit?: number;

  constructor(
    readonly space: Space,
    readonly rows: Int32Array,
  ) {
    super();
    this.size = rows.length;
    this.width = space.width;
  }

  get meanSquare(): number {
    if (this.unit === undefined) {
      const narrow = this.width < this.size && this.features().data;
      this.unit = narrow ? sumSquares(narrow) / this.size : Math.max(0, meanDiagonal(this.gram()));
    }
    return this.unit;
  }

  gram(): Matrix {
    this.centred ??= centreGram(this.space.gram(), this.rows);
    return this.centred.gram;
  }

  protected crossOf(rows: Int32Array): Cross {
    this.gram();
    return centreCross(this.space.gram(), this.rows, this.centred as CentredGram, rows);
  }

  features(rows?: Int32Array): Matrix {
    if (!rows) return this.remember("features", () => this.features(this.rows));
    const features = this.space.features();
    return centredRows(
      features,
      rows,
      this.remember("means", () => columnMoments(features, this.rows).means),
    );
  }
}

export class GaussianView extends RememberingView implements View {
  readonly size: number;
  readonly width = Infinity;
  readonly meanSquare = 1;
  private readonly own: Float64Array;
  private readonly kernel: Matrix;

  constructor(
    private readonly linear: LinearView,
    readonly gamma: number,
  ) {
    super();
    this.size = linear.size;
    this.own = linear.remember("diagonal", () => diagonal(linear.gram()));
    this.kernel = gaussianKernel(linear.gram(), this.own, this.own, gamma);
  }

  gram(): Matrix {
    return this.kernel;
  }

  protected crossOf(rows: Int32Array): Cross {
    const { products, own } = this.linear.cross(rows);
    return { products: gaussianKernel(products, own, this.own, this.gamma), own: new Float64Array(own.length).fill(1) };
  }

  features(): never {
    throw new Error("A Gaussian kernel has no features");
  }
}
