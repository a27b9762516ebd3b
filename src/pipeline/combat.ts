/** Parametric ComBat (Johnson, Li & Rabinovic 2007): y = intercept + covariates · slopes + sd × (γ + δ × noise). */
import type { Features } from "../numeric/features.ts";
import { columnOf, type Matrix, rowOf, submatrix, zeros } from "../numeric/matrix.ts";
import { crossProduct } from "../numeric/product.ts";
import { groupIndices, indices, pick, sum, where } from "../numeric/vector.ts";
import { sumOfSquares } from "../stats/descriptive.ts";
import { describeSite, momentsOf, type Site, withoutCovariates } from "./combat-moments.ts";
import { shrinkSite } from "./combat-shrink.ts";

export interface CombatData {
  /** With no missing value. */
  features: Features;
  /** The feature rows to learn from. */
  rows: Int32Array;
  /** For every feature row. */
  site: Int32Array;
  covariates: Matrix;
}

/** With e = intercept + covariates · slopes, a value y becomes e + (y − e − shift) × scale. */
interface SiteEffect {
  id: number;
  shift: Float64Array;
  scale: Float64Array;
}

export interface CombatParameters {
  intercept: Float64Array;
  /** Covariates × columns. */
  slopes: Matrix;
  /** Pooled within sites. */
  sd: Float64Array;
  sites: SiteEffect[];
}

/** So many columns' moments are held at once, for every site and covariate. */
const PANEL_COLUMNS = 16384;

/** The sites that have the two rows which a variance needs. */
function sitesOf({ rows, site, covariates }: CombatData): Site[] {
  return [...groupIndices(rows.length, (i) => site[rows[i]])]
    .filter(([, members]) => members.length > 1)
    .map(([id, members]) =>
      describeSite(
        id,
        members.map((i) => rows[i]),
        covariates,
      ),
    );
}

function total(matrices: Matrix[], rows: number, columns: number): Matrix {
  const result = zeros(rows, columns);
  for (const { data } of matrices) for (let at = 0; at < data.length; at++) result.data[at] += data[at];
  return result;
}

/**
 * The inverse of the covariates' scatter within sites, by Gauss–Jordan elimination. A covariate that the sites and
 * the earlier ones determine has no effect that could be told from theirs, and gets a row and column of zeros.
 */
function inverseScatter(sites: Site[], covariates: Matrix): Matrix {
  const q = covariates.columns;
  const used = submatrix(
    covariates,
    sites.flatMap(({ rows }) => rows),
    indices(q),
  );
  const result = total(
    sites.map(({ scatter }) => scatter),
    q,
    q,
  );
  const { data } = result;
  for (let k = 0; k < q; k++) {
    const [pivot, whole] = [data[k * q + k], sumOfSquares(columnOf(used, k))];
    const inverse = whole > 0 && pivot > 1e-9 * whole ? 1 / pivot : 0;
    data[k * q + k] = 1;
    for (let j = 0; j < q; j++) data[k * q + j] *= inverse;
    for (let i = 0; i < q; i++) {
      if (i === k) continue;
      const factor = data[i * q + k];
      data[i * q + k] = 0;
      for (let j = 0; j < q; j++) data[i * q + j] -= factor * data[k * q + j];
    }
  }
  return result;
}

/** A column that varies within no site stays out of the priors, and loses the whole difference between sites. */
function siteEffect(
  { intercept, sd }: Pick<CombatParameters, "intercept" | "sd">,
  { id, rows: { length: n } }: Site,
  { means, squares }: { means: Float64Array; squares: Float64Array },
  varying: Int32Array,
): SiteEffect {
  for (let j = 0; j < means.length; j++) means[j] -= intercept[j];
  const [gamma, deltaSquared] = [pick(means, varying), pick(squares, varying)];
  for (let i = 0; i < varying.length; i++) {
    gamma[i] /= sd[varying[i]];
    deltaSquared[i] /= (n - 1) * sd[varying[i]] ** 2;
  }
  shrinkSite(gamma, deltaSquared, n);
  const [shift, scale] = [means, squares.fill(1)];
  for (let i = 0; i < varying.length; i++) {
    shift[varying[i]] = gamma[i] * sd[varying[i]];
    scale[varying[i]] = 1 / Math.sqrt(deltaSquared[i]);
  }
  return { id, shift, scale };
}

const varyingColumns = (sd: Float64Array): Int32Array => where(sd.length, (j) => sd[j] > 0);

export function fitCombat(data: CombatData): CombatParameters {
  const { features, covariates } = data;
  const { columns } = features;
  const sites = sitesOf(data);
  const n = sum(sites.map(({ rows }) => rows.length));
  const solver = inverseScatter(sites, covariates);
  const slopes = zeros(covariates.columns, columns);
  const [intercept, variance] = [new Float64Array(columns), new Float64Array(columns)];
  const residuals = sites.map(() => ({ means: new Float64Array(columns), squares: new Float64Array(columns) }));
  for (let first = 0; first < columns; first += PANEL_COLUMNS) {
    const width = Math.min(PANEL_COLUMNS, columns - first);
    const moments = sites.map((site) => momentsOf(features, site, first, width));
    const panel = crossProduct(
      solver,
      total(
        moments.map(({ products }) => products),
        slopes.rows,
        width,
      ),
    );
    for (let k = 0; k < slopes.rows; k++) rowOf(slopes, k).set(rowOf(panel, k), first);
    for (const [s, site] of sites.entries()) {
      const { means, squares } = withoutCovariates(site, moments[s], panel);
      residuals[s].means.set(means, first);
      residuals[s].squares.set(squares, first);
      for (let j = 0; j < width; j++) {
        intercept[first + j] += (means[j] * site.rows.length) / n;
        variance[first + j] += squares[j] / n;
      }
    }
  }
  const pooled = { intercept, slopes, sd: variance.map(Math.sqrt) };
  const varying = varyingColumns(pooled.sd);
  return { ...pooled, sites: sites.map((site, s) => siteEffect(pooled, site, residuals[s], varying)) };
}

/** Adds the sites that the parameters lack, estimated from the given rows. Nothing that was fitted changes. */
export function adaptCombat(parameters: CombatParameters, data: CombatData): CombatParameters {
  const varying = varyingColumns(parameters.sd);
  const added = sitesOf(data)
    .filter((site) => !parameters.sites.some(({ id }) => id === site.id))
    .map((site) => {
      const moments = momentsOf(data.features, site, 0, data.features.columns);
      return siteEffect(parameters, site, withoutCovariates(site, moments, parameters.slopes), varying);
    });
  return { ...parameters, sites: [...parameters.sites, ...added] };
}

/** Harmonises one row's columns from `first` on, in place. An unknown site is taken to be typical, and left as it is. */
export function applyCombat(
  { intercept, slopes, sites }: CombatParameters,
  site: number,
  covariateRow: ArrayLike<number>,
  first: number,
  values: Float32Array,
): void {
  const effect = sites.find(({ id }) => id === site);
  if (!effect) return;
  const { shift, scale } = effect;
  const { rows: count, columns, data } = slopes;
  for (let i = 0, j = first; i < values.length; i++, j++) {
    let expected = intercept[j];
    for (let k = 0; k < count; k++) expected += covariateRow[k] * data[k * columns + j];
    values[i] = expected + (values[i] - expected - shift[j]) * scale[j];
  }
}
