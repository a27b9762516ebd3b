/** Estimates the working covariance from a sample of the columns, each in units of its own residual variance. */
import { copyFeatures, type Features, selectColumns, wholeRow } from "../../numeric/features.ts";
import { addMultiple, dot, indices, mean, pick, sum, where } from "../../numeric/vector.ts";
import { sumOfSquares } from "../../stats/descriptive.ts";
import { fTail } from "../../stats/distributions.ts";
import { orthonormalBasis } from "../../stats/orthonormal.ts";
import { findMissingPatterns, listCompleteCases } from "./complete-cases.ts";
import { buildModel, type Design, INDEPENDENT_NOISE, type NoiseModel } from "./design.ts";
import { getResidualDf, type LinearModel } from "./linear-model.ts";
import { computeEffectSkewness, detectSkewness } from "./skewness.ts";
import { residuals, tMap } from "./t-map.ts";
import { summarise } from "./terms.ts";
import { computeExpectedSquares, computeObservationDfs, getNominalDf, weightObservedRegressor } from "./variance.ts";

const MAX_COLUMN_COUNT = 256;
/** The largest fraction of a unit's variance that averaging its rows is assumed to remove. It bounds the weights. */
const MAX_ROW_FRACTION = 0.9;
/** Standard deviations count as equal, and shuffles stay exact, unless they differ at this level and by this ratio. */
const HETEROSCEDASTICITY_ALPHA = 0.001;
/** Under skew, overlooking a difference that skews the effect further costs far more than assuming a false one. */
const SKEWED_HETEROSCEDASTICITY_ALPHA = 0.3;
/** With fewer contrasts within clusters than this fraction of the observations, their skew hardly matters. */
const MIN_CONTRAST_FRACTION = 0.1;
const MIN_SD_RATIO = 1.1;
/** The residual of an observation with fewer degrees of freedom says little about its variance. */
const MIN_OBSERVATION_DF = 0.05;
/** The spread of the columns' variance ratios, relative to that under equal variances, beyond which they differ. */
const MAX_DISPERSION = 1.5;

interface FittedColumn {
  column: number;
  model: LinearModel;
  observationDfs: Float64Array;
  errors: Float64Array;
}

/** At most `maxCount` of `columns`, evenly spaced. */
export function sampleEvenly(columns: Int32Array, maxCount: number): Int32Array {
  const count = Math.min(maxCount, columns.length);
  return indices(count).map((index) => columns[Math.floor(((index + 0.5) * columns.length) / count)]);
}

/** The columns that have residuals. */
function fitColumns(features: Features, design: Design, noise: NoiseModel): FittedColumn[] {
  const patterns = findMissingPatterns(features, design);
  return [...listCompleteCases(features, design, noise, patterns)].flatMap(({ columns, model, features: subset }) => {
    const [rows, { scales }] = [residuals(subset, model), tMap(subset, model)];
    const observationDfs = computeObservationDfs(model);
    return Array.from(columns).flatMap((column, j) => {
      const errors = new Float64Array(rows.length).map((_, i) => rows[i][j]);
      return dot(errors, errors) * scales[j] ** 2 > 1e-8 ? { column, model, observationDfs, errors } : [];
    });
  });
}

const computeResidualVariance = ({ errors, model }: FittedColumn): number => dot(errors, errors) / getResidualDf(model);

/** The variance within clusters as a fraction of the total. One pseudo-contrast keeps a lone pair from dominating. */
function estimateWithinFraction(fits: FittedColumn[], contrastCount: number): number {
  let [squares, df] = [0, 0];
  for (const fit of fits) {
    const variance = computeResidualVariance(fit);
    for (const [i, { isClusterMean }] of fit.model.observations.entries()) {
      if (isClusterMean) continue;
      squares += fit.errors[i] ** 2 / variance;
      df += fit.observationDfs[i];
    }
  }
  return df > MIN_OBSERVATION_DF ? Math.min(1, ((squares / df) * contrastCount + 1) / (contrastCount + 1)) : 1;
}

