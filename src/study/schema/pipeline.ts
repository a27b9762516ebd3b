/** The keys that may stand in the study, or inside one source. */
import * as z from "zod/mini";
import { learners } from "../../models/learners.ts";
import type { ModelType } from "../../models/settings.ts";
import { selectors } from "../../pipeline/select/selectors.ts";
import type { SelectMethod } from "../../pipeline/settings.ts";
import {
  nonNegative,
  oneOrList,
  optional,
  positive,
  probability,
  required,
  text,
  wholeNumber,
} from "../document/fields.ts";
import { names } from "./common.ts";

const PERCENTAGE = /^(100(\.0+)?|(?!0*\.?0*%)\d{1,2}(\.\d+)?)%$/;
const percentage = z.string().check(z.regex(PERCENTAGE, "a count, or a percentage such as 20%"));
const amount = z.union([wholeNumber(1), percentage as unknown as z.ZodMiniType<`${number}%`, `${number}%`>]);

const modelType = z.enum(Object.keys(learners) as ModelType[]);
const selectMethod = z.enum(Object.keys(selectors) as SelectMethod[]);

const model = z.strictObject({
  type: optional(
    modelType,
    "The learner. Default: `gpc` or `gpr` for up to 150 samples, and `lda` or `ridge` for more. One model of more than two classes is `lda`.",
  ),
  kernel: optional(
    z.enum(["linear", "rbf"]),
    "`rbf` is the Gaussian kernel. Default: `linear`, and `rbf` for `one-class`.",
  ),
  C: optional(oneOrList(positive), "The cost of errors, as in libsvm and scikit-learn, on the features after `scale`."),
  gamma: optional(
    oneOrList(positive.check(z.lte(1e15))),
    "The `rbf` kernel is exp(−gamma × squared distance), as in libsvm.",
  ),
  alpha: optional(oneOrList(positive), "The ridge penalty, as in scikit-learn."),
  epsilon: optional(oneOrList(nonNegative), "Errors below this size, in the target's units, cost nothing."),
  nu: optional(
    oneOrList(z.number().check(z.gt(0), z.lte(1))),
    "The largest share of training rows that may be outliers.",
  ),
  shrinkage: optional(
    oneOrList(z.union([z.number().check(z.gte(0), z.lte(1)), z.literal("auto")])),
    "0 is plain LDA and 1 the nearest mean. Default: `auto`, which maximises the evidence.",
  ),
  prior: optional(z.boolean(), "`false` maximises the plain evidence, with no prior on the hyperparameters."),
  penalty: optional(
    z.enum(["auto", "evidence"]),
    "Default: `auto`, which allows for several rows per person or family. `evidence` treats all rows as independent.",
  ),
  balance: optional(z.boolean(), "`false` turns off all handling of unequal groups."),
  classes: optional(
    z.enum(["joint", "pairwise"]),
    "For more than two classes: one model (the default), or one for each pair.",
  ),
});

const selectStep = z.strictObject({
  method: required(selectMethod, "How the features are ranked."),
  keep: optional(oneOrList(amount), "How many features to keep: a count or a percentage. Unstated, `rfe` tunes it."),
  threshold: optional(
    z.union([oneOrList(nonNegative), z.literal("search")]),
    "A cut on the absolute statistic (for `stepwise`, F to enter). `search` tunes it from coarse to fine.",
  ),
  p: optional(oneOrList(probability), "A cut on the two-sided, uncorrected p."),
  step: optional(
    oneOrList(amount),
    "How many features each round drops. In a list, the last amount serves all later rounds.",
  ),
  floor: optional(wholeNumber(1), "The fewest features to try."),
  extent: optional(
    z.union([wholeNumber(1), z.literal("corrected")]),
    "The fewest voxels in a cluster, or `corrected` for a family-wise extent threshold.",
  ),
  effect: optional(
    z.enum(["target", "main", "interaction"]),
    "The voxel-wise effect that forms clusters. `main` and `interaction` treat joined images as conditions.",
  ),
  summary: optional(
    z.enum(["mean", "voxels"]),
    "Each cluster becomes one feature, its mean (the default), or keeps its voxels.",
  ),
});

const harmonise = z.strictObject({
  by: required(text, "The column that names the site or scanner."),
  preserve: optional(
    names,
    "Columns whose effects are kept, beside the `confounds`, which are removed afterwards. Never the target.",
  ),
  new_site: optional(
    z.enum(["pooled", "adapt"]),
    "A site without training rows gets the pooled parameters (the default), or adapts to its own unlabelled rows.",
  ),
});

export const pipelineKeys = {
  confounds: optional(
    names,
    "Columns whose effects, as estimated from the training rows, are removed from the features.",
  ),
  confound_model: optional(
    z.enum(["spline", "linear"]),
    "How continuous confounds and preserved columns act. Default: `spline`, which follows curved effects too.",
  ),
  harmonise: optional(
    z.union([z.literal(false), text, harmonise]),
    "Removes site effects by ComBat. A column's name alone stands for `by`.",
  ),
  cap: optional(
    // Other tools winsorise at a share or a percentile. As standard deviations, 0.05 would leave only signs, and 95 do nothing.
    z.union([z.literal(false), z.literal("auto"), z.number().check(z.gte(1), z.lte(20))]),
    "Winsorises at 1 to 20 standard deviations. Default for a table, unless `scale` or a model type is stated: `auto`.",
  ),
  scale: optional(
    z.enum(["centre", "center", "z-score", "min-max"]),
    "How each feature is scaled. Default: `centre` for images, `z-score` for tables.",
  ),
  select: optional(
    oneOrList(z.union([selectMethod, selectStep]), 0),
    "Feature selection inside each training fold: one step, or a list of steps in order.",
  ),
  model: optional(z.union([modelType, model]), "The model. A type alone stands for `type`."),
};
