import type { GroupFindings, GroupModelResult, GroupResults } from "../results/types.ts";
import { sceneOf } from "./brain/scene.ts";
import { describeBelowChance, OPTIMISTIC } from "./cautions.ts";
import { ALPHA, describeTest, getChanceLevel, isBelowChance } from "./chance.ts";
import { forest } from "./figures/forest.ts";
import { metricAxis } from "./figures/metric-axis.ts";
import { nullDistribution } from "./figures/null-distribution.ts";
import { describeScore, describeTrainingDomain, describeTransfer } from "./finding.ts";
import { count, list, pEquals, pValue, sentences } from "./format.ts";
import { createGallery, type Gallery } from "./gallery.ts";
import { type Content, html } from "./markup.ts";
import { describeFamilywise } from "./methods/inference.ts";
import { methodsSection } from "./methods/references.ts";
import { leadingMetric, listTableMetrics } from "./metrics.ts";
import { type Report, renderPage } from "./page.ts";
import { mapsSection } from "./sections/maps.ts";
import { notesSection } from "./sections/quality.ts";
import { findingBox, modelLabel, scoreCards, scoreColumns } from "./sections/summary.ts";
import { table } from "./table.ts";

type Model = GroupModelResult & { name: string; isTrainingDomain?: boolean };

function describeGroupFinding(model: Model, results: GroupResults, isOneOfSeveral: boolean): string {
  const { name, members, p_value, omitted } = model;
  const { domains, each, target } = results;
  const significantCount = members.filter((member) => member.p_value !== null && member.p_value <= ALPHA).length;
  return sentences(
    domains && (model.evaluated_on ? describeTransfer : describeTrainingDomain)(domains),
    model.optimistic && "Optimistic estimate:",
    `Averaged over ${count(members.length, "analysis", "analyses")}, the model “${name}” predicted ${target} with ${describeScore(model, results, getChanceLevel(model))}.`,
    describeTest(model, isOneOfSeveral),
    p_value !== null && `Taken singly, ${significantCount} of ${members.length} reached an uncorrected p ≤ ${ALPHA}.`,
    omitted &&
      `The mean omits ${each} ${list(omitted)}, where these samples are absent or share one value of ${target}.`,
  );
}

function modelBlock(model: Model, results: GroupResults, gallery: Gallery): Content {
  const stem = model.isTrainingDomain ? `${model.name}_training-domain` : model.name;
  const { members, p_value, null_distribution, optimistic } = model;
  const value = model.metrics[leadingMetric(results.task)];
  const figures = [
    gallery.show({
      name: `members_${stem}`,
      title: "Each analysis",
      caption: sentences("Lines are 95% CIs.", getChanceLevel(model) !== undefined && "The dashed line is chance."),
      drawing: forest(
        [
          ...members.map((member) => ({ ...member, label: member.value })),
          { ...model, label: "Mean", emphasised: true },
        ],
        results,
        getChanceLevel(model),
      ),
      optimistic,
    }),
    p_value !== null &&
      value !== undefined &&
      null_distribution.length > 0 &&
      gallery.show({
        name: `null_${stem}`,
        title: "Permutation null distribution",
        caption: `The mean over the analyses in each of ${count(null_distribution.length, "permutation")}.`,
        drawing: nullDistribution(null_distribution, { value, label: `Observed, ${pEquals(p_value)}` }, (values) =>
          metricAxis(results, values),
        ),
        optimistic,
      }),
  ];
  const rows = table(members, [
    {
      heading: results.each,
      cell: (member) => html`<a href="./${encodeURIComponent(member.folder)}/report.html">${member.value}</a>`,
      words: true,
    },
    ...scoreColumns(listTableMetrics(members, results.task)),
    { heading: "p", cell: (member) => member.p_value !== null && pValue(member.p_value) },
  ]);
  const domain = results.domains && (model.evaluated_on ? ", transfer" : ", training domain");
  return html`<h3>Model: ${modelLabel(model)}${domain}</h3>${scoreCards(model)}<div class="row">${figures}</div>${rows}`;
}

/** The top-level report of a study with `each`. */
export async function renderGroupReport({ results, maps, background }: GroupFindings): Promise<Report> {
  const gallery = createGallery();
  const models = Object.entries(results.models).map(([name, model]): Model => ({ ...model, name }));
  const byDomain = [
    ...models,
    ...models.flatMap(({ name, classes, optimistic, training_domain }): Model[] =>
      training_domain ? [{ ...training_domain, name, classes, optimistic, isTrainingDomain: true }] : [],
    ),
  ];
  const isTested = byDomain.some(({ p_value }) => p_value !== null);
  const isCorrected = byDomain.some(({ p_value_familywise }) => p_value_familywise !== undefined);
  const isPairwise = new Set(models.map(({ classes }) => JSON.stringify(classes))).size > 1;
  const belowChance = byDomain.find(isBelowChance);
  const cautions = [
    models.some(({ optimistic }) => optimistic) && OPTIMISTIC,
    belowChance && describeBelowChance(results, belowChance.evaluated_on !== undefined),
    isTested &&
      sentences(
        "A small p-value shows that some of the analyses found a signal, not that most did.",
        isCorrected && isPairwise && "The family-wise p-values do not allow for the number of pairs of classes.",
      ),
  ].filter((caution) => typeof caution === "string");
  const sections = [
    { title: "Performance", body: byDomain.map((model) => modelBlock(model, results, gallery)) },
    await mapsSection(
      sceneOf(maps, background, gallery),
      html`<p>These maps describe where the separate analyses agree. They are not tests.</p>`,
      gallery,
    ),
    notesSection(results),
    methodsSection((cite) => [
      sentences(
        `Brainfold ${results.versions.brainfold} was used to predict ${results.target} separately for each value of ${results.each}; each value's own report describes that analysis.`,
        "Metrics were averaged over the analyses, each counting equally.",
        isTested &&
          `The mean was tested against the means of the analyses' own permutations ${cite("Stelzer et al., 2013")}, counting the observed result as one of them ${cite("Phipson & Smyth, 2010")}.`,
        isCorrected && describeFamilywise(cite),
        maps.length > 0 &&
          "Overlap maps give the smoothed share of analyses in which a voxel was selected by at least half of the folds.",
      ),
    ]),
  ];
  const page = renderPage({
    title: `Predicting ${results.target}`,
    subtitle: `A separate analysis for each ${results.each === results.study.subject ? "person" : results.each}`,
    finding: findingBox(
      byDomain.map((model) => describeGroupFinding(model, results, models.length > 1)),
      cautions,
    ),
    sections,
    provenance: results,
  });
  return { html: page, figures: gallery.files };
}
