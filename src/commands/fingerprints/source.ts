/** The fingerprints of one source, which recognise its training rows after an edit or a re-export. */
import type { Column } from "../../numeric/column.ts";
import { pick } from "../../numeric/vector.ts";
import type { SourceProfile } from "../../results/input-profile.ts";
import type { SourceFingerprints, TrainedModel, Training } from "../../results/trained-model.ts";
import type { NewSamples } from "../../study/new-samples.ts";
import { readSourceColumns, type SourceColumns } from "../../study/profile/source-columns.ts";
import { type FingerprintRows, fingerprintBlocks, matchBlocks } from "./blocks.ts";
import { computeSketches, matchSketches, selectDistinctSketches } from "./sketches.ts";

function getRows({ columns, samples }: SourceColumns, profile: SourceProfile, subject: Column): FingerprintRows {
  const ids = samples.map((sample) => (subject.levels as string[])[subject.values[sample]]);
  return { columns, profiles: profile.columns, ids };
}

export function fingerprintSource(
  data: SourceColumns,
  profile: SourceProfile,
  { subject, unit, isTable }: { subject: Column; unit: Training["unit"]; isTable: boolean },
): SourceFingerprints {
  const owners = unit === "person" ? pick(subject.values, data.samples) : data.samples;
  return {
    sketches: selectDistinctSketches(computeSketches(data.columns, profile.columns, isTable), owners),
    blocks: isTable ? fingerprintBlocks(getRows(data, profile, subject)) : [],
  };
}

/** A sample is recognised on this many bits of evidence, or on this fraction of all that its blocks could give. */
const [SUFFICIENT_BITS, SUFFICIENT_FRACTION] = [12, 1 / 3];

export interface SourceMatches {
  /** For each new sample, whether it has a training row of any source. */
  isMatched: boolean[];
  /** Whether training rows recur under the ids that they had in training. */
  sharesIds: boolean;
}

export function matchSources(
  sources: TrainedModel["sources"],
  { subject, sources: loaded }: NewSamples,
): SourceMatches {
  let sharesIds = false;
  const [found, possible] = [0, 0].map(() => new Float64Array(subject.values.length));
  for (const [k, { layout, profile, fingerprints }] of sources.entries()) {
    if (!profile || !fingerprints) continue;
    const data = readSourceColumns(
      loaded[k],
      profile.columns.map(({ feature }) => feature),
    );
    const addBits = (totals: Float64Array, rows: number[], bits: number): void => {
      for (const sample of new Set(rows.map((row) => data.samples[row]))) totals[sample] += bits;
    };
    addBits(
      found,
      matchSketches(computeSketches(data.columns, profile.columns, layout.kind === "table"), fingerprints.sketches),
      SUFFICIENT_BITS,
    );
    const rows = getRows(data, profile, subject);
    for (const { compared, matched, evidence, isSignificant, includesId } of matchBlocks(rows, fingerprints.blocks)) {
      sharesIds ||= isSignificant && includesId;
      addBits(found, matched, evidence);
      addBits(possible, compared, evidence);
    }
  }
  const isMatched = Array.from(
    found,
    (bits, sample) => bits > 0 && bits >= Math.min(SUFFICIENT_BITS, SUFFICIENT_FRACTION * possible[sample]),
  );
  return { isMatched, sharesIds };
}
