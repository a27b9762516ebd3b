import type { Column } from "../../numeric/column.ts";
import { columnOf, type Matrix, matrixFrom, transpose, zeros } from "../../numeric/matrix.ts";
import { crossProduct } from "../../numeric/product.ts";
import { addMultiple, dot, groupIndices, indices, mean, pick } from "../../numeric/vector.ts";
import { chooseSplineKnots, evaluateSpline, type SplineKnots } from "../../stats/spline.ts";
import type { ConfoundModel } from "../settings.ts";
import { createLeverageLimiter } from "./leverage.ts";
import { type Covariate, isDiscrete, poolRareLevels, smoothRareValues } from "./rare-levels.ts";

/** A spline term only refines a linear one, so it is dropped at a lower leverage. */
const MAX_LEVERAGE = { linear: 0.99, spline: 0.9 };

/** The samples table's columns, with a value for each row of some feature matrix. */
export type Covariates = (name: string) => Covariate;

/** One number made from a column: its value, a spline of it, or whether it is at one level. A missing value becomes `mean`. */
export interface Term {
  column: string;
  level?: string;
  knots?: SplineKnots;
  mean: number;
}

/** Terms, and the combinations of them that are centred and orthonormal over the training rows. */
export interface Encoding {
  terms: Term[];
  combinations: Float64Array[];
  /** The columns in which a level of one or two subjects has an effect of its own. */
  rare_columns?: string[];
}

/** One array for each term. A level that no term names counts as missing: as zeros it would pass for the last level. */
export function valuesOf(terms: Term[], covariates: Covariates): Float64Array[] {
  const termsByColumn = groupIndices(terms.length, (t) => terms[t].column);
  const named = new Map(
    Array.from(termsByColumn, ([column, own]) => [column, new Set(own.map((t) => terms[t].level))]),
  );
  return terms.map(({ column, level, knots, mean: fill }) => {
    const { values, levels = [] } = covariates(column);
    const known = named.get(column) as Set<string>;
    const ofLevel = levels.map((name) => (known.has(name) ? Number(name === level) : fill));
    const numbers = new Float64Array(values.length);
    for (let i = 0; i < values.length; i++) {
      if (Number.isNaN(values[i])) numbers[i] = fill;
      else if (level !== undefined) numbers[i] = ofLevel[values[i]];
      else numbers[i] = knots ? evaluateSpline(values[i], knots) : values[i];
    }
    return numbers;
  });
}

/** Levels and means come from the training rows alone. */
export function termsOf(names: string[], covariates: Covariates, rows: Int32Array): Term[] {
  return names.flatMap((column) => {
    const { values, levels } = covariates(column);
    const known = pick(values, rows).filter((value) => !Number.isNaN(value));
    if (!levels) return known.length ? [{ column, mean: mean(known) }] : [];
    return [...groupIndices(known.length, (i) => known[i])]
      .sort(([a], [b]) => a - b)
      .map(([at, members]) => ({ column, level: levels[at], mean: members.length / known.length }));
  });
}

/** The non-linear terms of the continuous columns, with knots from the training rows alone. */
function fitSplineTerms(linearTerms: Term[], covariates: Covariates, rows: Int32Array): Term[] {
  const continuous = linearTerms
    .filter(({ level }) => level === undefined)
    .map(({ column }) => ({
      column,
      known: pick(covariates(column).values, rows).filter((value) => !Number.isNaN(value)),
    }))
    .filter(({ known }) => new Set(known).size > 2);
  // The levels of one column sum to the constant, so each categorical column has one term more than degrees of freedom.
  const categoricalCount = new Set(linearTerms.flatMap(({ column, level }) => (level === undefined ? [] : column)))
    .size;
  const otherDf = linearTerms.length - continuous.length - categoricalCount;
  return continuous.flatMap(({ column, known }) =>
    chooseSplineKnots(smoothRareValues(covariates(column), rows), (rows.length - otherDf) / continuous.length).map(
      (knots) => {
        return { column, knots, mean: mean(known.map((value) => evaluateSpline(value, knots))) };
      },
    ),
  );
}

