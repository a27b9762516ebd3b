import { Anderson } from "../../numeric/anderson.ts";
import type { Matrix } from "../../numeric/matrix.ts";
import { wholeTiles } from "../../numeric/padded.ts";
import { copyOut, heap, reserve } from "../../numeric/scratch.ts";
import { normalCdf } from "../../stats/normal.ts";
import { SampleSystem, type System } from "./system.ts";

/** Beyond this margin a site's variance would swamp its cavity's in float64, and its effect is below 1e-10. */
const WIDEST_MARGIN = 6.8;
const WORST_MARGIN = -30;
const INVERSE_ROOT_TWO_PI = 0.3989422804014327;

/** Every cavity's variance starts at this share of its `varianceUnit`. */
export const FIRST_VARIANCE_SHARE = 0.9;
/** About so many rows determine the bias as well as its prior does. */
const ROWS_FOR_BIAS = 6;

export const accelerator = new Anderson();

/**
 * Parallel expectation propagation for the probit likelihood, with K = scale × gram + bias
 * (Rasmussen & Williams 2006, §3.6). One factorisation of A = K + diag(site variances) gives every cavity, as in
 * leave-one-out regression (their eq. 5.12), and both gradients of the evidence in O(n).
 *
 * The state holds each cavity's margin z = yμ / √(1 + σ²), then its σ² as a share of `varianceUnit`, then
 * log scale and log bias. Any such state gives proper sites, and it stays apt when the hyperparameters move.
 *
 * It works in scratch memory, so it lives within one `withScratch`.
 */
export class Propagation {
  readonly state: Float64Array;
  /** Where one pass would take the state. */
  readonly image: Float64Array;
  readonly siteMean: Float64Array;
  readonly siteVariance: Float64Array;
  /** d log evidence / d log scale, and the same for the bias. */
  readonly gradient = [0, 0];
  /** The evidence's curvatures along the same two axes: rough for the scale, and at fixed sites for the bias. */
  readonly curvature = [0, 0];
  readonly size: number;
  /** For each site, in the direction of its label: the tilted mean, its slope α, and the variance that matches. */
  private readonly moments: Float64Array;
  private readonly summary: number;

  constructor(
    private readonly kernel: Matrix,
    private readonly labels: Float64Array,
    readonly system: System = new SampleSystem(kernel),
    /** The power, at most 1, to which each site is raised. `logEvidence` and `gradient` do not allow for it. */
    private readonly siteWeights?: Float64Array,
  ) {
    const n = labels.length;
    const block = new Float64Array(9 * n + 4);
    this.size = n;
    this.state = block.subarray(0, 2 * n + 2).fill(FIRST_VARIANCE_SHARE, n, 2 * n);
    this.image = block.subarray(2 * n + 2, 4 * n + 4);
    this.siteMean = block.subarray(4 * n + 4, 5 * n + 4);
    this.siteVariance = block.subarray(5 * n + 4, 6 * n + 4);
    this.moments = block.subarray(6 * n + 4);
    this.summary = reserve(24 * wholeTiles(n));
  }

  get scale(): number {
    return Math.exp(this.state[2 * this.size]);
  }

  get bias(): number {
    return Math.exp(this.state[2 * this.size + 1]);
  }

  /** Row i's prior variance, less the part of the bias that the other rows explain whatever the scale. */
  varianceUnit(i: number, scale: number, bias: number): number {
    return scale * this.kernel.data[i * (this.size + 1)] + bias * Math.min(1, ROWS_FOR_BIAS / this.size);
  }

  /**
   * The moments of eq. 3.58, from each cavity. Gives a rough bound on how far the cavities' variances would move if the
   * sites took their new variances.
   */
  private matchMoments(scale: number, bias: number): number {
    const { size: n, state, siteVariance, moments, siteWeights } = this;
    let [drift, coupling] = [0, 0];
    for (let i = 0; i < n; i++) {
      const z = Math.max(WORST_MARGIN, Math.min(WIDEST_MARGIN, state[i]));
      const unit = this.varianceUnit(i, scale, bias);
      const variance = Math.max(0, state[n + i]) * unit;
      const ratio = (INVERSE_ROOT_TWO_PI * Math.exp(-0.5 * z * z)) / normalCdf(z);
      const root = Math.sqrt(1 + variance);
      moments[3 * i] = z * root + (variance * ratio) / root;
      moments[3 * i + 1] = ratio / root;
      moments[3 * i + 2] = (1 + variance) / (ratio * (z + ratio)) - variance;
      if (siteWeights) {
        // A power of a Gaussian site has the same mean, and its variance divided by the exponent.
        const weightedVariance = moments[3 * i + 2] / siteWeights[i];
        moments[3 * i + 1] *= (variance + moments[3 * i + 2]) / (variance + weightedVariance);
        moments[3 * i] = z * root + variance * moments[3 * i + 1];
        moments[3 * i + 2] = weightedVariance;
      }
      drift += Math.abs(moments[3 * i + 2] / siteVariance[i] - 1);
      coupling += Math.min(variance, Math.abs(unit - variance)) / (1 + variance);
    }
    return (drift * coupling) / (n * n);
  }

