import type { Evaluation, Results } from "../../results/types.ts";
import { describeBelowChance } from "../cautions.ts";
import { getChanceLevel, isBelowChance } from "../chance.ts";
import { forest } from "../figures/forest.ts";
import { list, pValue, sentences, whole } from "../format.ts";
import { FOLDWISE_BEST } from "../gain.ts";
import type { Gallery } from "../gallery.ts";
import { getTrainingDomainModel, haveSameSamples, type NamedModel } from "../leads.ts";
import { html } from "../markup.ts";
import { leadingMetric, listTableMetrics, merit } from "../metrics.ts";
import type { Section } from "../page.ts";
import { table } from "../table.ts";
import { describePooledAuc, modelLabel, scoreColumns } from "./summary.ts";

type Row = NamedModel & { emphasised?: boolean };

/** The rows that are not models of the study, and so have no p-value. They are scored on the samples of `models`. */
function listBaselines(models: NamedModel[], results: Results): Row[] {
  const { confounds_alone: confounds, confounds_alone_by_pair: byPair = {} } = results;
  const createRow = (name: string, scores: Evaluation, peer?: NamedModel): Row => ({
    ...scores,
    name,
    p_value: null,
    evaluated_on: peer?.evaluated_on,
  });
  return [
    ...models.flatMap((model) => {
      const baseline = model.combination?.gain.baseline;
      const pair = model.name.slice("combined_".length);
      return baseline ? createRow(pair ? `${FOLDWISE_BEST}, ${pair}` : FOLDWISE_BEST, baseline, model) : [];
    }),
    ...(confounds ? [createRow("confounds alone", confounds, models[0])] : []),
    ...Object.entries(byPair).map(([pair, scores]) =>
      createRow(
        `confounds alone, ${pair}`,
        scores,
        models.find(({ name }) => name.endsWith(`_${pair}`)),
      ),
    ),
  ];
}

export function comparisonSection(models: NamedModel[], results: Results, gallery: Gallery): Section | undefined {
  const { task, design } = results;
  const ranked = models
    .map((model): Row => ({ ...model, emphasised: model.source === undefined }))
    .sort((a, b) => Number(b.emphasised) - Number(a.emphasised) || merit(b) - merit(a));
  const trainingRows: Row[] = ranked.flatMap((model) => getTrainingDomainModel(model) ?? []);
  const rows = [...ranked, ...listBaselines(models, results), ...trainingRows];
  if (rows.length < 2) return undefined;
  const getDomain = ({ evaluated_on }: Row): string | undefined => design.domains && (evaluated_on ?? "training");
  // Rows that lack some classes have another chance level, and then no single line is right.
  const chanceLevels = new Set([...ranked, ...trainingRows].map(getChanceLevel));
  const chance = chanceLevels.size === 1 ? getChanceLevel(ranked[0]) : undefined;
  const figure =
    rows.some(({ metrics }) => leadingMetric(task) in metrics) &&
    gallery.show({
      name: "comparison",
      title: "Each model's score",
      caption: sentences(
        "Lines are 95% CIs.",
        task === "regression" ? "Lower is better." : chance !== undefined && "The dashed line is chance.",
      ),
      drawing: forest(
        rows.map((row) => ({
          ...row,
          label: `${design.domains ? `${getDomain(row)}: ` : ""}${row.name}${row.optimistic ? " (optimistic)" : ""}`,
        })),
        results,
        chance,
      ),
    });
  const [leading, ...others] = scoreColumns(listTableMetrics(rows, task));
  const hasUnequalCounts = rows.some(({ samples }) => samples !== rows[0].samples);
  const scores = table(rows, [
    { heading: "Model", cell: modelLabel, words: true },
    { heading: "Domain", cell: getDomain, words: true },
    { heading: "Samples", cell: ({ samples }) => hasUnequalCounts && whole(samples) },
    leading,
    { heading: "p", cell: ({ p_value }) => p_value !== null && pValue(p_value) },
    { heading: "Family-wise p", cell: ({ p_value_familywise: p }) => p !== undefined && pValue(p) },
    ...others,
  ]);
  const confounds = results.confounds_alone ?? Object.values(results.confounds_alone_by_pair ?? {}).at(0);
  const belowChance = models.find(isBelowChance);
  const remarks = sentences(
    design.domains &&
      `The training domain is ${design.domains.training}, and the transfer domain is ${design.domains.transfer}. All rows are of held-out samples.`,
    rows.some(({ p_value_familywise }) => p_value_familywise !== undefined) &&
      "Use the family-wise p to single out a source: it allows for having tried them all.",
    [...Map.groupBy(models, ({ classes }) => JSON.stringify(classes)).values()].some(
      (rivals) => rivals.length > 1 && !haveSameSamples(rivals, results),
    ) && "Some sources are missing for some people, so the rows are not scored on the same samples.",
    models.some(({ combination }) => combination?.gain.baseline) &&
      `The ${FOLDWISE_BEST} is whichever source did best within each training fold. That choice is noisy, so it can score below every source.`,
    confounds && `“Confounds alone” is a model of ${list(confounds.columns)} and nothing else, on the same folds.`,
    describePooledAuc(rows),
    belowChance && describeBelowChance(results, belowChance.evaluated_on !== undefined),
  );
  return { title: "Comparison", body: [figure, scores, html`<p class="aside">${remarks}</p>`] };
}
