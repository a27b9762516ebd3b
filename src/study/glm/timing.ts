import type { Timing } from "../../fmri/design.ts";
import { readMetadata } from "../../io/bids/metadata.ts";
import type { ImageHeader } from "../../io/nifti/header.ts";
import { InputError } from "../../problems.ts";
import { repetitionTime } from "./repetition-time.ts";
import type { ListedRun } from "./runs/run.ts";
import type { GlmDocument } from "./schema.ts";
import { sliceTimeRef } from "./slice-time.ts";
import { cutoffOf } from "./spec.ts";

export async function timingOf(document: GlmDocument, run: ListedRun, header: ImageHeader): Promise<Timing> {
  const [own, raw] = await Promise.all([run.sidecars, run.rawSidecars].map(readMetadata));
  const uneven = own.get("VolumeTiming") ?? raw.get("VolumeTiming");
  if (uneven) {
    throw new InputError({
      code: "uneven-volumes",
      file: uneven.file,
      message: "Runs with VolumeTiming have no one TR, and are not supported.",
    });
  }
  if (header.volumeCount < 3) {
    const message = `A run is a 4D image, but this holds only ${header.volumeCount === 1 ? "one volume" : "two volumes"}.`;
    throw new InputError({
      code: "image-volumes",
      file: run.bold,
      message,
      remedy: "Join the run's volumes into one file.",
    });
  }
  const tr = repetitionTime(document, run, header, [own, raw]);
  const cutoff = cutoffOf(document.value);
  if (cutoff <= 4 * tr) {
    const message = `A cut-off of ${cutoff} s would filter out the response itself.`;
    throw new InputError({
      ...document.at("high_pass"),
      code: "bad-high-pass",
      message,
      remedy: "Give seconds, not hertz: 128 is usual.",
    });
  }
  return {
    scans: header.volumeCount,
    tr,
    sliceTimeRef: sliceTimeRef(document, { bold: run.bold, tr, header, own, raw }),
  };
}
