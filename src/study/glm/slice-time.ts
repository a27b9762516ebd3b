import { basename } from "node:path";
import { type Claim, type Metadata, secondsIn } from "../../io/bids/metadata.ts";
import { identify } from "../../io/bids/outputs.ts";
import type { ImageHeader } from "../../io/nifti/header.ts";
import { mean } from "../../numeric/vector.ts";
import { InputError } from "../../problems.ts";
import type { GlmDocument } from "./schema.ts";

const AGREEMENT_SECONDS = 0.05;

/** What a run's files say. `own` describes the image, and `raw` the run before fMRIPrep. */
interface Evidence {
  bold: string;
  tr: number;
  header: ImageHeader;
  own: Metadata;
  raw: Metadata;
}

function withinVolume({ seconds, source }: Claim, field: string, tr: number): number {
  if (seconds >= 0 && seconds <= tr) return seconds;
  const message = `${field} comes to ${seconds}, outside the TR of ${tr} s.`;
  throw new InputError({ code: "bad-slice-time", file: source, message, remedy: "Correct it, in seconds." });
}

/** The mean of the slices' times, where a sidecar lists them. */
function meanSliceTime(metadata: Metadata): Claim | undefined {
  const { value, file = "" } = metadata.get("SliceTiming") ?? {};
  return Array.isArray(value) && value.length > 1 ? { seconds: mean(value.map(Number)), source: file } : undefined;
}

/** Slices that were not shifted lie on both sides of the middle of the acquisition, which a silent gap may follow. */
function middleOfAcquisition({ tr, own, raw }: Evidence): number {
  const slices = meanSliceTime(own) ?? meanSliceTime(raw);
  if (slices) return withinVolume(slices, "The mean of SliceTiming", tr);
  const delay = secondsIn(own, "DelayTime") ?? secondsIn(raw, "DelayTime");
  return (tr - (delay ? withinVolume(delay, "DelayTime", tr) : 0)) / 2;
}

/** The moment that each volume stands for, as a fraction of the TR. */
export function sliceTimeRef(document: GlmDocument, evidence: Evidence): number {
  const { bold, tr, header, own, raw } = evidence;
  const [stated, place] = [document.value.slice_time_ref, document.at("slice_time_ref")];
  const corrected = own.get("SliceTimingCorrected")?.value;
  // fMRIPrep records the moment to which it shifted every slice as StartTime.
  const start = corrected === false ? undefined : secondsIn(own, "StartTime");
  if (start) {
    const seconds = withinVolume(start, "StartTime", tr);
    if (stated === undefined || Math.abs(stated * tr - seconds) <= AGREEMENT_SECONDS) return seconds / tr;
    const message = `This puts each volume at ${stated * tr} s, but StartTime is ${seconds} s in ${start.source}.`;
    throw new InputError({ ...place, code: "slice-time-conflict", message, remedy: "Remove the key." });
  }
  if (stated !== undefined) return stated;
  if (corrected === false) return middleOfAcquisition(evidence) / tr;
  // nifti1.h: volume m is at toffset + m TR. Beyond one TR, it counts volumes that were dropped.
  const { timeOffset = 0 } = header;
  if (timeOffset > 0 && timeOffset < tr) return timeOffset / tr;
  // Older versions of fMRIPrep corrected whatever had SliceTiming, and recorded nothing.
  if (corrected || meanSliceTime(raw)) {
    throw new InputError({
      ...place,
      code: "no-slice-time",
      message: `The runs ${corrected ? "are" : "may be"} slice-time corrected, but no StartTime says to which moment.`,
      remedy:
        "Set slice_time_ref to it, as a fraction of the TR: 0 for the first slice, 0.5 for the middle (fMRIPrep's default).",
    });
  }
  // fMRIPrep either left the slices alone or shifted them to the middle.
  return meanSliceTime(own) || identify(basename(bold)) ? middleOfAcquisition(evidence) / tr : 0;
}
