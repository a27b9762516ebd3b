/** Natural cubic splines in the truncated power basis (Hastie, Tibshirani & Friedman 2009, section 5.2.1). */
import { quantile } from "./descriptive.ts";

/** The knot of one non-linear basis function, followed by the spline's last two knots. */
export type SplineKnots = [number, number, number];

/** Minimum free rows per splined column for 2, 3 and 4 degrees of freedom. With fewer the column stays linear. */
const MIN_ROWS = [4, 36, 64];
/** The quantile of the first knot. The spline is linear beyond the outer knots, so it extrapolates safely. */
const OUTER_QUANTILE = 0.05;

/**
 * The non-linear basis functions for a column without missing values, at evenly spaced quantiles. `freeRowCount` is
 * this column's share of the degrees of freedom that the categorical columns leave.
 */
export function chooseSplineKnots(values: Float64Array, freeRowCount: number): SplineKnots[] {
  const sorted = values.toSorted();
  // Repeated values, as of one person's rows, carry no further information about the curve.
  const maxDegrees = Math.floor(sorted.filter((value, index) => value !== sorted[index - 1]).length / 2);
  const degrees = Math.min(maxDegrees, 1 + MIN_ROWS.filter((rows) => freeRowCount >= rows).length);
  if (degrees < 2) return [];
  const step = (1 - 2 * OUTER_QUANTILE) / degrees;
  const knots = [
    ...new Set(Array.from({ length: degrees + 1 }, (_, k) => quantile(sorted, OUTER_QUANTILE + k * step))),
  ];
  return knots.slice(0, -2).map((knot) => [knot, knots[knots.length - 2], knots[knots.length - 1]]);
}

const cubeIfPositive = (value: number): number => (value > 0 ? value * value * value : 0);

/** One non-linear basis function at `value`, in the units of `value`. */
export function evaluateSpline(value: number, knots: SplineKnots): number {
  const last = knots[2];
  const beyond = cubeIfPositive(value - last);
  const own = (cubeIfPositive(value - knots[0]) - beyond) / (last - knots[0]);
  return (own - (cubeIfPositive(value - knots[1]) - beyond) / (last - knots[1])) / (last - knots[0]);
}