function centred(terms: Term[], covariates: Covariates): Float64Array[] {
  const all = valuesOf(terms, covariates);
  for (const [t, values] of all.entries()) for (let i = 0; i < values.length; i++) values[i] -= terms[t].mean;
  return all;
}

/**
 * For each term, the terms that are summed in its place. A pooled level is added to the level whose effect it shares,
 * and leaves an empty list. So does a numeric column with two values, if one of them is pooled with the other.
 */
function poolTerms(
  terms: Term[],
  covariates: Covariates,
  rows: Int32Array,
): { summands: number[][]; rareColumns: string[] } {
  const summands = terms.map((_, t) => [t]);
  const rareColumns: string[] = [];
  for (const [name, own] of groupIndices(terms.length, (t) => terms[t].column)) {
    const column = covariates(name);
    const { levels } = column;
    if (!isDiscrete(column, rows)) continue;
    const { targets, hasRareLevels } = poolRareLevels(column, rows);
    if (hasRareLevels) rareColumns.push(name);
    const findTerm = (value: number): number => own.find((t) => terms[t].level === levels?.[value]) as number;
    for (const [value, target] of targets) {
      summands[findTerm(target)].push(findTerm(value));
      summands[findTerm(value)] = [];
    }
  }
  return { summands, rareColumns };
}

/**
 * Modified Gram–Schmidt, which drops a term that the earlier ones already explain. Where the covariates have
 * `subjects`, it also pools rare levels, and drops a term that would fit one subject's features exactly.
 */
export function fitEncoding(
  names: string[],
  covariates: Covariates,
  rows: Int32Array,
  model?: ConfoundModel,
): Encoding {
  const linearTerms = termsOf(names, covariates, rows);
  const terms = model === "spline" ? [...linearTerms, ...fitSplineTerms(linearTerms, covariates, rows)] : linearTerms;
  const everyRow = centred(terms, covariates);
  const basis: Float64Array[] = [];
  const combinations: Float64Array[] = [];
  const { summands, rareColumns } = poolTerms(terms, covariates, rows);
  const subjects = terms.length && !rareColumns.length ? covariates(terms[0].column).subjects : undefined;
  const acceptDirection = subjects ? createLeverageLimiter(pick(subjects, rows)) : () => true;
  for (const [t, term] of terms.entries()) {
    const [values, combination] = [new Float64Array(rows.length), new Float64Array(terms.length)];
    for (const summand of summands[t]) {
      addMultiple(values, 1, pick(everyRow[summand], rows));
      combination[summand] = 1;
    }
    const before = dot(values, values) + 1e-12 * rows.length * term.mean ** 2;
    for (const [k, earlier] of basis.entries()) {
      const along = dot(values, earlier);
      for (let i = 0; i < values.length; i++) values[i] -= along * earlier[i];
      addMultiple(combination, -along, combinations[k]);
    }
    const after = dot(values, values);
    if (after <= 1e-10 * before) continue;
    const length = Math.sqrt(after);
    for (let i = 0; i < values.length; i++) values[i] /= length;
    if (!acceptDirection(values, term.knots ? MAX_LEVERAGE.spline : MAX_LEVERAGE.linear)) continue;
    basis.push(values);
    combinations.push(combination.map((value) => value / length));
  }
  return { terms, combinations, ...(rareColumns.length ? { rare_columns: rareColumns } : {}) };
}

/** rows × combinations. */
export function encode({ terms, combinations }: Encoding, covariates: Covariates, rows: number): Matrix {
  if (!combinations.length) return zeros(rows, 0);
  return crossProduct(matrixFrom(centred(terms, covariates)), transpose(matrixFrom(combinations)));
}

/** An orthonormal basis of the columns' effects over all their rows, orthogonal to the constant. */
export function buildConfoundBasis(columns: Column[], model: ConfoundModel = "spline"): Float64Array[] {
  const covariates: Covariates = (name) => columns.find((column) => column.name === name) as Column;
  const rowCount = columns[0]?.values.length ?? 0;
  const names = columns.map(({ name }) => name);
  const encoded = encode(fitEncoding(names, covariates, indices(rowCount), model), covariates, rowCount);
  return Array.from(indices(encoded.columns), (k) => columnOf(encoded, k));
}
