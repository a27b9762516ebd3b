/** The shape of the `results.json` of `univariate`, and of what its report shows beside it. */
import type { Connectivity } from "../image/clusters.ts";
import type { Volume } from "../image/types.ts";
import type { BrainMap, Provenance, Quality } from "./types.ts";

export type UnivariateTest = "one-sample" | "two-sample" | "paired" | "regression" | "interaction";

/** `student` pools the variances, `welch` gives each group its own, and `sandwich` each observation (HC2). */
export type UnivariateStatistic = "student" | "welch" | "sandwich";

/** The `univariate` key of a study, with its defaults filled in. */
export interface UnivariateSettings {
  /** Two-sided and uncorrected. */
  cluster_forming_p: number;
  connectivity: Connectivity;
  /** The level of every corrected threshold. */
  alpha: number;
  /** Results that lack it used `pooled`. */
  variance?: "unequal" | "pooled";
  /** Unstated, the test follows from the target and the people. */
  test?: "one-sample" | "paired";
  /** A column with two values, whose interaction with the target is mapped. */
  condition?: string;
  /** How many fields of smooth noise to simulate for a Monte Carlo extent threshold. */
  monte_carlo?: number;
  /** The output folder of a `run`, whose selected voxels are compared with the significant ones. */
  compare_with?: string;
}

export interface UnivariateResults extends Provenance {
  kind: "univariate";
  settings: UnivariateSettings;
  /** By source name; with more than two classes, `<source>_<class>-vs-<class>`. Each is corrected on its own. */
  contrasts: Record<string, ContrastResult>;
  quality?: Quality;
}

export interface ContrastResult {
  source: string;
  kind: "image" | "table";
  test: UnivariateTest;
  /** What a positive t means, in words: "patient > control". */
  positive: string;
  /** Results that lack it used `student`. */
  statistic?: UnivariateStatistic;
  /** Whether each standard error was raised to the pooled one where that is larger. */
  pooled_bound?: boolean;
  covariates: string[];
  /** How continuous covariates entered the model, if there are any. */
  confound_model?: "spline" | "linear";
  /** The column that groups dependent observations, such as relatives or the two stages of a converter. */
  clustered_by?: string;
  /** Whether the fit is generalised least squares, for clusters or unequal numbers of rows. */
  weighted?: boolean;
  people: number;
  /** Those of the cluster-forming threshold. Under unequal variances, Satterthwaite's at the variances that the columns share. */
  degrees_of_freedom: number;
  /** Voxels or columns. */
  features: number;
  /** What the permutations exchange, in words. */
  permutation_scheme: string;
  permutations: number;
  /** The t of largest absolute value, with its sign. */
  peak_t: number;
  peak_degrees_of_freedom?: number;
  /** Family-wise inference over both directions: the largest |t|, and for images the largest cluster. */
  familywise: { peak?: Familywise; size?: Familywise; mass?: Familywise };
  /** Benjamini–Hochberg, on two-sided p-values. The threshold is the smallest |t| that survives, or null if none does. */
  fdr: {
    threshold: number | null;
    significant: number;
    /** Results that lack it used `parametric`. */
    p_values?: "permutation" | "parametric";
  };
  /** The rest is for images only. */
  cluster_forming_t?: number;
  /** The FWHM of the residuals in mm, along each axis of the grid. */
  smoothness_mm?: number[];
  /** Clusters of at least `extent` voxels arose in at most `alpha` of the simulations. */
  monte_carlo?: { simulations: number; extent: number; significant: number };
  overlap?: SelectionOverlap;
}

/** Absent without permutations. */
export interface Familywise {
  /** The largest in the data: |t|, voxels, or the sum of |t| above the cluster-forming threshold. */
  observed: number;
  p_value: number;
  /** Larger values are significant at `alpha`. Null where the permutations are too few for any to be. */
  threshold: number | null;
  /** Voxels or columns for `peak`; clusters for `size` and `mass`. */
  significant: number;
  /** The largest in each permutation. */
  null_distribution: number[];
}

/** Voxels in clusters of significant size, against those that a run selected in at least half of its folds. */
export interface SelectionOverlap {
  significant: number;
  selected: number;
  both: number;
  /** Null where both sets are empty. */
  dice: number | null;
}

/** A row of the `features.tsv` of `univariate`: one column of a table source. */
export interface FeatureTest {
  contrast: string;
  feature: string;
  t: number;
  /** This column's own, which depend on its missing values and, under `welch`, on its variances. */
  degrees_of_freedom: number;
  p_uncorrected: number;
  p_fdr: number;
  p_familywise: number | null;
}

export interface UnivariateFindings {
  results: UnivariateResults;
  /** Of kind `t`. Each map's `model` is its key in `contrasts`, and its clusters carry their family-wise p-values. */
  maps: BrainMap[];
  features: FeatureTest[];
  /** The template that the study names, or else its mean image. */
  background?: Volume;
}

/** The top-level `results.json` of `univariate` for a study with `each`. */
export interface UnivariateGroupResults extends Provenance {
  kind: "univariate-each";
  each: string;
  members: { value: string; folder: string; contrasts: Record<string, ContrastResult> }[];
}
