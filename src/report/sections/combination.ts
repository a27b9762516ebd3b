import type { Combination, Gain, PairedDifference, Results } from "../../results/types.ts";
import type { Scene } from "../brain/scene.ts";
import { barsShown, shareBars } from "../figures/bars.ts";
import { decisionTree } from "../figures/tree.ts";
import { list, pEquals, percent, sentences, significant, whole } from "../format.ts";
import {
  describeGainConclusion,
  describeGains,
  FOLDWISE_BEST,
  formatDifference,
  formatDifferenceInterval,
} from "../gain.ts";
import type { Gallery } from "../gallery.ts";
import type { NamedModel } from "../leads.ts";
import { type Content, html } from "../markup.ts";
import { listTableMetrics, METRICS } from "../metrics.ts";
import type { Section } from "../page.ts";
import { table } from "../table.ts";
import { modelLabel } from "./summary.ts";

function renderGain(model: NamedModel, gain: Gain, { task }: Results): Content {
  const [metric] = listTableMetrics([model], task);
  const { label, format } = METRICS[metric];
  const favourites = Object.entries(gain.best_source_share)
    .sort((a, b) => b[1] - a[1])
    .slice(0, 3);
  const rows: (PairedDifference & { name: string })[] = [
    ...Object.entries(gain.by_source ?? {})
      .map(([name, difference]) => ({ ...difference, name }))
      .sort((a, b) => a.difference - b.difference),
    { ...gain, name: FOLDWISE_BEST },
  ];
  const hasFewerSamples = rows.some(({ samples = model.samples }) => samples < model.samples);
  const differences = table(rows, [
    { heading: "Compared with", cell: ({ name }) => name, words: true },
    { heading: "Samples", cell: ({ samples }) => hasFewerSamples && samples !== undefined && whole(samples) },
    { heading: label, cell: ({ reference_score }) => reference_score !== undefined && format(reference_score) },
    { heading: "Combined model", cell: ({ score }) => score !== undefined && format(score) },
    {
      heading: `Gain${task === "regression" ? "" : " in percentage points"} (95% CI)`,
      cell: (row) =>
        html`${formatDifference(row.difference, task)} <small>(${formatDifferenceInterval(row, task)})</small>`,
    },
  ]);
  const finding = sentences(
    describeGainConclusion(gain, model.optimistic),
    describeGains(gain, task),
    gain.published_p_value !== undefined &&
      `The published test of the gain, which is optimistic, gives ${pEquals(gain.published_p_value)}.`,
  );
  const remarks = sentences(
    "A positive gain favours the combined model. Combining is said to have helped only if every 95% CI lies above 0.",
    metric === "accuracy" && "These samples are all of one class, so they cannot show that.",
    model.evaluated_on && "All rows are of the transfer samples.",
    hasFewerSamples && "Each row uses only the samples that both models predicted.",
    favourites.length > 0 &&
      `Each training fold chose its own best source, most often ${list(favourites.map(([name, share]) => `${name} (${percent(share)})`))}.`,
    "Differences are computed before rounding.",
  );
  return html`<p>${finding}</p>${differences}<p class="aside">${remarks}</p>`;
}

function treeFigure({ name, classes = [], combination, optimistic }: NamedModel, gallery: Gallery): Content {
  const nodes = combination?.tree;
  if (!nodes?.length) return undefined;
  return gallery.show({
    name: `tree_${name}`,
    title: "The decision tree",
    caption: `Start at the top. Each square box compares a column, or a source's probability of ${classes.length === 2 ? classes[1] : "a class"}, with a threshold; a rounded box gives the prediction. Counts are ${classes.join(" : ")}. This tree was grown on all training samples, so its counts flatter it: the scores above come from a separate tree for each fold.`,
    drawing: decisionTree(nodes, classes),
    optimistic,
  });
}

function nodeMaps({ tree = [] }: Combination, scene: Scene): Content {
  return tree.map(({ split, samples }) => {
    const shown = scene.maps.find(({ map }) => map.name === split?.map);
    return (
      split &&
      shown &&
      html`<div class="node"><h3>Split on ${split.input} at ${significant(split.threshold)} <span class="aside">· ${samples} samples</span></h3>${shown.figure}</div>`
    );
  });
}

export function combinationSection(
  models: NamedModel[],
  results: Results,
  scene: Scene,
  gallery: Gallery,
): Section | undefined {
  const method = results.combine?.method;
  const measure = method === "tree" ? "Gini importance" : method === "logistic" ? "absolute coefficient" : "weight";
  const body = models.flatMap((model) => {
    if (!model.combination) return [];
    const bars = Object.entries(model.combination.contributions).map(([label, value]) => ({ label, value }));
    const contributions =
      bars.length > 0 &&
      gallery.show({
        name: `contributions_${model.name}`,
        title: "What each input contributes",
        caption: sentences(
          method === "mean" || method === "kernel-sum"
            ? "This method weights its inputs equally, so the bars say nothing about which one matters."
            : `Its share of the total ${measure}. An input that repeats another may get none.`,
          barsShown(bars.length),
        ),
        drawing: shareBars(bars, "Contribution"),
        optimistic: model.optimistic,
      });
    const heading = (model.optimistic || model.name !== "combined") && html`<h3>Model: ${modelLabel(model)}</h3>`;
    return [
      [
        heading,
        renderGain(model, model.combination.gain, results),
        html`<div class="row">${treeFigure(model, gallery)}${contributions}</div>`,
        html`<div class="row">${nodeMaps(model.combination, scene)}</div>`,
      ],
    ];
  });
  return body.length > 0 ? { title: "Combining sources", body } : undefined;
}
