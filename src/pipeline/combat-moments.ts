/** All that ComBat needs of the data, gathered in one pass over each site's rows. */
import type { Features } from "../numeric/features.ts";
import { columnOf, type Matrix, submatrix, zeros } from "../numeric/matrix.ts";
import { crossProduct } from "../numeric/product.ts";
import { indices, mean } from "../numeric/vector.ts";

export interface Site {
  id: number;
  rows: number[];
  covariateMeans: Float64Array;
  /** The rows' covariates less their means, and the cross product of that. */
  deviations: Matrix;
  scatter: Matrix;
}

/** Of some columns, about the site's own means. */
export interface Moments {
  means: Float64Array;
  squares: Float64Array;
  /** Covariates × columns. */
  products: Matrix;
}

export function describeSite(id: number, rows: number[], covariates: Matrix): Site {
  const own = submatrix(covariates, rows, indices(covariates.columns));
  const covariateMeans = Float64Array.from({ length: own.columns }, (_, k) => mean(columnOf(own, k)));
  for (let at = 0; at < own.data.length; at++) own.data[at] -= covariateMeans[at % own.columns];
  return { id, rows, covariateMeans, deviations: own, scatter: crossProduct(own) };
}

export function momentsOf(features: Features, { rows, deviations }: Site, first: number, width: number): Moments {
  const [sums, squares] = [new Float64Array(width), new Float64Array(width)];
  const products = zeros(deviations.columns, width);
  const { data } = products;
  // Counted from the site's first row, so that a large mean costs no precision and a constant leaves exactly 0.
  const [origin, values] = [new Float32Array(width), new Float32Array(width)];
  features.read(rows[0], first, origin);
  for (let i = 1; i < rows.length; i++) {
    features.read(rows[i], first, values);
    for (let j = 0; j < width; j++) {
      const value = values[j] - origin[j];
      sums[j] += value;
      squares[j] += value * value;
    }
    for (let k = 0; k < deviations.columns; k++) {
      const covariate = deviations.data[i * deviations.columns + k];
      for (let j = 0, at = k * width; j < width; j++) data[at++] += covariate * (values[j] - origin[j]);
    }
  }
  for (let j = 0; j < width; j++) {
    squares[j] -= (sums[j] * sums[j]) / rows.length;
    sums[j] = origin[j] + sums[j] / rows.length;
  }
  return { means: sums, squares, products };
}

/** The means and sums of squares that are left once the covariates' effects, with the given slopes, are taken away. */
export function withoutCovariates(site: Site, moments: Moments, slopes: Matrix): Omit<Moments, "products"> {
  const { rows: count, columns: width, data } = slopes;
  const [means, squares] = [moments.means.slice(), moments.squares.slice()];
  for (let j = 0; j < width; j++) {
    for (let k = 0; k < count; k++) {
      let explained = 2 * moments.products.data[k * width + j];
      for (let l = 0; l < count; l++) explained -= site.scatter.data[k * count + l] * data[l * width + j];
      squares[j] -= data[k * width + j] * explained;
      means[j] -= data[k * width + j] * site.covariateMeans[k];
    }
    // What is left of a column that the covariates explain wholly is rounding.
    if (squares[j] < 1e-10 * moments.squares[j]) squares[j] = 0;
  }
  return { means, squares };
}
