import type { ContrastResult, UnivariateFindings } from "../results/univariate.ts";
import { sceneOf } from "./brain/scene.ts";
import { count, list, pEquals, people, plain, sentences } from "./format.ts";
import { createGallery } from "./gallery.ts";
import { html } from "./markup.ts";
import { methodsSection } from "./methods/references.ts";
import { univariateMethods } from "./methods/univariate.ts";
import { type Report, renderPage } from "./page.ts";
import { contrastBlock, featureName } from "./sections/contrast.ts";
import { mapsSection } from "./sections/maps.ts";
import { notesSection, qualitySection } from "./sections/quality.ts";
import { findingBox } from "./sections/summary.ts";

/** The same statistics are always named, since leading with whichever came out best would void the correction. */
function findingOf([name, contrast]: [string, ContrastResult]): string {
  const { peak, size, mass } = contrast.familywise;
  const some = (amount: number, unit: string): string => (amount === 0 ? `no ${unit}` : count(amount, unit));
  if (!peak)
    return `In “${name}”, ${some(contrast.fdr.significant, featureName(contrast))} passed the false discovery rate. No permutations were run.`;
  const survivors = [
    ...(mass ? [`${some(mass.significant, "cluster")} by mass (smallest ${pEquals(mass.p_value)})`] : []),
    `${some(peak.significant, featureName(contrast))} by height (smallest ${pEquals(peak.p_value)})`,
  ];
  return sentences(
    `In “${name}”, family-wise correction leaves ${list(survivors)}.`,
    size &&
      size.significant !== mass?.significant &&
      `By size, which defines the map of significant clusters, it leaves ${some(size.significant, "cluster")}.`,
    `A positive t means ${contrast.positive}.`,
    peak.threshold === null && "The permutations are too few for anything to be significant.",
  );
}

export async function renderUnivariateReport({
  results,
  maps,
  features,
  background,
}: UnivariateFindings): Promise<Report> {
  const gallery = createGallery();
  const contrasts = Object.entries(results.contrasts);
  const introduction = html`<p>Colour marks voxels that pass the uncorrected cluster-forming threshold. Only the family-wise (FWE) p-values are corrected, and a significant cluster shows an effect somewhere within it, not at each of its voxels. A difference between groups does not imply that individuals can be classified.</p>`;
  const blocks = contrasts.map(([name, contrast]) =>
    contrastBlock(
      name,
      contrast,
      features.filter((row) => row.contrast === name),
      gallery,
    ),
  );
  const sections = [
    await mapsSection(sceneOf(maps, background, gallery), introduction, gallery),
    { title: "Tests", body: blocks },
    qualitySection(results.quality),
    notesSection(results),
    methodsSection((cite) => univariateMethods(results, cite)),
  ];
  const page = renderPage({
    title: "Group statistics",
    subtitle: `${people(Math.max(...contrasts.map(([, contrast]) => contrast.people)))} · ${count(contrasts.length, "contrast")} · significance level ${plain(results.settings.alpha)}`,
    finding: findingBox(
      contrasts.map(findingOf),
      contrasts.length > 1 ? ["Each contrast is corrected on its own, and not for the number of contrasts."] : [],
    ),
    sections,
    provenance: results,
  });
  return { html: page, figures: gallery.files };
}
