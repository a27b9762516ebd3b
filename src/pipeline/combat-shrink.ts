import { mean } from "../numeric/vector.ts";
import { variance } from "../stats/descriptive.ts";

/**
 * One site's empirical Bayes estimates (Johnson, Li & Rabinovic 2007, eq. 3.1), in place of its n rows' standardised
 * means and variances. The normal and inverse gamma priors are fitted to all features by their moments. The formulas
 * are multiplied out, so that where the features agree, or there is only one, the estimates stay as they are.
 */
export function shrinkSite(means: Float64Array, variances: Float64Array, n: number): void {
  const [gammaBar, tauSquared] = [mean(means), variance(means) || 0];
  const [m, sSquared] = [mean(variances), variance(variances) || 0];
  // A site in which nothing varies says nothing about scale.
  if (!(m > 0)) {
    variances.fill(1);
    return;
  }
  const denominator = (n / 2 + 1) * sSquared + m * m;
  const priorPart = (m * sSquared + m ** 3) / denominator;
  const perSquare = sSquared / 2 / denominator;
  for (let j = 0; j < means.length; j++) {
    const least = priorPart + perSquare * (n - 1) * variances[j];
    let delta = least;
    let pull = 0;
    // δ² rises to its fixed point.
    for (let before = 0; delta - before > 1e-9 * delta;) {
      before = delta;
      pull = ((gammaBar - means[j]) * delta) / (n * tauSquared + delta);
      delta = least + perSquare * n * pull * pull;
    }
    means[j] += pull;
    variances[j] = delta;
  }
}
