import type { RunFindings } from "../../results/types.ts";
import { OPTIMISTIC } from "../cautions.ts";
import { count, pEquals } from "../format.ts";
import type { Gallery } from "../gallery.ts";
import { getTrainingDomainModel, type NamedModel } from "../leads.ts";
import { type Content, html } from "../markup.ts";
import { listTableMetrics, METRICS, metricText } from "../metrics.ts";
import type { Section } from "../page.ts";
import { type SamplePrediction, samplePredictions } from "../samples.ts";
import { modelFigures } from "./model-figures.ts";
import { choicesTable, predictionsTable, subgroupTables } from "./model-tables.ts";
import { relationsBlock } from "./relations.ts";
import { caution, modelLabel, scoreCards } from "./summary.ts";

/** The leading models are shown in full. The others are folded away, and leave their samples to predictions.tsv. */
export function performanceSection(
  models: NamedModel[],
  leading: NamedModel[],
  { results, predictions }: RunFindings,
  gallery: Gallery,
): Section {
  const rowsOf = Map.groupBy(predictions, ({ model }) => model);
  const { domains } = results.design;

  function renderScores(model: NamedModel, samples: SamplePrediction[], suffix?: string): Content {
    const positive = model.classes?.length === 2 && ` The positive class is ${model.classes[1]}.`;
    return [
      html`<p class="aside">From ${count(model.samples, "sample")} that the model was ${results.same_sample ? "" : "not "}trained on. Ranges are 95% CIs.${positive}</p>`,
      scoreCards(model),
      html`<div class="row">${modelFigures(model, samples, results, suffix).map(gallery.show)}</div>`,
      subgroupTables(model, results.task),
    ];
  }

  function details(model: NamedModel): Content {
    const samples = samplePredictions(rowsOf.get(model.name) ?? [], model.classes?.length ?? 0);
    const trainingDomain = getTrainingDomainModel(model);
    const selectSamples = (isTransfer: boolean): SamplePrediction[] =>
      samples.filter((sample) => sample.isTransfer === isTransfer);
    return [
      model.optimistic && !leading.includes(model) && caution(OPTIMISTIC),
      trainingDomain
        ? [
            html`<h3>Transfer: ${domains?.transfer}</h3>`,
            renderScores(model, selectSamples(true)),
            html`<h3>Training domain: ${domains?.training}</h3>`,
            renderScores(trainingDomain, selectSamples(false), "_training-domain"),
          ]
        : renderScores(model, samples),
      relationsBlock(model, gallery),
      leading.includes(model) && predictionsTable(samples, model, results),
      choicesTable(model),
    ];
  }

  function folded(model: NamedModel): Content {
    const { p_value, p_value_familywise, evaluated_on } = model;
    const [metric] = listTableMetrics([model], results.task);
    const score = [
      `${METRICS[metric].label} ${metricText(model, metric)}${evaluated_on ? " in transfer" : ""}`,
      p_value !== null && pEquals(p_value),
      p_value_familywise !== undefined && `family-wise ${pEquals(p_value_familywise)}`,
    ].filter(Boolean);
    return html`<details><summary>${modelLabel(model)} <span class="aside">· ${score.join(", ")}</span></summary>${details(model)}</details>`;
  }

  const others = models.filter((model) => !leading.includes(model));
  const body = [
    leading.map((model) => [models.length > 1 && html`<h3>Model: ${modelLabel(model)}</h3>`, details(model)]),
    others.length > 0 && html`<h3>The other models</h3>${others.map(folded)}`,
  ];
  return { title: "Performance", body };
}
