import type { ContrastResult, UnivariateResults, UnivariateTest } from "../../results/univariate.ts";
import { count, fixed, list, people, plain, sentences } from "../format.ts";
import { formatDf } from "../sections/contrast.ts";
import type { Cite } from "./references.ts";

const TESTS: Record<UnivariateTest, string> = {
  "one-sample": "a one-sample t-test",
  "two-sample": "a two-sample t-test",
  paired: "a paired t-test",
  regression: "a t-test of the regression slope",
  interaction: "a t-test of the interaction",
};

/** Empty for the ordinary t. */
function describeVariance({ statistic, pooled_bound, covariates, clustered_by }: ContrastResult): string {
  const groups = clustered_by ? "each group, within and between clusters" : "each group";
  const isWelch = !clustered_by && !covariates.length;
  return sentences(
    statistic === "welch" && `Variances were estimated separately for ${groups}${isWelch ? " (Welch's t)" : ""}.`,
    statistic === "sandwich" && "Standard errors were heteroscedasticity-consistent (HC2).",
    pooled_bound && "As no unequal variances were detected, the pooled standard error was used where it was larger.",
  );
}

function describeContrast([name, contrast]: [string, ContrastResult]): string {
  const { kind, features, covariates, permutations, clustered_by, smoothness_mm: smoothness } = contrast;
  const isSatterthwaite = (contrast.statistic ?? "student") !== "student" && !contrast.pooled_bound;
  const df = `${formatDf(contrast.degrees_of_freedom)} degrees of freedom`;
  return sentences(
    `For ${name}, each of ${count(features, kind === "image" ? "voxel" : "column")} had ${TESTS[contrast.test]} in ${people(contrast.people)}${covariates.length > 0 ? `, adjusted for ${list(covariates)}` : ""} (${isSatterthwaite ? `typically ${df}, by Satterthwaite's approximation` : df}; a positive t means ${contrast.positive}).`,
    contrast.confound_model === "spline" &&
      "Continuous covariates entered as natural cubic splines, as far as the sample size allowed.",
    clustered_by && `Observations that share a value of ${clustered_by} formed a cluster.`,
    contrast.weighted &&
      "The model was fitted by generalised least squares, with variance components estimated across features.",
    describeVariance(contrast),
    kind === "table" && "A sample with a missing value in a column was left out of that column's test.",
    smoothness && `The residuals' smoothness was ${smoothness.map((width) => fixed(width, 1)).join(" × ")} mm FWHM.`,
    permutations > 0 && `In each of ${count(permutations, "permutation")}, ${contrast.permutation_scheme}.`,
  );
}

export function univariateMethods({ contrasts, settings, versions }: UnivariateResults, cite: Cite): string[] {
  const all = Object.values(contrasts);
  const isPermuted = all.some(({ permutations }) => permutations > 0);
  const fdrBasis = all.some(({ fdr }) => fdr.p_values === "permutation")
    ? "p-values from the permutation distribution of |t|, pooled over features"
    : "parametric p-values";
  return [
    sentences(
      `Statistics were computed with Brainfold ${versions.brainfold}.`,
      ...Object.entries(contrasts).map(describeContrast),
    ),
    sentences(
      all.some(({ kind }) => kind === "image") &&
        `Clusters were formed at a two-sided, uncorrected p < ${plain(settings.cluster_forming_p)} with ${settings.connectivity}-connectivity.`,
      isPermuted &&
        `Family-wise error was controlled at ${plain(settings.alpha)} by the permutation distribution of the maximum statistic over both directions ${cite("Nichols & Holmes, 2002")}.`,
      isPermuted &&
        all.some(({ covariates }) => covariates.length > 0) &&
        `The regressor of interest was made orthogonal to the covariates before it was permuted ${cite("Winkler et al., 2014")}.`,
      `The false discovery rate was controlled on two-sided ${fdrBasis} ${cite("Benjamini & Hochberg, 1995")}.`,
      all.some(({ monte_carlo }) => monte_carlo) &&
        "A Monte Carlo extent threshold came from the largest cluster in each simulation of smooth noise.",
    ),
  ];
}
