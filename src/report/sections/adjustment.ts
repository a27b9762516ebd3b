import type { Results } from "../../results/types.ts";
import { describeLargeDrop } from "../adjustment.ts";
import { list, percent, sentences } from "../format.ts";
import { formatDifference, formatDifferenceInterval } from "../gain.ts";
import type { NamedModel } from "../leads.ts";
import { html } from "../markup.ts";
import { leadingMetric, METRICS, metricText } from "../metrics.ts";
import type { Section } from "../page.ts";
import { table } from "../table.ts";
import { modelLabel } from "./summary.ts";

/** Each model with and without the removal of sites and confounds. A large drop is explained once on the page. */
export function renderAdjustmentSection(
  models: NamedModel[],
  leading: NamedModel[],
  { task, target, design, confounds_alone, confounds_alone_by_pair = {} }: Results,
): Section | undefined {
  const rows = models.flatMap((model) => (model.adjustment ? { model, ...model.adjustment } : []));
  if (rows.length === 0) return undefined;
  const metricNames = task === "regression" ? (["r2", "rmse"] as const) : [leadingMetric(task)];
  const scores = table(rows, [
    { heading: "Model", cell: ({ model }) => modelLabel(model), words: true },
    { heading: "Adjusted for", cell: ({ columns }) => list(columns), words: true },
    {
      heading: "Variance explained",
      cell: ({ variance_explained }) => variance_explained !== undefined && percent(variance_explained),
    },
    ...metricNames.flatMap((name) => [
      { heading: `${METRICS[name].label}, adjusted`, cell: ({ model }: (typeof rows)[0]) => metricText(model, name) },
      {
        heading: `${METRICS[name].label}, unadjusted`,
        cell: ({ unadjusted }: (typeof rows)[0]) => metricText(unadjusted, name),
      },
    ]),
    {
      heading: `${task === "regression" ? "Rise in RMSE" : "Drop in percentage points"} (95% CI)`,
      cell: ({ drop }) =>
        drop &&
        html`${formatDifference(drop.difference, task)} <small>(${formatDifferenceInterval(drop, task)})</small>`,
    },
  ]);
  const crossValidated = [confounds_alone ?? [], Object.values(confounds_alone_by_pair)]
    .flat()
    .flatMap(({ columns }) => columns);
  const omitted = [...new Set(rows.flatMap(({ columns }) => columns))].filter((name) => !crossValidated.includes(name));
  const explanation = sentences(
    `“Variance explained” is the adjusted R² of ${task === "regression" ? target : `the classes of ${target}`} on the columns that were removed, in the whole sample and without cross-validation.`,
    `The unadjusted models were cross-validated on the same folds${design.domains ? ", scored on the transfer samples," : ""} and not tested against chance.`,
    omitted.length > 0 &&
      `No “confounds alone” score includes ${list(omitted, "or")}: in these folds, the training samples say nothing about the held-out values.`,
    "Differences are computed before rounding.",
  );
  const isExplainedInHeader = leading.some((model) => describeLargeDrop(model, target, false));
  const drop = !isExplainedInHeader && rows.map(({ model }) => describeLargeDrop(model, target, true)).find(Boolean);
  return {
    title: "Sites and confounds",
    body: [scores, html`<p class="aside">${explanation}</p>`, drop && html`<p>${drop}</p>`],
  };
}
