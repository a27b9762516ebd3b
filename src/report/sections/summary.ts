import type { Evaluation } from "../../results/types.ts";
import type { MetricName } from "../../stats/held-out.ts";
import { plain } from "../format.ts";
import { type Content, html, type Markup } from "../markup.ts";
import { intervalText, METRICS, metricText, type Scores } from "../metrics.ts";
import type { TableColumn } from "../table.ts";

export function findingBox(findings: string[], cautions: string[]): Markup {
  return html`<div class="finding">${findings.map((finding) => html`<p>${finding}</p>`)}</div>${cautions.map(caution)}`;
}

export function caution(text: string): Markup {
  return html`<p class="caution">${text}</p>`;
}

export function modelLabel({ name, optimistic }: { name: string; optimistic?: boolean }): Content {
  return [name, optimistic && html` <span class="tag">optimistic</span>`];
}

/** Every metric, with its interval and what it means. */
export function scoreCards(scores: Scores & Pick<Evaluation, "auc_pooled" | "brier_prevalence">): Markup {
  const { auc_pooled, brier_prevalence } = scores;
  const qualifiers: Partial<Record<MetricName, string | false>> = {
    auc: auc_pooled && ". Pooled over folds, which biases it low",
    brier:
      brier_prevalence !== undefined &&
      `. Computed at a prevalence of ${plain(Number((100 * brier_prevalence).toPrecision(3)))}%`,
  };
  const names = (Object.keys(METRICS) as MetricName[]).filter((name) => scores.metrics[name] !== undefined);
  const cards = names.map(
    (name) => html`<div><dt>${METRICS[name].label}</dt><dd class="value">${metricText(scores, name)}</dd>
${scores.intervals[name] && html`<dd class="interval">${intervalText(scores, name)}</dd>`}<dd>${METRICS[name].meaning}${qualifiers[name]}</dd></div>`,
  );
  return html`<dl class="scores">${cards}</dl>`;
}

export function describePooledAuc(rows: Pick<Evaluation, "auc_pooled">[]): string | undefined {
  const pooledCount = rows.filter(({ auc_pooled }) => auc_pooled).length;
  if (pooledCount === 0) return undefined;
  return `${pooledCount < rows.length ? `In ${pooledCount} of the ${rows.length} rows, too` : "Too"} few samples share a fold with a sample of another class, so the AUC is pooled over folds, which biases it low.`;
}

/** Accuracies, and otherwise the first metric, have their interval. */
export function scoreColumns(names: MetricName[]): TableColumn<Scores>[] {
  return names.map((name, i) => {
    const hasInterval = i === 0 || name === "accuracy";
    return {
      heading: `${METRICS[name].label}${hasInterval ? " (95% CI)" : ""}`,
      cell: (scores) =>
        scores.metrics[name] !== undefined && [
          metricText(scores, name),
          hasInterval && scores.intervals[name] && html` <small>(${intervalText(scores, name)})</small>`,
        ],
    };
  });
}
