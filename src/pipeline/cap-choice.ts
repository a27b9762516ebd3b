/** `cap: auto`: each training set keeps the cap unless its labels clearly favour the uncapped values. */
import { dot, sum } from "../numeric/vector.ts";
import { getRowGroups, type RowDependence } from "./dependent-rows.ts";
import { centreTarget, encodeTargets, maximiseEvidence } from "./evidence-penalty.ts";
import type { Excess } from "./steps/cap.ts";
import type { LinearView } from "./view.ts";

/** The log Bayes factor, about 20 to 1, by which the uncapped features must predict the training labels better. */
const MIN_LOG_BAYES_FACTOR = 3;

/** The screening test's threshold, in null SDs. It is lenient, since a false positive costs only time. */
const SCREENING_SDS = 1.5;

/** A column whose excess is at least this fraction of its variance is also tested alone. */
const MIN_EXCESS_FRACTION = 0.05;

/** The excess by column, with the null distribution of `isExcessAssociated`'s statistic. */
interface ExcessSummary {
  /** For each entry of the excess: an index among the columns that have any. */
  columnIndices: number[];
  /** The critical values of the statistic: over all columns, and for each column alone. */
  threshold: number;
  columnThresholds: Float64Array;
}

function summariseExcess({ positions, columns, values }: Excess, rowCount: number): ExcessSummary {
  const indexOfColumn = new Map<number, number>();
  const columnIndices = columns.map((column) => indexOfColumn.getOrInsert(column, indexOfColumn.size));
  const [byRow, byColumn] = [new Float64Array(rowCount), new Float64Array(indexOfColumn.size)];
  for (let k = 0; k < values.length; k++) {
    byRow[positions[k]] += values[k] ** 2;
    byColumn[columnIndices[k]] += values[k] ** 2;
  }
  // The null variance is 2 |EᵀE|², which either sum approximates: by row where a few rows are outliers in many columns.
  const nullVariance = 2 * Math.max(dot(byRow, byRow), dot(byColumn, byColumn));
  const threshold = sum(byRow) + SCREENING_SDS * Math.sqrt(nullVariance);
  const isLarge = (squares: number): boolean => squares >= MIN_EXCESS_FRACTION * rowCount;
  // A χ²(1) variable exceeds 2 log(m) + 4 with a probability below 0.05 / m.
  const critical = 2 * Math.log(byColumn.filter(isLarge).length) + 4;
  const columnThresholds = byColumn.map((squares) => (isLarge(squares) ? critical * squares : Infinity));
  return { columnIndices, threshold, columnThresholds };
}

/**
 * A score test of |Eᵀy|² / var(y), for the excess E. It takes time in proportion to the number of capped values, and
 * spares most permutations the second fit.
 */
function isExcessAssociated(view: LinearView, excess: Excess, targets: Float64Array[]): boolean {
  const { positions, values } = excess;
  if (!values.length) return false;
  const { columnIndices, threshold, columnThresholds } = view.remember("excess", () =>
    summariseExcess(excess, view.size),
  );
  const statistics = new Float64Array(columnThresholds.length);
  let variance = 0;
  for (const target of targets) {
    const [centred, products] = [centreTarget(target), new Float64Array(statistics.length)];
    for (let k = 0; k < values.length; k++) products[columnIndices[k]] += values[k] * centred[positions[k]];
    for (let j = 0; j < products.length; j++) statistics[j] += products[j] ** 2;
    variance += dot(centred, centred) / centred.length;
  }
  return (
    sum(statistics) > threshold * variance || statistics.some((value, j) => value > columnThresholds[j] * variance)
  );
}

export interface CapAlternatives {
  capped: LinearView;
  getUncapped(): LinearView;
  dependence?: RowDependence;
}

/** Compares the marginal likelihoods of ridge regression on the two views. `labels` are those of their training rows. */
export function prefersUncapped(
  { capped, getUncapped, dependence }: CapAlternatives,
  labels: Float64Array,
  classCount: number,
): boolean {
  const excess = labels.length > 1 ? capped.space.getExcess?.() : undefined;
  const targets = encodeTargets(labels, classCount);
  if (!excess || !isExcessAssociated(capped, excess, targets)) return false;
  const groups = dependence && getRowGroups(capped, dependence);
  const computeLogEvidence = (view: LinearView): number => maximiseEvidence(view, targets, groups).logEvidence;
  return computeLogEvidence(getUncapped()) - computeLogEvidence(capped) > MIN_LOG_BAYES_FACTOR;
}
