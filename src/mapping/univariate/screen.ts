/**
 * The t maps of many regressors in one pass over the features, without ever holding one. Residuals and regressors have
 * unit length, so their product is a partial correlation. As int16 of length `UNIT` they multiply twice as fast as
 * float32, and no partial sum can overflow (Cauchy–Schwarz). Rounding moves a correlation by about 1e-5.
 */
import type { Features } from "../../numeric/features.ts";
import { copyIn, float32sAt, int32sAt, reserve, withScratch } from "../../numeric/scratch.ts";
import { dot } from "../../numeric/vector.ts";
import { orthonormalBasis } from "../../stats/orthonormal.ts";
import { getResidualDf, type LinearModel } from "./linear-model.ts";
import { packColumns, screenProducts, screenWeighted, squareScaled } from "./panel.wasm.ts";
import { PANEL_STRIDE, PANEL_WIDTH, Panel } from "./panels.ts";
import type { WeightedRegressor } from "./variance.ts";

export interface ScreenRequest {
  model: LinearModel;
  /** Those of `tMap`. */
  scales: Float32Array;
  /** Of unit length, and orthogonal to the model's nuisance. */
  regressors: WeightedRegressor[];
  /** For a null distribution, the residuals are divided by the model's `relativeSds`, or centred for its bootstrap. */
  isResampled?: boolean;
  threshold: number;
  /** Receives each t with |t| ≥ `threshold`; for one regressor, in ascending order of column. */
  onHit(regressor: number, column: number, t: number): void;
}

/** Scratch addresses. `scales` gives the panel's columns unit length, and `packed` holds them as int16. */
interface Buffers {
  panel: Panel;
  pairs: number;
  scales: number;
  packed: number;
  products: number;
  peaks: number;
  hits: number;
}

interface Kernel {
  /** Screens the current panel, and returns the number of hits. */
  run(): number;
  /** A view of the values that the kernel wrote. */
  view(address: number, length: number): Int32Array | Float32Array;
  computeT(value: number, regressor: number): number;
}

const UNIT = 32767;

/** Four regressors at a time, one of their `vectorCount` vectors after another, with pairs of observations side by side. */
class PackedRegressors {
  private readonly values: Int16Array;

  constructor(
    count: number,
    private readonly vectorCount: number,
    private readonly pairs: number,
  ) {
    this.values = new Int16Array(Math.ceil(count / 4) * vectorCount * pairs * 8);
  }

  /** Stores `vector` at length `UNIT`. Returns what 1 is worth in its product with a packed column. */
  store(regressor: number, vectorIndex: number, vector: Float64Array): number {
    const start = ((regressor >> 2) * this.vectorCount + vectorIndex) * this.pairs * 8 + (regressor & 3) * 2;
    const length = Math.sqrt(dot(vector, vector));
    if (!length) return 0;
    const scale = UNIT / length;
    let squares = 0;
    for (let i = 0; i < vector.length; i++) {
      // A regressor of ±0.5 falls exactly between two integers, where its last bits must not decide the rounding.
      const value = Math.trunc(scale * vector[i] + 0.499 * Math.sign(vector[i]));
      this.values[start + (i >> 1) * 8 + (i & 1)] = value;
      squares += value * value;
    }
    // Equal entries all round one way, which changes the length.
    return length / Math.sqrt(squares) / UNIT;
  }

  copyToScratch(): number {
    return copyIn(new Int32Array(this.values.buffer));
  }
}

/** Where all variance weights are equal, t is a function of the partial correlation, and one product is enough. */
function createPooledKernel({ model, regressors, threshold }: ScreenRequest, buffers: Buffers): Kernel {
  const { panel, pairs, packed, products, peaks, hits } = buffers;
  const df = getResidualDf(model);
  const vectors = new PackedRegressors(regressors.length, 1, pairs);
  // The product that means a correlation of 1. It is rounded so that the last bits of a length cannot split a tie.
  const perfect = regressors.map(({ regressor }, k) => Math.round(1 / vectors.store(k, 0, regressor)));
  const cutoff = Math.floor(Math.min(...perfect) / Math.sqrt(1 + df / threshold ** 2));
  const address = vectors.copyToScratch();
  return {
    run: () => screenProducts(packed, panel.width, address, regressors.length, pairs, cutoff, products, peaks, hits),
    view: int32sAt,
    computeT(product, regressor) {
      const correlation = product / perfect[regressor];
      return correlation * Math.sqrt(df / Math.max(1 - correlation ** 2, 1e-10));
    },
  };
}

