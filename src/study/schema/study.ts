import * as z from "zod/mini";
import { oneOrList, optional, probability, required, text, wholeNumber } from "../document/fields.ts";
import { ALLOWANCES } from "./allowances.ts";
import { level, names, table, where } from "./common.ts";
import { pipelineKeys } from "./pipeline.ts";
import { sourceSchema } from "./source.ts";

export const CLASS_METRICS = [
  "balanced_accuracy",
  "accuracy",
  "sensitivity",
  "specificity",
  "minority_sensitivity",
  "auc",
  "brier",
] as const;
export const REGRESSION_METRICS = ["rmse", "mae", "r", "r2", "range-sum"] as const;

const splitting = {
  leave_out: optional(text, "Holds out the rows with each value of this column in turn: a person, pair, run or site."),
  folds: optional(wholeNumber(2, 100_000), "Stratified folds that keep each person whole. Default: 5."),
  repeats: optional(
    wholeNumber(1, 1000),
    "How often the folds are drawn. Default: 5 for up to 150 people; 1 for more, and for inner folds.",
  ),
};

const validation = z.strictObject({
  ...splitting,
  inner: optional(
    z.strictObject(splitting),
    "The folds inside each training fold. Default: 5 stratified folds that keep the outer units whole.",
  ),
  tune_on: optional(
    oneOrList(z.enum([...CLASS_METRICS, ...REGRESSION_METRICS])),
    "The metrics that tuning optimises, in tie-breaking order.",
  ),
  permute_within: optional(text, "Permutations exchange labels only among rows with the same value of this column."),
  group_by: optional(
    z.union([z.literal(false), oneOrList(text)]),
    "People who share a value, such as a family, stay together in folds, intervals and permutations. Default: the columns that identify families.",
  ),
  block_by: optional(
    z.union([z.literal(false), text]),
    "The blocks of a person's rows that permutations move whole. `false` moves single rows. Default: consecutive rows with one label.",
  ),
});

const combineMethod = z.enum(["tree", "mean", "logistic", "kernel-sum", "mkl"]);
const combine = z.strictObject({
  method: required(
    combineMethod,
    "`tree`, `mean` and `logistic` combine the sources' predictions; `kernel-sum` and `mkl` their kernels.",
  ),
  sources: optional(oneOrList(text), "The sources to combine. Default: all."),
  columns: optional(names, "Columns of the samples table that enter a `tree` or `logistic` combiner directly."),
  protocol: optional(
    z.enum(["nested", "published"]),
    "`published` stacks as Hahn et al. (2011) did, which leaks, and is labelled as optimistic. Default: `nested`.",
  ),
});

const relation = z.strictObject({
  column: required(text, "The column. Groups are compared; other numbers are correlated."),
  where: optional(where, "Uses only the rows that have these values."),
  by: optional(text, "Tests within each value of this column."),
  alternative: optional(
    z.enum(["two-sided", "greater", "less"]),
    "`greater`: the second group, or a larger value, goes with higher predictions. Default: `two-sided`.",
  ),
});

const atlas = z.strictObject({
  image: required(text, "An image of region numbers."),
  labels: optional(text, "A file with each region's number and name."),
});

const univariate = z.strictObject({
  cluster_forming_p: optional(
    z.number().check(z.gt(0), z.lte(0.1)),
    "The two-sided, uncorrected p that forms clusters. Default: 0.001.",
  ),
  connectivity: optional(
    z.literal([6, 18, 26]),
    "Voxels touch by faces (6, the default), also by edges (18), or also by corners (26).",
  ),
  alpha: optional(z.number().check(z.gt(0), z.lte(0.5)), "The level of every corrected threshold. Default: 0.05."),
  variance: optional(
    z.enum(["unequal", "pooled"]),
    "`unequal` (the default) gives Welch's t, or a robust t for a continuous target. `pooled` gives the ordinary t, as in SPM and nilearn.",
  ),
  test: optional(
    z.enum(["one-sample", "paired"]),
    "Unstated, the test follows from the target and the people. `one-sample` needs no target.",
  ),
  condition: optional(text, "A column with two values, whose interaction with the target is mapped."),
  monte_carlo: optional(
    wholeNumber(20, 100_000),
    "How many fields of smooth noise to simulate for a Monte Carlo extent threshold.",
  ),
  compare_with: optional(
    text,
    "The output folder of a `run`, whose selected voxels are compared with the significant ones.",
  ),
});

