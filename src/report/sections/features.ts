import { groups } from "d3-array";
import type { FeatureRow, RunFindings } from "../../results/types.ts";
import { barsShown, shareBars, valueBars } from "../figures/bars.ts";
import { sentences } from "../format.ts";
import type { Gallery } from "../gallery.ts";
import { KIND_ORDER, MAP_KINDS, weightsGuide } from "../map-kinds.ts";
import { type Content, html } from "../markup.ts";
import type { Section } from "../page.ts";

function charts([model, rows]: [string, FeatureRow[]], gallery: Gallery): Content {
  return KIND_ORDER.map((kind) => {
    const bars = rows.flatMap(({ feature, values }) =>
      values[kind] === undefined ? [] : { label: feature, value: values[kind] },
    );
    if (bars.length === 0) return undefined;
    const { title, meaning, quantity, share } = MAP_KINDS[kind];
    return gallery.show({
      name: `features_${model}_${kind}`,
      title: `${title}: ${model}`,
      caption: sentences(meaning, barsShown(bars.length)),
      drawing: (share ? shareBars : valueBars)(bars, quantity),
    });
  });
}

export function featuresSection({ features, results }: RunFindings, gallery: Gallery): Section | undefined {
  if (features.length === 0) return undefined;
  const rows = groups(features, ({ model }) => model).map(
    (model) => html`<div class="row">${charts(model, gallery)}</div>`,
  );
  return {
    title: "Table features",
    body: [html`<p>${weightsGuide(results)} Every value is in features.tsv.</p>`, rows],
  };
}
