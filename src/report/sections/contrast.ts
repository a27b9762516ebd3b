import type { ContrastResult, FeatureTest } from "../../results/univariate.ts";
import { domainOf } from "../charts/plot.ts";
import { barsShown, valueBars } from "../figures/bars.ts";
import { nullDistribution } from "../figures/null-distribution.ts";
import { count, fixed, MISSING, pEquals, plain, pValue, sentences, whole } from "../format.ts";
import type { Gallery } from "../gallery.ts";
import { type Content, html } from "../markup.ts";
import { table } from "../table.ts";

const STATISTICS = [
  { key: "peak", title: "Peak height", axis: "Largest |t|" },
  { key: "size", title: "Cluster size in voxels", axis: "Largest cluster (voxels)" },
  { key: "mass", title: "Cluster mass", axis: "Largest cluster mass (sum of excess |t|)" },
] as const;

const MOST_FEATURES = 50;

export const featureName = ({ kind }: ContrastResult): string => (kind === "image" ? "voxel" : "column");

export const formatDf = (df: number): string => plain(Number(df.toFixed(1)));

function correctionsTable(contrast: ContrastResult): Content {
  const { familywise, fdr, monte_carlo } = contrast;
  const cut = (threshold: number | null): string =>
    threshold === null ? MISSING : plain(Number(threshold.toFixed(2)));
  const rows: string[][] = STATISTICS.flatMap(({ key, title }) => {
    const found = familywise[key];
    if (!found) return [];
    const unit = key === "peak" ? featureName(contrast) : "cluster";
    return [[`${title}, family-wise`, cut(found.threshold), count(found.significant, unit), pValue(found.p_value)]];
  });
  rows.push(["False discovery rate, on |t|", cut(fdr.threshold), count(fdr.significant, featureName(contrast))]);
  if (monte_carlo)
    rows.push([
      "Cluster size in voxels, Monte Carlo",
      whole(monte_carlo.extent),
      count(monte_carlo.significant, "cluster"),
    ]);
  const headings = ["Correction", "Threshold", "Significant", "Smallest p"];
  return table(
    rows,
    headings.map((heading, i) => ({ heading, cell: (row) => row[i], words: i === 0 })),
  );
}

function featureBlock(name: string, { positive }: ContrastResult, features: FeatureTest[], gallery: Gallery): Content {
  if (features.length === 0) return undefined;
  const strongest = features.toSorted((a, b) => Math.abs(b.t) - Math.abs(a.t)).slice(0, MOST_FEATURES);
  const figure = gallery.show({
    name: `features_${name}_t`,
    title: `Each column's t: ${name}`,
    caption: sentences(`Positive means ${positive}.`, barsShown(features.length), "Every test is in features.tsv."),
    drawing: valueBars(
      features.map(({ feature, t }) => ({ label: feature, value: t })),
      "t",
    ),
  });
  const tests = table(strongest, [
    { heading: "Column", cell: ({ feature }) => feature, words: true },
    { heading: "t", cell: ({ t }) => fixed(t, 2) },
    { heading: "df", cell: ({ degrees_of_freedom }) => formatDf(degrees_of_freedom) },
    { heading: "Uncorrected p", cell: ({ p_uncorrected }) => pValue(p_uncorrected) },
    { heading: "FDR p", cell: ({ p_fdr }) => pValue(p_fdr) },
    { heading: "Family-wise p", cell: ({ p_familywise }) => p_familywise !== null && pValue(p_familywise) },
  ]);
  return html`<div class="row long">${figure}${tests}</div>`;
}

export function contrastBlock(
  name: string,
  contrast: ContrastResult,
  features: FeatureTest[],
  gallery: Gallery,
): Content {
  const { overlap, peak_t } = contrast;
  const df =
    contrast.peak_degrees_of_freedom ?? (features.find(({ t }) => t === peak_t) ?? contrast).degrees_of_freedom;
  const nulls = STATISTICS.map(({ key, title, axis }) => {
    const found = contrast.familywise[key];
    if (!found?.null_distribution.length) return undefined;
    return gallery.show({
      name: `null_${name}_${key}`,
      title: `${title} by chance`,
      caption: `The largest in each of ${count(found.null_distribution.length, "permutation")}.`,
      drawing: nullDistribution(
        found.null_distribution,
        { value: found.observed, label: `Observed, ${pEquals(found.p_value)}` },
        (values) => ({
          label: axis,
          domain: domainOf(values.map((value) => Math.max(0, value))),
        }),
      ),
    });
  });
  return [
    html`<h3>${name}</h3><p class="aside">A positive t means ${contrast.positive}. The strongest is t(${formatDf(df)}) = ${fixed(peak_t, 2)}.</p>`,
    correctionsTable(contrast),
    overlap &&
      html`<p>Of ${count(overlap.significant, "voxel")} in clusters of significant size and ${whole(overlap.selected)} that the predictive model selected, ${whole(overlap.both)} are in both${overlap.dice !== null && ` (Dice ${fixed(overlap.dice, 2)})`}.</p>`,
    html`<div class="row">${nulls}</div>`,
    featureBlock(name, contrast, features, gallery),
  ];
}
