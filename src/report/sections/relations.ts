import type { RelationResult } from "../../results/types.ts";
import { rocCurve } from "../figures/curves.ts";
import { fixed, list, pEquals, people, pValue, sentences, significant } from "../format.ts";
import type { Gallery } from "../gallery.ts";
import type { NamedModel } from "../leads.ts";
import { type Content, html } from "../markup.ts";
import { formatRelationLabel } from "../relation-label.ts";
import { table } from "../table.ts";

/** A level of `by` with too few people is stored with a statistic of 0 and p = 1, which are no results. */
const isUntestable = ({ statistic, p_value, effect }: RelationResult): boolean =>
  statistic === 0 && p_value === 1 && effect === undefined;

function formatStatistic({ test, groups = [], statistic, t, adjusted_for = [] }: RelationResult): string {
  if (test === "difference") return `${groups.length > 2 ? "F" : "t"} = ${fixed(statistic, 2)}`;
  const correlation = `${adjusted_for.length ? "partial " : ""}r = ${fixed(statistic, 2)}`;
  return t === undefined ? correlation : `t = ${fixed(t, 2)}, ${correlation}`;
}

function renderEffect({ effect, interval, groups, column }: RelationResult): Content {
  if (effect === undefined) return undefined;
  const contrast = groups ? `${groups[1].name} − ${groups[0].name}` : `per unit of ${column}`;
  return html`<div class="line">${significant(effect)}${interval && html` <small>(${interval.map(significant).join(" to ")})</small>`}</div><small>${contrast}</small>`;
}

function describeNuisanceTerms(relations: RelationResult[]): string {
  const sets = new Set(relations.map(({ adjusted_for = [] }) => list(adjusted_for)));
  const [first] = sets;
  if (sets.size === 1 && !first) return "Nothing was adjusted for.";
  return `Effects, statistics and AUCs are adjusted for ${sets.size === 1 ? first : "the columns under “Adjusted for”"}; group means are not, so their difference need not equal the effect.`;
}

export function relationsBlock({ relations = [], name, optimistic }: NamedModel, gallery: Gallery): Content {
  if (relations.length === 0) return undefined;
  const tests = table(relations, [
    { heading: "Column", cell: formatRelationLabel, words: true },
    { heading: "People", cell: (relation) => relation.people },
    {
      heading: "Mean (SD, n)",
      cell: ({ groups }) =>
        groups?.map(
          ({ name, mean, sd, people }) =>
            html`<div class="line">${name}: ${significant(mean)} (${significant(sd)}, ${people})</div>`,
        ),
      words: true,
    },
    {
      heading: "Adjusted for",
      cell: ({ adjusted_for = [] }) => adjusted_for.length > 0 && list(adjusted_for),
      words: true,
    },
    { heading: "Effect (95% CI)", cell: renderEffect, words: true },
    { heading: "Statistic", cell: (relation) => !isUntestable(relation) && formatStatistic(relation), words: true },
    {
      heading: "p",
      cell: (relation) =>
        relation.p_value === null || isUntestable(relation)
          ? "not tested"
          : `${pValue(relation.p_value)}${relation.alternative === "two-sided" ? "" : " (one-sided)"}`,
    },
    { heading: "AUC", cell: ({ auc }) => auc !== undefined && fixed(auc, 2) },
    { heading: "p of the AUC", cell: ({ auc_p_value }) => auc_p_value !== undefined && pValue(auc_p_value) },
  ]);
  const curves = relations.map((relation) => {
    const { roc, auc, auc_p_value, groups, measure, adjusted_for = [] } = relation;
    if (!roc) return undefined;
    return gallery.show({
      name: `relation_${name}_${formatRelationLabel(relation).replace(/\)$/, "")}`,
      title: `ROC curve for ${formatRelationLabel(relation)}`,
      caption: `The ${measure}${adjusted_for.length ? `, adjusted for ${list(adjusted_for)},` : ""} as a marker of ${relation.column} = ${groups?.[1].name}, in ${people(relation.people)}${auc_p_value ? ` (${pEquals(auc_p_value)})` : ""}. Above the dashed line, higher values mark it; below, lower ones.`,
      drawing: rocCurve(roc, auc),
      optimistic,
    });
  });
  const explanation = sentences(
    `Each person's held-out ${relations[0].measure} was regressed on each column, with robust standard errors.`,
    describeNuisanceTerms(relations),
    relations.some((relation) => !relation.reran_analysis && relation.p_value !== null) &&
      "P-values come from permuting the residuals (Freedman & Lane, 1983).",
    relations.some(({ alternative, interval }) => interval && alternative !== "two-sided") &&
      "The 95% CIs are two-sided, so they can include 0 where a one-sided p is below 0.05.",
    relations.some(({ reran_analysis }) => reran_analysis) &&
      "For a column that decides who trains, p-values come from permuting it and rerunning the whole analysis.",
    relations.length > 1 && "These p-values are not corrected for their number.",
  );
  return html`<h3>Relations to other columns</h3><p>${explanation}</p>${tests}<div class="row">${curves}</div>`;
}
