import type { Mask } from "../../image/types.ts";
import type { Plan } from "../../inference/plan.ts";
import type { Column } from "../../numeric/column.ts";
import { groupIndices, mean, where } from "../../numeric/vector.ts";
import type { Source } from "../../pipeline/source.ts";
import type { Quality, SourceQuality } from "../../results/types.ts";
import { standardDeviation } from "../../stats/descriptive.ts";
import { describeDemographics } from "./demographics.ts";
import { classesOf, compareMeans, type Groups, peopleGroups } from "./groups.ts";
import { FEWEST_SCANS, measureScans, type ScanMeasures } from "./scans.ts";

const OUTLYING_SHARE = 0.1;

type Scan = ScanMeasures & { sample: number };

/** Each sample is judged within its class, by the image that is predicted for it. */
function measureSource(plan: Plan, { features, testRows }: Source, parts: Mask[]): Scan[] {
  const classes = classesOf(plan);
  return classes.names
    .flatMap((_, level) => {
      const samples = [...where(testRows.length, (sample) => classes.of[sample] === level && testRows[sample] >= 0)];
      if (samples.length < FEWEST_SCANS) return [];
      const rows = samples.map((sample) => testRows[sample]);
      return measureScans(features, parts, rows).map((measures, i) => ({ ...measures, sample: samples[i] }));
    })
    .sort((a, b) => a.sample - b.sample);
}

function smoothnessByGroup(scans: Scan[], subject: Column, groups: Groups): SourceQuality["smoothness"] {
  const people = [...groupIndices(scans.length, (i) => subject.values[scans[i].sample]).values()];
  const measured = groups.names
    .map((name, group) => ({
      name,
      fwhm: people
        .filter(([first]) => groups.of[scans[first].sample] === group)
        .map((own) => mean(own.map((i) => scans[i].fwhm))),
    }))
    .filter(({ fwhm }) => fwhm.length > 1 && fwhm.every(Number.isFinite));
  if (measured.length === 0) return undefined;
  return {
    groups: measured.map(({ name, fwhm }) => ({ name, mean: mean(fwhm), sd: standardDeviation(fwhm) })),
    p_value: compareMeans(measured.map(({ fwhm }) => fwhm)).p_value ?? undefined,
  };
}

/** Checks of the scans and the groups. `tableRows` gives each sample's row in the samples table, from 1. */
export function assessQuality(
  plan: Plan,
  facts: Record<string, { voxelsLost: SourceQuality["voxels_lost"] }>,
  demographics: Column[],
  tableRows: number[],
): Quality {
  const { subject } = plan;
  const groups = peopleGroups(plan);
  const sources = plan.sources.flatMap((source): [string, SourceQuality][] => {
    if (source.layout.kind !== "image") return [];
    const scans = measureSource(plan, source, source.layout.parts);
    const outliers = scans
      .filter(({ outside }) => outside > OUTLYING_SHARE)
      .map(({ sample, outside }) => ({
        subject: (subject.levels as string[])[subject.values[sample]],
        row: tableRows[sample],
        share: outside,
      }));
    const smoothness = smoothnessByGroup(scans, subject, groups);
    return [[source.name, { outliers, smoothness, voxels_lost: facts[source.name].voxelsLost }]];
  });
  return { sources: Object.fromEntries(sources), demographics: describeDemographics(demographics, subject, groups) };
}
