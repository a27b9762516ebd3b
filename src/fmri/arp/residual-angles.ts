// The statistic from which a voxel's noise process is estimated: the angles (see `createAngleTransform`) of its
// least-squares residuals.
import { type Matrix, rowOf, transpose, zeros } from "../../numeric/matrix.ts";
import { pad, paddedZeros } from "../../numeric/padded.ts";
import { withScratch } from "../../numeric/scratch.ts";
import { createAngleTransform } from "./process.ts";
import { computeLagProducts, forEachTile, type RunSeries, subtractCrossProduct } from "./series.ts";

/** `voxels` × lags 0 to `order`: Σₜ rₜ rₜ₋ₖ. The design must include a constant. */
export function computeResidualProducts(
  series: RunSeries,
  voxels: Int32Array,
  orthonormal: Matrix,
  order: number,
): Matrix {
  const products = zeros(voxels.length, order + 1);
  withScratch(() => {
    const negated = pad({ ...orthonormal, data: orthonormal.data.map((value) => -value) });
    const transposed = pad(transpose(orthonormal));
    let offset = 0;
    forEachTile(series, voxels, (tile, tileVoxels) => {
      const coefficients = paddedZeros(orthonormal.columns, tile.columns);
      subtractCrossProduct(coefficients, negated, tile);
      subtractCrossProduct(tile, transposed, coefficients);
      const { data, columns } = computeLagProducts(tile, order);
      for (let i = 0; i < tileVoxels.length; i++) {
        for (let lag = 0; lag <= order; lag++) products.data[offset++] = data[lag * columns + i];
      }
    });
  });
  return products;
}

/** The angles of each row of `products`. Those of a series that the design fits exactly are 0. */
export function computeAngles(products: Matrix): Matrix {
  const angles = zeros(products.rows, products.columns - 1);
  const writeAngles = createAngleTransform(angles.columns);
  for (let i = 0; i < products.rows; i++) {
    if (products.data[i * products.columns] > 0) writeAngles(rowOf(products, i), rowOf(angles, i));
  }
  return angles;
}
