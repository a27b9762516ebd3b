import { formatRanges } from "../execution/checkpoints/shards.ts";
import type { Submitted } from "../execution/slurm/submission.ts";
import { describeAssociation } from "../report/adjustment.ts";
import { ALPHA, findNullShift, type TestedScores } from "../report/chance.ts";
import { pValue as formatReportP, list, sentences, significant } from "../report/format.ts";
import { describeGainConclusion, describeGains } from "../report/gain.ts";
import { formatRelationLabel } from "../report/relation-label.ts";
import type { GroupModelResult, GroupResults, ModelResult, RelationResult, Results } from "../results/types.ts";
import type { ContrastResult, UnivariateGroupResults, UnivariateResults } from "../results/univariate.ts";
import { aligned, pValue } from "./text.ts";

/** The first that a model has is the one that its p-value belongs to. */
const METRICS = [
  ["balanced_accuracy", "balanced accuracy"],
  ["accuracy", "accuracy"],
  ["auc", "AUC"],
  ["rmse", "RMSE"],
  ["r2", "R²"],
] as const;

/** Scripts that read the terminal output expect the ASCII minus sign. */
const replaceMinusSigns = (text: string): string => text.replaceAll("−", "-");

const formatScore = (value: number): string => replaceMinusSigns(significant(value));

/** Two significant figures would print a p of 0.0504 as 0.050. */
const formatPValue = (p: number): string =>
  p > ALPHA && pValue(p) === pValue(ALPHA) ? `p = ${formatReportP(p)}` : pValue(p);

function describeScores(model: TestedScores): string {
  const { p_value, p_value_familywise } = model;
  const has = (metric: (typeof METRICS)[number][0]): boolean => Number.isFinite(model.metrics[metric]);
  // Samples of one class have only a plain accuracy.
  const shown = METRICS.filter(([metric]) => has(metric) && (metric !== "accuracy" || !has("balanced_accuracy")));
  const parts = shown.flatMap(([metric, name], i) => {
    const value = `${name} ${formatScore(model.metrics[metric] as number)}`;
    if (i > 0) return value;
    const interval = model.intervals[metric]?.map(formatScore).join(" to ");
    const shift = findNullShift(model);
    const asides = [
      p_value_familywise !== undefined && `family-wise ${formatPValue(p_value_familywise)}`,
      shift && `shuffled labels average ${formatScore(shift.meanScore)}`,
    ].filter(Boolean);
    return [
      interval ? `${value} (95% CI ${interval})` : value,
      ...(p_value === null ? [] : [formatPValue(p_value) + (asides.length ? ` (${asides.join("; ")})` : "")]),
    ];
  });
  return parts.join(", ") || "no samples";
}

function describeRelation(relation: RelationResult): string {
  const { effect, interval, statistic, p_value, adjusted_for = [] } = relation;
  const parts = [
    effect === undefined
      ? `F = ${formatScore(statistic)}`
      : `${relation.groups ? "difference" : "slope"} ${formatScore(effect)}${interval ? ` (95% CI ${interval.map(formatScore).join(" to ")})` : ""}`,
    p_value === null ? "not tested" : formatPValue(p_value),
    adjusted_for.length > 0 && `adjusted for ${list(adjusted_for)}`,
  ];
  return `relation to ${formatRelationLabel(relation)}: ${parts.filter(Boolean).join(", ")}`;
}

/** A model's first line is its leading result: under `train_on`, the transfer. */
function describeModel(model: ModelResult | GroupModelResult, results: Results | GroupResults): string[] {
  const { classes, evaluated_on, training_domain, optimistic } = model;
  const domains = results.kind === "each" ? results.domains : results.design.domains;
  const caveat = optimistic
    ? "; optimistic, as the published protocol leaks"
    : "same_sample" in results
      ? "; optimistic, as these samples trained the model"
      : "";
  const trainingLabel = domains ? `training domain (${domains.training}): ` : "";
  const adjustment = "adjustment" in model ? model.adjustment : undefined;
  const association = adjustment && describeAssociation(adjustment, results.target);
  return [
    `${evaluated_on ? `transfer (${domains?.transfer}): ` : trainingLabel}${describeScores(model)}${caveat}`,
    adjustment &&
      `without adjustment for ${list(adjustment.columns)}: ${describeScores({ ...adjustment.unadjusted, p_value: null })}${association ? `; ${association}` : ""}`,
    training_domain && `${trainingLabel}${describeScores({ ...training_domain, classes })}${caveat}`,
    "combination" in model &&
      model.combination &&
      sentences(
        describeGainConclusion(model.combination.gain, optimistic),
        replaceMinusSigns(describeGains(model.combination.gain, results.task)),
      ),
    ...("relations" in model ? (model.relations ?? []) : []).map(describeRelation),
  ].filter((line) => typeof line === "string");
}

export function summariseResults(results: Results | GroupResults): string[] {
  return aligned(
    Object.entries(results.models).flatMap(([name, model]) =>
      describeModel(model, results).map((line, i): [string, string] => [i === 0 ? name : "", line]),
    ),
  );
}

function describeContrast({ kind, positive, peak_t, familywise: { peak, size } }: ContrastResult): string {
  const parts = [`peak t = ${peak_t.toFixed(2)} (positive: ${positive})`];
  if (peak)
    parts.push(
      `family-wise ${pValue(peak.p_value)}`,
      `significant ${kind === "image" ? "voxels" : "columns"}: ${peak.significant}`,
    );
  if (size) parts.push(`clusters of significant size: ${size.significant}`);
  return parts.join(", ");
}

export function summariseUnivariate(results: UnivariateResults | UnivariateGroupResults): string[] {
  const members = results.kind === "univariate" ? [{ value: "", contrasts: results.contrasts }] : results.members;
  return aligned(
    members.flatMap(({ value, contrasts }) =>
      Object.entries(contrasts).map(([name, contrast]): [string, string] => [
        `${value} ${name}`.trim(),
        describeContrast(contrast),
      ]),
    ),
  );
}

export function summariseSubmission({ shards, arrayJob, mergeJob, jobName, logs }: Submitted): string[] {
  return [
    arrayJob ? `Queued shards ${formatRanges(shards)} as job ${arrayJob}.` : "Every shard has already finished.",
    `Job ${mergeJob} will merge them and write the report.`,
    `Follow them with: squeue --name ${jobName}`,
    `Logs: ${logs}`,
  ];
}
