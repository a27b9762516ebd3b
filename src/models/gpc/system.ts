/** A = scale × gram + bias + diag(site variances), in two forms. Each lives within one `withScratch`. */
import { factorInPlace } from "../../numeric/cholesky.ts";
import { solveRows } from "../../numeric/dense.wasm.ts";
import { solverInPlace, timesInPlace, transposeTimesInPlace, weightedProductInPlace } from "../../numeric/in-place.ts";
import { type Matrix, transpose } from "../../numeric/matrix.ts";
import { type Padded, pad, paddedZeros, wholeTiles } from "../../numeric/padded.ts";
import { copyIn, copyOut, heap, reserve } from "../../numeric/scratch.ts";
import { sum } from "../../numeric/vector.ts";
import { withIntercept } from "../logistic-mode.ts";
import { fillSystem, summarise } from "./ep.wasm.ts";

export interface System {
  factor(scale: number, bias: number, variances: Float64Array): void;
  /** Writes the diagonal of A⁻¹, then A⁻¹ means, then A⁻¹ 1, each padded to whole tiles. */
  summarise(means: Float64Array, out: number): void;
  logDeterminant(): number;
}

function logDeterminantOf({ address, stride, rows }: Padded): number {
  let total = 0;
  for (let i = 0; i < rows; i++) total += 2 * Math.log(heap.f64[(address + i * stride) / 8 + i]);
  return total;
}

/** Factors A itself, as UᵀU. */
export class SampleSystem implements System {
  private readonly size: number;
  private readonly gram: number;
  /** With room on its right for a tile of right-hand sides. */
  private readonly upper: Padded;
  private readonly whitener: number;

  constructor(gram: Matrix) {
    const rows = wholeTiles(gram.rows);
    const stride = 8 * (rows + ((rows + 4) % 32 === 0 ? 8 : 4));
    this.size = gram.rows;
    this.gram = copyIn(gram.data);
    this.upper = { address: reserve(rows * stride), stride, rows, columns: rows };
    this.whitener = reserve(rows * stride);
  }

  factor(scale: number, bias: number, variances: Float64Array): void {
    const { address, stride, rows } = this.upper;
    fillSystem(address, stride, this.whitener, this.gram, this.size, rows, scale, bias);
    const { f64 } = heap;
    for (let i = 0; i < this.size; i++) f64[(address + i * stride) / 8 + i] += variances[i];
    factorInPlace(this.upper);
    solveRows(address, stride, rows, this.whitener, stride, rows, 1);
  }

  summarise(means: Float64Array, out: number): void {
    const { address, stride, rows } = this.upper;
    const sides = address + 8 * rows;
    const { f64 } = heap;
    for (let i = 0; i < this.size; i++) {
      f64[(sides + i * stride) / 8] = means[i];
      f64[(sides + i * stride) / 8 + 1] = 1;
    }
    solveRows(address, stride, rows, sides, stride, 4, 0);
    summarise(out, this.whitener, stride, sides, rows);
  }

  logDeterminant(): number {
    return logDeterminantOf(this.upper);
  }

  /** U⁻ᵀ, padded as the kernels need it. */
  inverseFactor(): Matrix {
    const [rows, columns] = [this.upper.rows, this.upper.stride / 8];
    return { rows, columns, data: copyOut(this.whitener, rows * columns) };
  }
}

/**
 * For few features, by Woodbury's identity: A⁻¹ = D − D Z H⁻¹ Zᵀ D, where Z is the features and a column of ones, D the
 * sites' precisions, and H the posterior precision of Z's weights.
 */
export function featureSystem(features: Matrix): System {
  const z = withIntercept(features);
  const { rows: n, columns: width } = z;
  const [design, columns, whitened, upper] = [
    pad(z),
    pad(transpose(z)),
    paddedZeros(width, n),
    paddedZeros(width, width),
  ];
  const [precision, weighted, inverseDiagonal, ofOnes] = [0, 0, 0, 0].map(() => new Float64Array(n));
  const [prior, zeros, ones] = [new Float64Array(width), new Float64Array(width), new Float64Array(n).fill(1)];
  let solve: (b: Float64Array) => Float64Array;
  function inverseTimes(b: Float64Array): Float64Array {
    for (let i = 0; i < n; i++) weighted[i] = precision[i] * b[i];
    const result = timesInPlace(design, solve(transposeTimesInPlace(design, weighted, zeros)), n);
    for (let i = 0; i < n; i++) result[i] = weighted[i] - precision[i] * result[i];
    return result;
  }
  return {
    factor(scale, bias, variances) {
      for (let i = 0; i < n; i++) precision[i] = 1 / variances[i];
      weightedProductInPlace(upper, design, precision);
      solve = solverInPlace(upper, prior.fill(1 / scale).fill(1 / bias, width - 1));
      const { address, stride, rows } = whitened;
      heap.u8.copyWithin(address, columns.address, columns.address + rows * stride);
      solveRows(upper.address, upper.stride, rows, address, stride, whitened.columns, 0);
      const { f64 } = heap;
      for (let i = 0; i < n; i++) {
        let variance = 0;
        for (let k = 0, at = (address >>> 3) + i; k < width; k++, at += stride >> 3) variance += f64[at] * f64[at];
        inverseDiagonal[i] = precision[i] * (1 - precision[i] * variance);
      }
      ofOnes.set(inverseTimes(ones));
    },
    summarise(means, out) {
      for (const [k, values] of [inverseDiagonal, inverseTimes(means), ofOnes].entries())
        heap.f64.set(values, out / 8 + k * wholeTiles(n));
    },
    logDeterminant: () => logDeterminantOf(upper) - sum(prior.map(Math.log)) - sum(precision.map(Math.log)),
  };
}
