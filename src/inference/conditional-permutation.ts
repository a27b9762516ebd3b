/**
 * The conditional permutation test (Berrett et al. 2020, JRSS B 82:175; Spisak 2022, GigaScience 11): a permutation is
 * drawn with its probability under a model of the labels given the confounds, so it keeps their association.
 * The model is log P(labels) = Σ score(label) · predictor(confounds) + a term that no permutation changes.
 */
import { type Matrix, zeros } from "../numeric/matrix.ts";
import { crossProduct, multiply } from "../numeric/product.ts";
import type { Stream } from "../numeric/random.ts";
import { dot, indices } from "../numeric/vector.ts";
import type { ExchangeSet } from "./exchangeability.ts";

/** Each sweep offers every unit one exchange. */
const SWEEP_COUNT = 25;
/** Each unit is compared with up to this many siblings to fit the model, and with fewer beyond MAX_PAIR_COUNT. */
const MAX_PARTNER_COUNT = 16;
const MAX_PAIR_COUNT = 20_000;
/** The squared scale of the prior of a coefficient, which is in log odds for one SD of a basis column. */
const PRIOR_SQUARED_SCALE = 0.5;
const MAX_ITERATION_COUNT = 40;

/** Two sibling subtrees, by their first leaves. */
interface Pair {
  first: number;
  second: number;
  leafCount: number;
  weight: number;
}

const computeSigmoid = (logOdds: number): number => 1 / (1 + Math.exp(-logOdds));

/** The log odds of exchanging the labels of two subtrees. `donors[leaf]` is the leaf whose label it now has. */
function computeExchangeLogOdds(
  scores: Matrix,
  predictors: Matrix,
  donors: Int32Array,
  first: number,
  second: number,
  leafCount: number,
): number {
  const width = scores.columns;
  let logOdds = 0;
  for (let a = first, b = second; a < first + leafCount; a++, b++) {
    for (let k = 0; k < width; k++) {
      const scoreChange = scores.data[donors[b] * width + k] - scores.data[donors[a] * width + k];
      logOdds += scoreChange * (predictors.data[a * width + k] - predictors.data[b * width + k]);
    }
  }
  return logOdds;
}

/** The pairs of a set weigh as much together as it has free members. */
function samplePairs(sets: ExchangeSet[], totalLeafCount: number, random: Stream): Pair[] {
  const partnerLimit = Math.min(MAX_PARTNER_COUNT, Math.ceil(MAX_PAIR_COUNT / totalLeafCount));
  return sets.flatMap(({ starts, leafCount }) => {
    const shuffled = random.shuffle([...starts]);
    const partnerCount = Math.min(partnerLimit, starts.length >> 1);
    const weight = (starts.length - 1) / starts.length / partnerCount;
    return shuffled.flatMap((first, index) =>
      Array.from({ length: partnerCount }, (_, offset) => {
        return { first, second: shuffled[(index + offset + 1) % starts.length], leafCount, weight };
      }),
    );
  });
}

/**
 * Fits predictors = basis × coefficients by the pairwise pseudo-likelihood that no two siblings are exchanged (Liang &
 * Qin 2000, JRSS B 62:773), by Polak–Ribière conjugate gradients. It needs no intercept for a stratum or unit, and no
 * assumption about the labels' marginal distribution. Each coefficient has a Cauchy prior: it shrinks the
 * chance associations of a small sample, which would pin the labels in place, and leaves a strong association alone.
 */
function fitPredictors(scores: Matrix, basis: Matrix, pairs: Pair[]): Matrix {
  const [width, observed] = [scores.columns, indices(scores.rows)];
  const coefficients = zeros(basis.columns, width);
  const logOdds = new Float64Array(pairs.length);

  const getPriorPrecision = (j: number): number => 2 / (PRIOR_SQUARED_SCALE + coefficients.data[j] ** 2);

  function computeGradient(): Float64Array {
    const byLeaf = zeros(scores.rows, width);
    for (const [index, { first, second, leafCount, weight }] of pairs.entries()) {
      const factor = weight * computeSigmoid(logOdds[index]);
      for (let a = first * width, b = second * width; a < (first + leafCount) * width; a++, b++) {
        const change = factor * (scores.data[a] - scores.data[b]);
        byLeaf.data[a] += change;
        byLeaf.data[b] -= change;
      }
    }
    return crossProduct(basis, byLeaf).data.map((value, j) => value - getPriorPrecision(j) * coefficients.data[j]);
  }

  let gradient = computeGradient();
  let direction = gradient;
  for (let iteration = 0; iteration < MAX_ITERATION_COUNT && dot(gradient, gradient) > 1e-4; iteration++) {
    const change = multiply(basis, { ...coefficients, data: direction });
    const slopes = pairs.map(({ first, second, leafCount }) =>
      computeExchangeLogOdds(scores, change, observed, first, second, leafCount),
    );
    const curvature = pairs.reduce(
      (total, { weight }, index) => total + (weight * slopes[index] ** 2) / (2 + 2 * Math.cosh(logOdds[index])),
      direction.reduce((total, value, j) => total + getPriorPrecision(j) * value * value, 0),
    );
    // One Newton step along the direction.
    const step = dot(gradient, direction) / curvature;
    for (let j = 0; j < direction.length; j++) coefficients.data[j] += step * direction[j];
    for (let index = 0; index < pairs.length; index++) logOdds[index] += step * slopes[index];
    const [previous, next] = [gradient, computeGradient()];
    const momentum = Math.max(0, (dot(next, next) - dot(next, previous)) / dot(previous, previous));
    direction = direction.map((value, j) => next[j] + momentum * value);
    gradient = next;
  }
  return multiply(basis, coefficients);
}

/**
 * Returns a function that draws, for each leaf, the leaf whose label it takes. `scores` codes each leaf's label and
 * `basis` its confounds. All draws start from one hub that the reversed chain reaches from the real labels, which makes
 * them exchangeable with the real labels however slowly the chain mixes (Besag & Clifford 1989).
 */
export function createConditionalSampler(
  sets: ExchangeSet[],
  { scores, basis }: { scores: Matrix; basis: Matrix },
  hubRandom: Stream,
): (random: Stream) => Int32Array {
  const predictors = fitPredictors(scores, basis, samplePairs(sets, scores.rows, hubRandom));

  function runChain(start: Int32Array, orderedSets: ExchangeSet[], random: Stream): Int32Array {
    const donors = start.slice();
    const orders = orderedSets.map(({ starts }) => [...starts]);
    for (let sweep = 0; sweep < SWEEP_COUNT; sweep++) {
      for (const [setIndex, { leafCount }] of orderedSets.entries()) {
        const order = random.shuffle(orders[setIndex]);
        for (let i = 1; i < order.length; i += 2) {
          const logOdds = computeExchangeLogOdds(scores, predictors, donors, order[i - 1], order[i], leafCount);
          if (random.uniform() >= computeSigmoid(logOdds)) continue;
          for (let a = order[i - 1], b = order[i]; a < order[i - 1] + leafCount; a++, b++) {
            const donor = donors[a];
            donors[a] = donors[b];
            donors[b] = donor;
          }
        }
      }
    }
    return donors;
  }

  const hub = runChain(indices(scores.rows), sets.toReversed(), hubRandom);
  return (random) => runChain(hub, sets, random);
}