/** The variance among replicates, which are rows of one unit with the same within-unit factors. */
function estimateRowVariance(features: Features, { units, within, rows }: Design, fits: FittedColumn[]): number {
  const replicateSets = units
    .flatMap((samples) => [
      ...Map.groupBy(samples, (sample) => within.map(({ values }) => values[sample]).join()).values(),
    ])
    .filter(({ length }) => length > 1)
    .map((samples) => samples.map((sample) => wholeRow(features, rows[sample])));
  let [squares, df] = [0, 0];
  for (const fit of fits) {
    const variance = computeResidualVariance(fit);
    for (const replicates of replicateSets) {
      const values = replicates.map((row) => row[fit.column]).filter((value) => !Number.isNaN(value));
      if (values.length < 2) continue;
      squares += sumOfSquares(values) / variance;
      df += values.length - 1;
    }
  }
  return df && squares / df;
}

/** Method of moments. */
function estimateVarianceComponents(features: Features, design: Design): NoiseModel {
  const withinValues = design.within.map(({ values }) => values);
  const rowLoads = design.units.map((samples) => {
    const weights = summarise(samples, withinValues)?.weights ?? [];
    return dot(weights, weights);
  });
  const meanLoad = mean(rowLoads);
  const isBalanced = rowLoads.every((load) => Math.abs(load - meanLoad) < 1e-9 * meanLoad);
  const contrastCount = design.units.length - design.clusters.length;
  if (isBalanced && !contrastCount) return INDEPENDENT_NOISE;
  const fits = fitColumns(features, design, INDEPENDENT_NOISE);
  const withinFraction = estimateWithinFraction(fits, contrastCount);
  const rowVariance = isBalanced
    ? 0
    : Math.min(estimateRowVariance(features, design, fits), (MAX_ROW_FRACTION * withinFraction) / meanLoad);
  return { clusterVariance: 1 - withinFraction, unitVariance: withinFraction - rowVariance * meanLoad, rowVariance };
}

/** By observation `id`: its mean absolute residual over the columns, which outliers move little. NaN if it has none. */
function averageAbsoluteResiduals(fits: FittedColumn[], idCount: number): Float64Array {
  const [totals, counts] = [new Float64Array(idCount), new Float64Array(idCount)];
  for (const { model, errors, observationDfs } of fits) {
    const usable = where(errors.length, (i) => observationDfs[i] > MIN_OBSERVATION_DF);
    const magnitudes = pick(errors, usable).map((error, k) => Math.abs(error) / Math.sqrt(observationDfs[usable[k]]));
    const scale = mean(magnitudes);
    for (const [k, i] of usable.entries()) {
      totals[model.observations[i].id] += magnitudes[k] / scale;
      counts[model.observations[i].id]++;
    }
  }
  return totals.map((total, id) => total / counts[id]);
}

/**
 * Regresses the log of the mean absolute residuals on the variance groups and the target. The F test is across
 * observations, as Levene's is, so correlated columns do not inflate it.
 */
function estimateRelativeSds(fits: FittedColumn[], model: LinearModel, isSkewed: boolean): Float64Array | undefined {
  const magnitudes = averageAbsoluteResiduals(fits, model.observations.length);
  const observations = model.observations.filter(({ id }) => magnitudes[id] > 0);
  const response = Float64Array.from(observations, ({ id }) => Math.log(magnitudes[id]));
  const targets = Float64Array.from(observations, ({ targetValue }) => targetValue);
  const centre = mean(targets);
  const indicators = Array.from(new Set(observations.map(({ varianceGroup }) => varianceGroup)), (group) =>
    Float64Array.from(observations, ({ varianceGroup }) => Number(varianceGroup === group)),
  );
  const basis = orthonormalBasis([...indicators, targets, targets.map((value) => Math.abs(value - centre))]);
  const fitted = new Float64Array(response.length);
  for (const axis of basis) addMultiple(fitted, dot(axis, response), axis);
  const [modelDf, errorDf] = [basis.length - 1, response.length - basis.length];
  if (modelDf < 1 || errorDf < 1) return undefined;
  const errorSquares = sum(response.map((value, i) => (value - fitted[i]) ** 2));
  const pValue = fTail(sumOfSquares(fitted) / modelDf / (errorSquares / errorDf), modelDf, errorDf);
  const sdRatio = Math.exp(Math.max(...fitted) - Math.min(...fitted));
  const meanLog = mean(fitted);
  const fittedVariances = new Map(observations.map(({ id }, i) => [id, Math.exp(2 * (fitted[i] - meanLog))]));
  const variances = Float64Array.from(model.observations, ({ id }) => fittedVariances.get(id) ?? 1);
  const addsSkew =
    isSkewed &&
    computeEffectSkewness(model.regressor, (i) => Math.sqrt(variances[model.observations[i].id])) >
      computeEffectSkewness(model.regressor, () => 1);
  const alpha = addsSkew ? SKEWED_HETEROSCEDASTICITY_ALPHA : HETEROSCEDASTICITY_ALPHA;
  if (!(pValue < alpha && sdRatio > MIN_SD_RATIO)) return undefined;
  // Residuals differ less than errors do. One multiplicative step undoes most of that.
  const [expected, observationDfs] = [computeExpectedSquares(model, variances), computeObservationDfs(model)];
  const relativeSds = new Float64Array(variances.length);
  for (const [i, { id }] of model.observations.entries()) {
    const correction = observationDfs[i] > MIN_OBSERVATION_DF ? (variances[i] * observationDfs[i]) / expected[i] : 1;
    relativeSds[id] = Math.sqrt(variances[i] * correction);
  }
  return relativeSds;
}

