import type { BrainMap, RunFindings } from "../results/types.ts";
import { sceneOf } from "./brain/scene.ts";
import { listCautions } from "./cautions.ts";
import { describeFinding } from "./finding.ts";
import { count } from "./format.ts";
import { createGallery } from "./gallery.ts";
import { chooseLeads, listNamedModels, type NamedModel } from "./leads.ts";
import { KIND_ORDER, weightsGuide } from "./map-kinds.ts";
import { html } from "./markup.ts";
import { methodsSection } from "./methods/references.ts";
import { runMethods, sampleText, splittingText } from "./methods/run.ts";
import { type Report, renderPage } from "./page.ts";
import { renderAdjustmentSection } from "./sections/adjustment.ts";
import { combinationSection } from "./sections/combination.ts";
import { comparisonSection } from "./sections/comparison.ts";
import { featuresSection } from "./sections/features.ts";
import { mapsSection } from "./sections/maps.ts";
import { performanceSection } from "./sections/performance.ts";
import { notesSection, qualitySection } from "./sections/quality.ts";
import { findingBox } from "./sections/summary.ts";

/** The leading models' maps come first. */
function inOrder(maps: BrainMap[], models: NamedModel[]): BrainMap[] {
  const rank = ({ model }: BrainMap): number => models.findIndex(({ name }) => name === model);
  return maps.toSorted((a, b) => rank(a) - rank(b) || KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind));
}

/** The report of `run`, or of `predict` where the target is known. */
export async function renderRunReport(findings: RunFindings): Promise<Report> {
  const { results } = findings;
  const { validation } = results.design;
  const gallery = createGallery();
  const models = listNamedModels(results);
  const leads = chooseLeads(models, results);
  const leading = leads.map(({ model }) => model);
  const isOptimistic = (model: string): boolean => models.some(({ name, optimistic }) => name === model && optimistic);
  const scene = sceneOf(inOrder(findings.maps, [...leading, ...models]), findings.background, gallery, isOptimistic);
  // Started first, so that the maps are compressed on other threads while the charts are drawn.
  const maps = mapsSection(
    scene,
    html`<p>${weightsGuide(results)} Clusters describe a map; they are not significant regions.</p>`,
    gallery,
  );
  const sections = [
    comparisonSection(models, results, gallery),
    renderAdjustmentSection(models, leading, results),
    performanceSection(models, leading, findings, gallery),
    combinationSection(models, results, scene, gallery),
    await maps,
    featuresSection(findings, gallery),
    qualitySection(results.quality),
    notesSection(results),
    methodsSection((cite) => runMethods(findings, cite)),
  ];
  const application = results.same_sample
    ? "a saved model applied to its own training sample"
    : "external validation of a saved model";
  const page = renderPage({
    title: `Predicting ${results.target}`,
    subtitle: [
      sampleText(results.design),
      count(Object.keys(results.sources).length, "source"),
      validation ? splittingText(validation, results) : application,
    ].join(" · "),
    finding: findingBox(
      leads.flatMap((lead) => describeFinding(lead, results, leads.length > 1)),
      listCautions(leads, results),
    ),
    sections,
    provenance: results,
  });
  return { html: page, figures: gallery.files };
}