  /**
   * Updates every site from its cavity, then every cavity. Returns how far the cavities moved. Where new site variances
   * would move them by less than `slack`, the old ones and their factor serve, as the means can make up the difference.
   */
  pass(slack = 0): number {
    const { size: n, state, image, siteMean, siteVariance, moments, labels, system, scale, bias } = this;
    if (!(this.matchMoments(scale, bias) < slack)) {
      for (let i = 0; i < n; i++) siteVariance[i] = moments[3 * i + 2];
      system.factor(scale, bias, siteVariance);
    }
    for (let i = 0; i < n; i++)
      siteMean[i] = (2 * labels[i] - 1) * (moments[3 * i] + siteVariance[i] * moments[3 * i + 1]);
    system.summarise(siteMean, this.summary);

    const { f64 } = heap;
    const rows = wholeTiles(n);
    const at = this.summary / 8;
    let [change, alphaSum, onesForm, fitted, freedom, sharpness] = [0, 0, 0, 0, 0, 0];
    for (let i = 0; i < n; i++) {
      const precision = f64[at + i];
      const alpha = f64[at + rows + i];
      const unit = this.varianceUnit(i, scale, bias);
      const variance = Math.max(0, 1 / precision - siteVariance[i]);
      image[i] = ((2 * labels[i] - 1) * (siteMean[i] - alpha / precision)) / Math.sqrt(1 + variance);
      image[n + i] = variance / unit;
      const moved = Math.abs(image[i] - state[i]) + Math.abs(variance - state[n + i] * unit) / (1 + variance);
      // A site that is all but flat has an ill-determined cavity, which matters to nothing.
      change = Math.max(change, moved * Math.min(1, 1e3 / siteVariance[i]));
      alphaSum += alpha;
      onesForm += f64[at + 2 * rows + i];
      fitted += alpha * (siteMean[i] - siteVariance[i] * alpha);
      freedom += 1 - siteVariance[i] * precision;
      sharpness += (1 + variance) * precision * image[i] * image[i];
    }
    // Eq. 5.27, with scale × gram written as A − diag(site variances) − bias.
    const biasFreedom = bias * onesForm;
    const biasFit = bias * alphaSum * alphaSum;
    this.gradient[1] = (biasFit - biasFreedom) / 2;
    this.gradient[0] = (fitted - freedom) / 2 - this.gradient[1];
    this.curvature[0] = Math.min(freedom - biasFreedom, sharpness) / 8;
    this.curvature[1] = Math.max(0, biasFreedom * (1 - biasFreedom) + biasFit * (2 * biasFreedom - 1)) / 2;
    image[2 * n] = state[2 * n];
    image[2 * n + 1] = state[2 * n + 1];
    return change;
  }

  /** Runs to the fixed point at the present hyperparameters. */
  settle(tolerance: number): void {
    const { state, image } = this;
    accelerator.restart(state.length);
    for (let passes = 0; passes < 1000; passes++) {
      if (this.pass(passes ? tolerance : 0) < tolerance) return;
      if (passes < 60) accelerator.advance(state, image);
      else for (let i = 0; i < state.length; i++) state[i] += (image[i] - state[i]) / 2;
    }
    throw new Error("expectation propagation did not converge");
  }

  /** A⁻¹ times the site means: the latent mean at x is Σ αᵢ k(xᵢ, x). */
  alpha(): Float64Array {
    return copyOut(this.summary + 8 * wholeTiles(this.size), this.size);
  }

  /** Eq. 3.65, with each site's normaliser written through its cavity. */
  logEvidence(): number {
    const { system, image, siteMean } = this;
    let total = -system.logDeterminant() / 2;
    for (const [i, alpha] of this.alpha().entries()) {
      const precision = heap.f64[this.summary / 8 + i];
      total += Math.log(normalCdf(Math.max(WORST_MARGIN, image[i]))) - Math.log(precision) / 2;
      total += (alpha * (alpha / precision - siteMean[i])) / 2;
    }
    return total;
  }
}