/**
 * The cluster sandwich variance of the effect (Liang & Zeger 1986) over the one that ignores clusters. In a family of
 * classes with unequal variances, the mean correlates with the contrast between them.
 */
function estimateClusterInflation(fits: FittedColumn[], clusterCount: number): number {
  let [clustered, independent] = [0, 0];
  for (const fit of fits) {
    const sd = Math.sqrt(computeResidualVariance(fit));
    const clusterScores = new Float64Array(clusterCount);
    for (const [i, { cluster }] of fit.model.observations.entries()) {
      const score = (fit.model.regressor[i] * fit.errors[i]) / sd;
      clusterScores[cluster] += score;
      independent += score * score;
    }
    clustered += dot(clusterScores, clusterScores);
  }
  return Math.max(1, clustered / independent);
}

/** Whether the ratio of the model's variance to the pooled one varies over columns as it would under equal variances. */
function hasEqualVariances(fits: FittedColumn[]): boolean {
  let [squares, expected] = [0, 0];
  for (const [model, modelFits] of Map.groupBy(fits, (fit) => fit.model)) {
    const { weights } = weightObservedRegressor(model);
    // The log of a variance on ν degrees of freedom has a variance of about 2 / ν.
    expected += modelFits.length * (2 / getNominalDf(model) - 2 / getResidualDf(model));
    for (const fit of modelFits) {
      const variance = sum(fit.errors.map((error, i) => weights[i] * error * error));
      squares += Math.log(variance / computeResidualVariance(fit)) ** 2;
    }
  }
  return squares < MAX_DISPERSION * expected;
}

export function estimateNoiseModel(features: Features, design: Design): NoiseModel {
  if (design.isPooled) return INDEPENDENT_NOISE;
  const sampled = copyFeatures(selectColumns(features, sampleEvenly(indices(features.columns), MAX_COLUMN_COUNT)));
  const noise = estimateVarianceComponents(sampled, design);
  const fits = fitColumns(sampled, design, noise);
  const isSkewed = detectSkewness(fits, design.clusters.length);
  // Sign flips and the bootstrap leave every variance with its observation, and need no model of them.
  if (!design.between.length) return { ...noise, isBootstrapped: isSkewed };
  const model = buildModel(design, noise);
  if (!model) return noise;
  const relativeSds = estimateRelativeSds(fits, model, isSkewed);
  // A contrast between relatives with unequal variances is skewed too, and permutations flip its sign.
  const flipsContrasts = design.units.length - design.clusters.length > MIN_CONTRAST_FRACTION * design.units.length;
  if (relativeSds && isSkewed && flipsContrasts) return { ...noise, isBootstrapped: true };
  if (relativeSds)
    return { ...noise, relativeSds, clusterInflation: estimateClusterInflation(fits, design.clusters.length) };
  // A robust variance is noisy: in 40 people HC2 loses a sixth of the power, mostly to the columns where it comes out
  // too small. A lower bound removes those. Groups alone keep Welch's t as textbooks define it.
  const isTextbookWelch = model.statistic === "welch" && !design.covariates.length && design.clusterName === undefined;
  return { ...noise, hasPooledBound: !isTextbookWelch && hasEqualVariances(fits) };
}
