import { type Metadata, secondsIn } from "../../io/bids/metadata.ts";
import type { ImageHeader } from "../../io/nifti/header.ts";
import { InputError } from "../../problems.ts";
import type { ListedRun } from "./runs/run.ts";
import type { GlmDocument } from "./schema.ts";

const AGREEMENT_SECONDS = 1.01e-3;
/** What FSL, nibabel and some versions of fMRIPrep write where they do not know the TR, with or without a unit. */
const PLACEHOLDER_SECONDS = 1;

const isPlausible = (seconds: number): boolean => seconds >= 0.02 && seconds <= 60;

/** The one TR on which the settings, the sidecars and the header agree. */
export function repetitionTime(
  document: GlmDocument,
  { bold }: ListedRun,
  { timeStep }: ImageHeader,
  sidecars: Metadata[],
): number {
  const { tr, ignore_header_tr } = document.value;
  const stated = tr === undefined ? [] : [{ seconds: tr, source: document.file ?? "the settings" }];
  const claims = [...stated, ...sidecars.flatMap((metadata) => secondsIn(metadata, "RepetitionTime") ?? [])];
  for (const { seconds, source } of claims) {
    if (isPlausible(seconds)) continue;
    throw new InputError({ code: "bad-tr", file: source, message: `The TR is ${seconds}, but it must be in seconds.` });
  }
  const counts = timeStep?.unit && isPlausible(timeStep.seconds) && !ignore_header_tr;
  if (counts && (claims.length > 0 || timeStep.seconds !== PLACEHOLDER_SECONDS))
    claims.push({ seconds: timeStep.seconds, source: "the header" });
  if (claims.length === 0) {
    const step = timeStep && `${timeStep.seconds}${timeStep.unit ? " s" : ", with no unit,"}`;
    const doubt = counts ? "is what programs write where they do not know it" : "cannot be trusted";
    throw new InputError({
      code: "no-tr",
      file: bold,
      message: `Nothing states the TR.${step ? ` The header's step of ${step} ${doubt}.` : ""}`,
      remedy: `Set tr, in seconds.${counts ? " If it is not 1, set ignore_header_tr: true too." : ""}`,
    });
  }
  const [{ seconds: first }] = claims;
  if (claims.every(({ seconds }) => Math.abs(seconds - first) <= AGREEMENT_SECONDS)) return first;
  throw new InputError({
    code: "tr-conflict",
    file: bold,
    message: `The TR is ${claims.map(({ seconds, source }) => `${seconds} s in ${source}`).join(", but ")}.`,
    remedy: "Correct the wrong one. If it is the header's, set ignore_header_tr: true.",
  });
}
