import { copyIn, float32sAt, float64sAt, reserve, withScratch } from "../numeric/scratch.ts";
import { sum } from "../numeric/vector.ts";
import { InputError } from "../problems.ts";
import type { Point } from "./affine.ts";
import { describeGrid, voxelSizes } from "./grid.ts";
import { allFiniteFloat32, allFiniteFloat64, smoothFloat32, smoothFloat64 } from "./smooth.wasm.ts";
import type { Grid, Volume } from "./types.ts";

type Floats = Float32Array | Float64Array;

/** Smooths the values of one volume in place, in the precision that they have. */
export type Smoother = (values: Floats) => void;

const FWHM_PER_SIGMA = Math.sqrt(8 * Math.LN2);
const WIDEST_VOXELS = 100;
const SINGLE = { Values: Float32Array, viewAt: float32sAt, smoothAt: smoothFloat32, allFinite: allFiniteFloat32 };
const DOUBLE = { Values: Float64Array, viewAt: float64sAt, smoothAt: smoothFloat64, allFinite: allFiniteFloat64 };

/** The middle and one side of a Gaussian that is cut at 4σ and sums to 1, as in SciPy and nilearn. */
function halfKernel(sigma: number): number[] {
  const side = Array.from({ length: Math.floor(4 * sigma + 0.5) }, (_, k) => Math.exp(-0.5 * ((k + 1) / sigma) ** 2));
  const total = 1 + 2 * sum(side);
  return [1, ...side].map((weight) => weight / total);
}

/** False, with nothing changed, if any value is not finite. */
function convolveIfFinite(values: Floats, shape: Point, kernels: number[][]): boolean {
  const { Values, viewAt, smoothAt, allFinite } = values instanceof Float32Array ? SINGLE : DOUBLE;
  const size = values.BYTES_PER_ELEMENT;
  const radii = kernels.map((kernel) => kernel.length - 1);
  return withScratch(() => {
    const axes = kernels.flatMap((kernel, axis) => [shape[axis], radii[axis], copyIn(new Values(kernel))]);
    const axesAt = copyIn(new Int32Array(axes));
    const planeWithMargins = size * (shape[0] + 2 * radii[0]) * (shape[1] + 2 * radii[1]) + 64;
    const [a, b] = [reserve(planeWithMargins), reserve(planeWithMargins)];
    const margin = size * shape[0] * shape[1] * (radii[2] + 1);
    const out = reserve(values.byteLength + 2 * margin);
    viewAt(out + margin, values.length).set(values);
    if (!allFinite(out + margin, values.length)) return false;
    smoothAt(out, axesAt, a, b);
    values.set(viewAt(out, values.length));
    return true;
  });
}

/**
 * Gaussian smoothing by FWHM in mm, with mirrored edges. A voxel without a finite value stays NaN and is left out
 * of its neighbours' averages (normalised convolution), so that the edge of the brain is not pulled towards zero.
 */
export function createSmoother(grid: Grid, fwhm: number | Point): Smoother {
  const widths = voxelSizes(grid).map((size, axis) => (typeof fwhm === "number" ? fwhm : fwhm[axis]) / size);
  if (!widths.every((width) => width <= WIDEST_VOXELS)) {
    const message = `Smoothing by ${fwhm} mm would span over ${WIDEST_VOXELS} voxels of this grid: ${describeGrid(grid)}.`;
    throw new InputError({ code: "smooth-too-wide", message });
  }
  const kernels = widths.map((width) => halfKernel(width / FWHM_PER_SIGMA));
  return (values) => {
    if (convolveIfFinite(values, grid.shape, kernels)) return;
    const present = new Uint8Array(values.length);
    for (let i = 0; i < values.length; i++) {
      if (Number.isFinite(values[i])) present[i] = 1;
      else values[i] = 0;
    }
    const weights = values.slice();
    weights.set(present);
    convolveIfFinite(values, grid.shape, kernels);
    convolveIfFinite(weights, grid.shape, kernels);
    for (let i = 0; i < values.length; i++) values[i] = present[i] ? values[i] / weights[i] : Number.NaN;
  };
}

/** A smoothed copy. For many volumes on one grid, use `createSmoother`. */
export function smooth({ grid, data }: Volume, fwhm: number | Point): Volume {
  const smoothed = data.slice();
  createSmoother(grid, fwhm)(smoothed);
  return { grid, data: smoothed };
}
