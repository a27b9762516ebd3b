import { join } from "node:path";
import { glm } from "../../src/index.ts";
import type { Study } from "../../src/study/study.ts";
import { dataFile, recordsOf } from "./studies.ts";

const mask = (): string => dataFile("haxby2001", "masks", "1slice.nii.gz");

/** Single volumes as they were scanned, without detrending. */
export const haxbyVolumes = (): Study => ({
  samples: recordsOf(dataFile("haxby2001", "volumes.tsv")).map((row) => ({ participant_id: "sub-01", ...row })),
  where: { label: ["face", "house"] },
  target: "label",
  positive: "face",
  sources: { slice: { images: dataFile("haxby2001", "bold_1slice_allruns.nii.gz"), mask: mask() } },
  validation: { leave_out: "run" },
});

/** One GLM estimate for each block, written into `scratch`. */
export async function haxbyBlocks(scratch: string): Promise<Study> {
  const [folder, out] = [dataFile("haxby2001"), join(scratch, "haxby")];
  const [bold, events] = [join(folder, "{bold_1slice}"), join(folder, "{events}")];
  // These onsets seem to include the haemodynamic delay already, and stronger whitening amplifies that misfit.
  await glm(
    { samples: join(folder, "runs.tsv"), bold, events, mask: mask(), tr: 2.5, estimate: "trial", noise: "ar1" },
    { out, jobs: 1 },
  );
  return {
    samples: join(out, "samples.tsv"),
    target: "condition",
    sources: { slice: { images: join(out, "{image}"), mask: mask() } },
    validation: { leave_out: "run" },
  };
}