function createWeightedKernel({ model, regressors, threshold }: ScreenRequest, buffers: Buffers): Kernel {
  const { panel, pairs, scales, packed, products, peaks, hits } = buffers;
  const count = regressors.length;
  const constants = new Float32Array(20 * count);
  const vectors = new PackedRegressors(count, 3, pairs);
  const cross = new Float64Array(model.observations.length);
  for (const [k, { regressor, weights, pooledWeight, fitted = regressor }] of regressors.entries()) {
    for (let i = 0; i < cross.length; i++) cross[i] = 2 * weights[i] * fitted[i];
    const units = [regressor, cross, weights].map((vector, index) => vectors.store(k, index, vector));
    const values = [...units, dot(cross, fitted) / 2, pooledWeight];
    for (let lane = 0; lane < 20; lane++) constants[20 * k + lane] = values[lane >> 2];
  }
  const address = vectors.copyToScratch();
  const constantsAddress = copyIn(constants);
  const packedSquares = reserve(4 * pairs * PANEL_WIDTH);
  const squareUnits = reserve(4 * PANEL_WIDTH);
  const cutoff = threshold ** 2 * (1 - 1e-6);
  return {
    run() {
      const { width } = panel;
      for (let i = 0; i < model.observations.length; i++) squareScaled(panel.rowAddress(i), scales, width);
      const [fourthPowers, factors, units] = [
        panel.squares(),
        float32sAt(scales, width),
        float32sAt(squareUnits, width),
      ];
      for (let j = 0; j < width; j++) {
        const length = Math.sqrt(fourthPowers[j]);
        units[j] = length / UNIT ** 2;
        factors[j] = length && UNIT / length;
      }
      packColumns(packedSquares, panel.address, PANEL_STRIDE, pairs, width, scales);
      // biome-ignore format: one line for the data, and one for the regressors and outputs
      return screenWeighted(
        packed, packedSquares, squareUnits, width,
        address, constantsAddress, count, pairs, cutoff, products, peaks, hits,
      );
    },
    view: float32sAt,
    computeT: (signedSquare) => Math.sign(signedSquare) * Math.sqrt(Math.abs(signedSquare)),
  };
}

/** Loads the residuals from column `first` on, and packs them at length `UNIT`. */
function packResiduals({ model, scales, isResampled }: ScreenRequest, buffers: Buffers, first: number): void {
  const { panel } = buffers;
  panel.load(first);
  for (const axis of model.nuisance) panel.remove(axis);
  const factors = float32sAt(buffers.scales, panel.width).fill(0);
  const { relativeSds, isBootstrapped } = model;
  if (isResampled && (relativeSds || isBootstrapped)) {
    if (relativeSds) {
      panel.divideRows(relativeSds);
      // Weighted least squares keeps the noise of the variable observations out of the others' residuals.
      const weighted = orthonormalBasis(model.nuisance.map((axis) => axis.map((value, i) => value / relativeSds[i])));
      for (const axis of [...weighted, ...model.nuisance]) panel.remove(axis);
    } else panel.remove(model.regressor);
    const squares = panel.squares();
    for (let j = 0; j < panel.columns; j++) factors[j] = scales[first + j] && UNIT / Math.sqrt(squares[j]);
  } else for (let j = 0; j < panel.columns; j++) factors[j] = UNIT * scales[first + j];
  packColumns(buffers.packed, panel.address, PANEL_STRIDE, buffers.pairs, panel.width, buffers.scales);
}

/** Returns the largest |t| of each regressor. */
export function screen(features: Features, request: ScreenRequest): number[] {
  const { model, regressors, threshold, onHit } = request;
  const count = regressors.length;
  const df = getResidualDf(model);
  const isPooled = regressors.every(({ weights }) => weights.every((weight) => Math.abs(weight * df - 1) < 1e-9));
  const pairs = Math.ceil(model.observations.length / 2);
  return withScratch(() => {
    const panel = new Panel(features, model);
    const buffers: Buffers = {
      panel,
      pairs,
      scales: reserve(4 * PANEL_WIDTH),
      packed: reserve(4 * pairs * PANEL_WIDTH),
      products: reserve(32 * (count + 12)),
      peaks: copyIn(new Int32Array(4 * count)),
      hits: reserve(12 * count * PANEL_WIDTH),
    };
    const { run, view, computeT } = (isPooled ? createPooledKernel : createWeightedKernel)(request, buffers);
    for (let first = 0; first < features.columns; first += PANEL_WIDTH) {
      packResiduals(request, buffers, first);
      const length = 3 * run();
      const [hits, values] = [int32sAt(buffers.hits, length), view(buffers.hits, length)];
      for (let offset = 0; offset < length; offset += 3) {
        const t = computeT(values[offset + 2], hits[offset]);
        if (Math.abs(t) >= threshold && hits[offset + 1] < panel.columns)
          onHit(hits[offset], first + hits[offset + 1], t);
      }
    }
    return regressors.map((_, k) => computeT(Math.max(...view(buffers.peaks + 16 * k, 4)), k));
  });
}
