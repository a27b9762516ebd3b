import type { BrainMap, ClusterRow } from "../../results/types.ts";
import { STRONGEST } from "../brain/colours.ts";
import type { Scene, ShownMap } from "../brain/scene.ts";
import { viewerData } from "../brain/viewer-data.ts";
import { readViewerScript } from "../brain/viewer-script.ts";
import { ALPHA } from "../chance.ts";
import { barsShown, shareBars } from "../figures/bars.ts";
import { coordinate, pValue, sentences, significant, whole } from "../format.ts";
import type { Gallery } from "../gallery.ts";
import { mapTitle } from "../map-kinds.ts";
import { type Content, html, jsonElement, type Markup } from "../markup.ts";
import type { Section } from "../page.ts";
import { type TableColumn, table } from "../table.ts";

const MOST_CLUSTERS = 12;

function corrected(key: "p_peak" | "p_size" | "p_mass", heading: string): TableColumn<ClusterRow> {
  return { heading, cell: (cluster) => cluster[key] !== undefined && pValue(cluster[key]) };
}

function clusterTable({ clusters }: BrainMap): Content {
  if (clusters.length === 0) return html`<p>This map has no clusters.</p>`;
  const shown = clusters.filter(
    ({ p_peak = 1, p_size = 1, p_mass = 1 }, i) => i < MOST_CLUSTERS || Math.min(p_peak, p_size, p_mass) <= ALPHA,
  );
  const rows = table(shown, [
    {
      heading: "Peak x, y, z (mm)",
      cell: ({ peak_mm }) =>
        html`<button class="peak" data-mm="${JSON.stringify(peak_mm)}">${peak_mm.map(coordinate).join(", ")}</button>`,
    },
    { heading: "Side", cell: ({ hemisphere }) => hemisphere, words: true },
    { heading: "Region", cell: ({ region }) => region, words: true },
    { heading: "Peak value", cell: ({ peak }) => significant(peak) },
    { heading: "Volume (mm³)", cell: ({ volume_mm3 }) => whole(volume_mm3) },
    corrected("p_peak", "Peak p (FWE)"),
    corrected("p_size", "Size p (FWE)"),
    corrected("p_mass", "Mass p (FWE)"),
  ]);
  const rest = `${shown.length} of the ${clusters.length} clusters in clusters.tsv are shown.`;
  return html`<div class="clusters">${rows}${clusters.length > shown.length && html`<p class="aside">${rest}</p>`}</div>`;
}

function regionFigure({ name, regions }: BrainMap, gallery: Gallery): Content {
  if (!regions?.length) return undefined;
  return gallery.show({
    name: `regions_${name}`,
    title: "Regions",
    caption: sentences(
      "Each region's mean absolute value, as a share of the sum over regions.",
      barsShown(regions.length),
    ),
    drawing: shareBars(
      regions.map(({ region, share }) => ({ label: region, value: share })),
      "Share of the map",
    ),
  });
}

function panel({ map, file, figure }: ShownMap, gallery: Gallery): Markup {
  const [clusters, regions] = [clusterTable(map), regionFigure(map, gallery)];
  const row = (...parts: Content[]): Markup => html`<div class="row">${parts}</div>`;
  return html`<div class="map"><h3>${mapTitle(map)} <span class="file">maps/${file}.nii.gz</span></h3>
${regions ? [clusters, row(figure, regions)] : row(clusters, figure)}</div>`;
}

function controls(maps: ShownMap[]): Markup {
  return html`<div id="viewer" hidden>
<div class="controls">
<label><b>Map</b> <select id="map-chooser" autocomplete="off">${maps.map(({ map }) => html`<option>${map.name}</option>`)}</select></label>
<label class="needs-webgl">Threshold <input id="map-cut" type="range" min="1" max="${STRONGEST}" value="1"> <span id="map-cut-value"></span></label>
<span class="aside needs-webgl">Click a slice, or a cluster below, to move the crosshair.</span>
</div>
<div class="needs-webgl"><div class="stage"><canvas id="map-canvas" aria-label="Brain viewer"></canvas></div><output id="position"></output></div>
</div>`;
}

/** `introduction` says how these maps are to be read. */
export async function mapsSection(
  { background, maps }: Scene,
  introduction: Content,
  gallery: Gallery,
): Promise<Section | undefined> {
  if (maps.length === 0) return undefined;
  const title = "Brain maps";
  const panels = maps.map((map) => panel(map, gallery));
  if (!background) return { title, body: [introduction, panels] };
  const overlays = maps.map(({ overlay }) => overlay);
  const [script, data] = await Promise.all([readViewerScript(), viewerData(background, overlays)]);
  return { title, body: [introduction, controls(maps), panels, jsonElement("viewer-data", data)], script };
}
