import type { DemographicRow, Provenance, Quality, SourceQuality } from "../../results/types.ts";
import { count, fixed, list, pEquals, percent, pValue, sentences, whole } from "../format.ts";
import { type Content, html } from "../markup.ts";
import type { Section } from "../page.ts";
import { table } from "../table.ts";

const MOST_NAMED = 12;

function someOf(names: string[]): string {
  return list(names.length > MOST_NAMED ? [...names.slice(0, MOST_NAMED), `${names.length - MOST_NAMED} more`] : names);
}

function scanFindings({ outliers, smoothness, voxels_lost }: SourceQuality): string {
  const widths = smoothness?.groups.map(({ name, mean, sd }) => `${name} ${fixed(mean, 1)} mm (SD ${fixed(sd, 1)})`);
  return sentences(
    outliers.length === 0
      ? "No unusual scans."
      : `${count(outliers.length, "unusual scan")}: ${someOf(outliers.map(({ subject, row, share }) => `${subject} (row ${row}, ${percent(share)})`))}.`,
    widths &&
      `Smoothness (FWHM): ${list(widths)}${smoothness?.p_value === undefined ? "" : `; ${pEquals(smoothness.p_value)}`}.`,
    voxels_lost.length > 0 &&
      `Voxels left out because one person lacks them: ${someOf(voxels_lost.map(({ subject, voxels }) => `${subject} (${whole(voxels)})`))}.`,
  );
}

function demographicsTable(rows: DemographicRow[]): Content {
  const groups = [...new Set(rows.flatMap((row) => Object.keys(row.groups)))];
  return table(rows, [
    { heading: "Column", cell: ({ column }) => column, words: true },
    ...groups.map((name) => ({
      heading: name,
      cell: (row: DemographicRow) => new Map(Object.entries(row.groups)).get(name),
      words: true,
    })),
    { heading: "Test", cell: ({ test, p_value }) => p_value !== null && test, words: true },
    { heading: "p", cell: ({ p_value }) => p_value !== null && pValue(p_value) },
  ]);
}

export function qualitySection(quality: Quality | undefined): Section | undefined {
  const [sources, demographics] = [Object.entries(quality?.sources ?? {}), quality?.demographics ?? []];
  if (sources.length + demographics.length === 0) return undefined;
  const body = [
    demographics.length > 0 &&
      html`<h3>The people</h3><p class="aside">Means (SD) or counts. A column that is associated with the target could explain the result, unless it is among the confounds.</p>${demographicsTable(demographics)}`,
    sources.length > 0 &&
      html`<h3>The scans</h3><p class="aside">A scan is unusual if over 10% of its voxels lie outside its group's Tukey fences. Such scans stay in the analysis: look at them.</p>
<ul>${sources.map(([name, source]) => html`<li><b>${name}.</b> ${scanFindings(source)}</li>`)}</ul>`,
  ];
  return { title: "Quality", body };
}

export function notesSection({ notes }: Provenance): Section | undefined {
  return notes.length > 0
    ? { title: "Notes", body: html`<ul>${notes.map((note) => html`<li>${note}</li>`)}</ul>` }
    : undefined;
}