export const studySchema = z.strictObject({
  $schema: optional(text, "Where an editor finds the JSON Schema. Brainfold does not read it."),
  title: optional(text, "A name for the study, which the report shows."),
  samples: required(table, "The table with one row for each sample: TSV, CSV or xlsx."),
  sheet: optional(text, "The sheet of `samples`, where that is a workbook with several."),
  subject: optional(text, "The column that says whom each row comes from. Default: `participant_id`."),
  where: optional(where, "Keeps only the rows that have these values, as in `{ site: [A, B] }`."),
  exclude_subjects: optional(names, "Leaves out the rows with these ids."),
  target: optional(text, "The column to predict. Required, except by `predict` and by a one-sample `univariate` test."),
  task: optional(
    z.enum(["classification", "regression"]),
    "Default: classification if the target has two values or is text, and otherwise regression.",
  ),
  positive: optional(
    level,
    "Of two classes, the one that sensitivity and probabilities refer to. Default: the one not named like a control group. Numeric codes other than 0 and 1 need it.",
  ),
  categorical: optional(names, "Columns whose numbers are names, in any table."),
  continuous: optional(names, "Confounds whose small whole numbers are amounts, and not category codes."),
  missing_confounds: optional(
    z.enum(["drop", "impute"]),
    "A sample with a missing confound is left out (the default), or takes the training mean and keeps its label in permutations.",
  ),
  decimal_mark: optional(
    z.enum(["point", "comma"]),
    "How to read a cell such as `1,234` or `1.234`, where its table does not show which mark is the decimal one.",
  ),
  missing_values: optional(
    oneOrList(z.union([z.string(), z.number(), z.record(z.string(), oneOrList(z.union([z.string(), z.number()])))]), 0),
    "Further marks for a missing value: in any column, as `-9999`, or in one, as `{ smoker: 9 }`.",
  ),
  allow: optional(
    oneOrList(z.enum(ALLOWANCES), 0),
    "Findings of the data audit that are intended. They become notes, and no longer stop the study.",
  ),
  sources: required(z.record(z.string(), sourceSchema), "The features, by name. Each source gets a model of its own."),
  ...pipelineKeys,
  combine: optional(
    z.union([combineMethod, combine]),
    "Adds a model named `combined`. A method alone stands for `method`.",
  ),
  validation: optional(
    validation,
    "How the samples are split. A person's rows stay together, unless `leave_out` varies within a person.",
  ),
  train_on: optional(where, "Only the rows that have these values train. Every held-out row is predicted."),
  each: optional(text, "Runs the whole analysis separately for each value of this column."),
  report_by: optional(names, "Also gives the metrics within each value of these columns."),
  relate: optional(
    oneOrList(z.union([text, relation]), 0),
    "Tests the held-out predictions against other columns. A name alone stands for `column`.",
  ),
  prevalence: optional(
    probability,
    "The share of positives among the people that the model is meant for. Probabilities are also given adjusted to it.",
  ),
  atlas: optional(z.union([text, atlas]), "Names the regions in cluster tables. A path alone stands for `image`."),
  background: optional(text, "The template image under the report's maps. Default: the study's mean image."),
  searchlight: optional(
    z.strictObject({ radius: required(z.number().check(z.gt(0), z.lte(50)), "The sphere's radius in mm.") }),
    "Maps the cross-validated score of a sphere around each voxel.",
  ),
  univariate: optional(univariate, "Configures `brainfold univariate`, whose covariates are the `confounds`."),
  permutations: optional(
    wholeNumber(0, 1_000_000),
    "Exactly this many. Default: up to 1000, stopping early once chance is evident.",
  ),
  seed: optional(wholeNumber(0, 2 ** 32 - 1), "One seed gives one result. Default: 1."),
});
