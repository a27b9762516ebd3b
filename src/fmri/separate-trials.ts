// Least squares separate (Mumford et al. 2012), with one regressor for the rest of each condition (Turner et al. 2012).
// A trial's own model spans the conditions' model and the trial's regressor x, so by Frisch–Waugh–Lovell its estimate
// is its condition's plus a correction, and no trial needs a fit of its own.
import { columnOf, type Matrix, rowOf, transpose, zeros } from "../numeric/matrix.ts";
import { dot } from "../numeric/vector.ts";
import { fitVoxels, type Noise, NormalEquations, noiseModels, withNeighbours } from "./ar1.ts";
import { type Basis, coordinates, neighbourSums, REDUNDANT } from "./basis.ts";
import type { Estimator, NoiseModel } from "./estimator.ts";
import { joinProbes, someProbes } from "./moments.ts";

export interface SeparateTrials<Model = NoiseModel> {
  kind: "separate-trials";
  /** The design with one regressor for each condition. */
  basis: Basis;
  noise: Model;
  /** Scans × trials. */
  trials: Matrix;
  /** For each trial, the column of its condition. */
  columns: number[];
}

/**
 * The weight of xᵀWr in a trial's estimate, for the residuals r of the conditions' model. That model, fitted to x
 * itself, leaves `residualSquares` of `totalSquares` = xᵀWx, and gives x's condition `conditionCoefficient`.
 */
export function computeCorrectionWeight(
  totalSquares: number,
  residualSquares: number,
  conditionCoefficient: number,
): number {
  // The only trial of a condition is that condition's regressor, and needs no correction.
  return residualSquares > REDUNDANT * totalSquares ? (1 - conditionCoefficient) / residualSquares : 0;
}

/** For one ρ, trial i's estimate is own[i] × xᵀWy + shared[i] · (the coefficients of the conditions' model). */
interface TrialWeights {
  own: Float64Array;
  shared: Matrix;
}

function trialWeights({ basis, trials, columns }: SeparateTrials): (rho: number) => TrialWeights {
  const neighbours = neighbourSums(trials);
  const [projected, projectedNeighbours] = [trials, neighbours].map((series) => transpose(coordinates(basis, series)));
  const facts = columns.map((_, i) => {
    const x = columnOf(trials, i);
    return { squares: dot(x, x), lagged: dot(x, columnOf(neighbours, i)), first: x[0], last: x[x.length - 1] };
  });
  const [head, tail] = basis.ends;
  const equations = new NormalEquations(basis);
  const explained = new Float64Array(head.length);

  return (rho) => {
    const weights = { own: new Float64Array(columns.length), shared: zeros(columns.length, head.length) };
    equations.setRho(rho);
    for (const [i, { squares, lagged, first, last }] of facts.entries()) {
      const [condition, beside] = [rowOf(basis.change, columns[i]), rowOf(projectedNeighbours, i)];
      const overlap = rowOf(projected, i).map(
        (value, j) => value - rho * beside[j] + rho * rho * (value - head[j] * first - tail[j] * last),
      );
      const whole = squares - rho * lagged + rho * rho * (squares - first * first - last * last);
      const unexplained = whole - equations.solve(overlap, explained);
      const own = computeCorrectionWeight(whole, unexplained, dot(condition, explained));
      weights.own[i] = own;
      rowOf(weights.shared, i).set(condition.map((weight, j) => weight - own * overlap[j]));
    }
    return weights;
  };
}

export function separateTrialEstimator(model: SeparateTrials<Noise>): Estimator {
  const { basis, noise, trials } = model;
  const [count, rank] = [trials.columns, basis.change.columns];
  const [weightsAt, known] = [trialWeights(model), new Map<number, TrialWeights>()];
  // With ρ in steps of 0.01, voxels share their weights.
  const rule = (autocorrelation: number): number => Math.round(100 * noiseModels[noise](autocorrelation)) / 100;
  const lastScan = rowOf(trials, trials.rows - 1);
  return {
    probes: joinProbes([withNeighbours(basis.design), withNeighbours(trials)]),
    estimate(moments) {
      const fits = fitVoxels(basis, moments, rule, []);
      const coefficients = fits.coefficients.data;
      const { data: products, columns: voxels } = someProbes(moments, 2 * basis.design.columns, 2 * count).products;
      const effects = zeros(count, voxels);
      for (const [v, rho] of fits.rho.entries()) {
        const weights = known.getOrInsertComputed(rho, weightsAt);
        const [own, shared] = [weights.own, weights.shared.data];
        for (let i = 0; i < count; i++) {
          const plain = products[i * voxels + v];
          const beside = products[(count + i) * voxels + v];
          let effect = own[i] * (plain - rho * beside + rho * rho * (plain - lastScan[i] * moments.last[v]));
          for (let j = 0; j < rank; j++) effect += shared[i * rank + j] * coefficients[v * rank + j];
          effects.data[i * voxels + v] = effect;
        }
      }
      return { effects };
    },
  };
}
