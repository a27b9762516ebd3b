/** Finds one person under several ids that differ by a session. */
import { isConstantIn } from "../../inference/partitions.ts";
import { listSome } from "../../io/suggest.ts";
import { pick } from "../../numeric/vector.ts";
import type { Inputs } from "../inputs.ts";
import type { People } from "./people.ts";

/** As in BIDS (`ses-2`), OASIS (`MR2`, `MR_d0129`), ADNI (`m12`) and FreeSurfer (`tp2`), or a date. */
const SESSION = [
  /ses(?:sion)?[ _-]?[a-z\d]+/,
  /(?:mri?(?:_d)?|visit|scan|run|wave|time(?:point)?|tp|fu|month|week|year|[vtmwy])[ _-]?\d+[a-z]?/,
  /bl|baseline|fu|follow[ _-]?up|pre|post|(?:re)?test|rescan/,
  /(?<!\d)(?:19|20)\d\d-?[01]\d-?[0-3]\d/,
]
  .map(({ source }) => source)
  .join("|");
/** Captures what precedes the first session that follows a number. */
const PERSON_STEM = new RegExp(`^(.*?\\d.*?)[ _.-]?(?<![a-z])(?:${SESSION})(?:[ _.-].*)?$`, "i");
const MAX_SESSION_COUNT = 12;

export function checkSessionSuffixes(inputs: Inputs, { subject, groupBy }: People): void {
  const ids = subject.levels ?? [];
  const stems = ids.map((id) => PERSON_STEM.exec(id)?.[1] ?? id);
  if (new Set(stems).size === ids.length) return;
  const countIds = (samples: number[]): number => new Set(pick(subject.values, samples)).size;
  const groups = [...Map.groupBy(subject.values.keys(), (sample) => stems[subject.values[sample]]).values()];
  const largestCount = groups.reduce((count, samples) => Math.max(count, countIds(samples)), 0);
  // Few stems with many ids each are sites, and the suffix numbers their people.
  if (largestCount > Math.min(MAX_SESSION_COUNT, groups.length)) return;
  const split = groups.filter(
    (samples) => countIds(samples) > 1 && !groupBy.some((column) => isConstantIn(column, samples)),
  );
  if (!split.length) return;
  const examples = split.map((samples) =>
    [...new Set(samples.map((sample) => `"${ids[subject.values[sample]]}"`))].slice(0, 2).join(" and "),
  );
  inputs.refuseUnlessAllowed(
    ["samples"],
    "session-suffix",
    `These ids differ only by a session, so one person would be both trained on and tested: ${listSome(examples, 3)}.`,
    "Add a column with one id for each person, and name it in `subject` or in `validation.group_by`.",
  );
}
