import type { Features } from "../../numeric/features.ts";
import { lazy } from "../../numeric/lazy.ts";
import { type Matrix, times, zeros } from "../../numeric/matrix.ts";
import { addMultiple, dot, sum } from "../../numeric/vector.ts";
import type { Space } from "../space.ts";
import { centred } from "../steps/prepare.ts";
import type { LinearView } from "../view.ts";

/** Features side by side, each part times its factor. `rows` says where each row is in a part; −1 gives zeros. */
export function joinFeatures(parts: { features: Features; rows: Int32Array }[], factors: number[]): Features {
  return {
    rows: parts[0].rows.length,
    columns: sum(parts.map(({ features }) => features.columns)),
    read(row, first, into) {
      let start = -first;
      for (const [k, { features, rows }] of parts.entries()) {
        const own = into.subarray(Math.max(0, start), Math.max(0, start + features.columns));
        if (rows[row] < 0) own.fill(0);
        else if (own.length) features.read(rows[row], Math.max(0, -start), own);
        for (let j = 0; j < own.length; j++) own[j] *= factors[k];
        start += features.columns;
      }
    },
  };
}

/** One source of a joined space, centred on its training rows. A sample that lacks it sits at that centre. */
export interface Part {
  space: Space;
  /** For each sample. */
  rows: Int32Array;
  /** Between samples. */
  gram(): Matrix;
  /** The mean squared training row. */
  unit: number;
}

/** The products of `rows` about the mean of the view's own. */
function gramAbout(view: LinearView, rows: Int32Array): Matrix {
  const whole = view.space.gram();
  const { data, columns } = whole;
  const weights = new Float64Array(columns);
  for (const row of view.rows) weights[row] += 1 / view.size;
  const withMean = times(whole, weights);
  const half = dot(withMean, weights) / 2;
  const shifts = withMean.map((product) => product - half);
  const n = rows.length;
  const result = zeros(n, n);
  for (let i = 0; i < n; i++) {
    const row = rows[i];
    for (let j = 0; row >= 0 && j < n; j++) {
      if (rows[j] >= 0) result.data[i * n + j] = data[row * columns + rows[j]] - shifts[row] - shifts[rows[j]];
    }
  }
  return result;
}

export const partOf = (view: LinearView, rows: Int32Array): Part => ({
  space: centred(view.space, view.rows),
  rows,
  gram: lazy(() => gramAbout(view, rows)),
  unit: view.meanSquare,
});

export interface JoinedSpace extends Space {
  parts: Part[];
  /** Each part's share of the kernel. */
  shares: number[];
}

/** The space whose kernel is Σ share × Kₘ / unitₘ, so that no source counts for more through its units or its size. */
export function joinSpaces(parts: Part[], shares: number[]): JoinedSpace {
  const weights = parts.map(({ unit }, k) => (unit > 0 ? shares[k] / unit : 0));
  const factors = weights.map(Math.sqrt);
  const rows = parts[0].rows.length;
  return {
    parts,
    shares,
    rows,
    width: sum(parts.map(({ space }) => space.width)),
    covariates: parts[0].space.covariates,
    features: lazy(() =>
      joinFeatures(
        parts.map(({ space, rows }) => ({ features: space.features(), rows })),
        factors,
      ),
    ),
    gram: lazy(() => {
      const total = zeros(rows, rows);
      for (const [k, part] of parts.entries()) addMultiple(total.data, weights[k], part.gram().data);
      return total;
    }),
    recipe: () => ({ join: parts.map(({ space }) => space.recipe()), factors }),
    toSources(values) {
      let start = 0;
      return new Map(
        parts.flatMap(({ space }, k) => {
          start += space.width;
          return [...space.toSources(values.subarray(start - space.width, start).map((value) => value * factors[k]))];
        }),
      );
    },
  };
}
