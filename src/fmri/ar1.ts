// Generalised least squares under AR(1) noise, exactly, in O(regressors) for each voxel's own ρ.
// The noise's precision matrix is W = (1 + ρ²) I − ρ S − ρ² (e₁e₁ᵀ + eₙeₙᵀ) (Prais & Winsten 1954), so in a Basis
// QᵀWQ = D − ρ² UUᵀ, where D is diagonal and U holds the two end rows of Q. Woodbury's identity inverts that.
import { type Matrix, rowOf, zeros } from "../numeric/matrix.ts";
import { crossProduct } from "../numeric/product.ts";
import { dot } from "../numeric/vector.ts";
import { type Basis, degreesOfFreedom, neighbourSums } from "./basis.ts";
import { joinProbes, type Moments, someProbes } from "./moments.ts";

/** From the lag-one autocorrelation of a voxel's least-squares residuals to the ρ that whitens it. */
export type RhoRule = (autocorrelation: number) => number;

const LARGEST_RHO = 0.99;

export const noiseModels = {
  ols: () => 0,
  ar1: (autocorrelation) => Math.max(-LARGEST_RHO, Math.min(LARGEST_RHO, autocorrelation)),
} satisfies Record<string, RhoRule>;

export type Noise = keyof typeof noiseModels;

/** QᵀWQ for one ρ at a time. */
export class NormalEquations {
  private readonly basis: Basis;
  private readonly inverseDiagonal: Float64Array;
  /** ρ² (I − ρ² UᵀD⁻¹U)⁻¹: its two diagonal entries and the other one. */
  private readonly core = new Float64Array(3);

  constructor(basis: Basis) {
    this.basis = basis;
    this.inverseDiagonal = new Float64Array(basis.spectrum.length);
  }

  setRho(rho: number): void {
    const { spectrum, ends } = this.basis;
    const head = ends[0];
    const tail = ends[1];
    const square = rho * rho;
    let a = 1;
    let b = 0;
    let d = 1;
    for (let j = 0; j < spectrum.length; j++) {
      const inverse = 1 / (1 + square - rho * spectrum[j]);
      this.inverseDiagonal[j] = inverse;
      a -= square * inverse * head[j] * head[j];
      b -= square * inverse * head[j] * tail[j];
      d -= square * inverse * tail[j] * tail[j];
    }
    const factor = square / (a * d - b * b);
    this.core[0] = factor * d;
    this.core[1] = factor * a;
    this.core[2] = -factor * b;
  }

  /** Writes (QᵀWQ)⁻¹ b to `solution`, and returns bᵀ (QᵀWQ)⁻¹ b. */
  solve(b: Float64Array, solution: Float64Array): number {
    const { inverseDiagonal, core } = this;
    const head = this.basis.ends[0];
    const tail = this.basis.ends[1];
    let atHead = 0;
    let atTail = 0;
    for (let j = 0; j < b.length; j++) {
      atHead += head[j] * inverseDiagonal[j] * b[j];
      atTail += tail[j] * inverseDiagonal[j] * b[j];
    }
    const ofHead = core[0] * atHead + core[2] * atTail;
    const ofTail = core[2] * atHead + core[1] * atTail;
    let form = 0;
    for (let j = 0; j < b.length; j++) {
      solution[j] = inverseDiagonal[j] * (b[j] + head[j] * ofHead + tail[j] * ofTail);
      form += b[j] * solution[j];
    }
    return form;
  }
}

export interface VoxelFits {
  /** Voxels × rank: the coefficients of Q. */
  coefficients: Matrix;
  rho: Float64Array;
  /** Contrasts × voxels. */
  variances: Matrix;
}

/** [X, SX]: the probes whose moments `fitVoxels` needs. */
export const withNeighbours = (regressors: Matrix): Matrix => joinProbes([regressors, neighbourSums(regressors)]);

/** `contrasts` are weights of Q's coefficients, whose sampling variances are wanted. */
export function fitVoxels(basis: Basis, moments: Moments, rule: RhoRule, contrasts: Float64Array[]): VoxelFits {
  const { design, change, spectrum } = basis;
  const [head, tail] = basis.ends;
  const [n, p, rank, voxels] = [design.rows, design.columns, change.columns, moments.sum.length];
  const coefficients = crossProduct(someProbes(moments, 0, p).products, change);
  const neighbours = crossProduct(someProbes(moments, p, p).products, change).data;
  const fits = { coefficients, rho: new Float64Array(voxels), variances: zeros(contrasts.length, voxels) };
  const equations = new NormalEquations(basis);
  const [gradient, step] = [new Float64Array(rank), new Float64Array(rank)];

  for (let v = 0; v < voxels; v++) {
    // The least-squares residuals r are never formed: rᵀr, rᵀSr and their ends follow from the moments.
    const z = rowOf(coefficients, v);
    const squares = moments.squares[v] - dot(z, z);
    let lagged = 2 * moments.lagged[v];
    for (let j = 0; j < rank; j++) lagged += z[j] * (spectrum[j] * z[j] - 2 * neighbours[v * rank + j]);
    const first = -dot(head, z);
    const last = moments.last[v] - dot(tail, z);
    const hasNoise = squares > 1e-13 * moments.squares[v];
    const rho = hasNoise ? rule((lagged / 2 / (n - 1)) * (n / squares)) : 0;

    // One step (QᵀWQ)⁻¹ QᵀWr leads from the ordinary fit to the generalised one.
    for (let j = 0; j < rank; j++) {
      gradient[j] = -rho * (neighbours[v * rank + j] - spectrum[j] * z[j] + rho * (head[j] * first + tail[j] * last));
    }
    equations.setRho(rho);
    const whitened = squares - rho * lagged + rho * rho * (squares - first * first - last * last);
    const variance = Math.max(0, whitened - equations.solve(gradient, step)) / degreesOfFreedom(basis);
    for (let j = 0; j < rank; j++) z[j] += step[j];
    fits.rho[v] = rho;
    for (let c = 0; c < contrasts.length; c++) {
      fits.variances.data[c * voxels + v] = variance * equations.solve(contrasts[c], step);
    }
  }
  return fits;
}
