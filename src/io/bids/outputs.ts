/** The functional files in fMRIPrep's output folder, whatever its version called them. */
import { join } from "node:path";
import { listFolder } from "../files.ts";
import { type Entities, parseName } from "./names.ts";

export interface FmriprepFile {
  kind: "bold" | "mask" | "confounds";
  /** Relative to the output folder. */
  folder: string;
  name: string;
  /** Without `desc`. */
  entities: Entities;
}

/** Before version 1.2, names went on after `_bold`. Before 20.2, confounds were `regressors`. */
const ENDINGS: [FmriprepFile["kind"], RegExp][] = [
  ["bold", /_desc-preproc_bold\.nii(?:\.gz)?$|_bold(_space-[^_]+)?_preproc\.nii(?:\.gz)?$/],
  ["mask", /_desc-brain_mask\.nii(?:\.gz)?$|_bold(_space-[^_]+)?_brainmask\.nii(?:\.gz)?$/],
  ["confounds", /_desc-confounds_(?:timeseries|regressors)\.tsv$|_bold_confounds\.tsv$/],
];

/** Undefined for a file of no use to a GLM, or one that fMRIPrep did not write. */
export function identify(name: string): Pick<FmriprepFile, "kind" | "entities"> | undefined {
  for (const [kind, ending] of ENDINGS) {
    const match = ending.exec(name);
    const parsed = match && parseName(`${name.slice(0, match.index)}${match[1] ?? ""}_bold.nii`);
    if (parsed?.entities.has("sub") && parsed.entities.has("task")) return { kind, entities: parsed.entities };
  }
}

/** Links that lead nowhere are listed too, so that a file which git-annex has not fetched is named and not skipped. */
export function listOutputs(root: string): FmriprepFile[] {
  const order = new Intl.Collator("en", { numeric: true }).compare;
  const inside = (folder: string): string[] => listFolder(join(root, folder)).sort(order);
  const labelled = (folder: string, entity: string): string[] =>
    inside(folder).flatMap((name) => (name.startsWith(`${entity}-`) ? join(folder, name) : []));
  return labelled("", "sub")
    .flatMap((subject) => [subject, ...labelled(subject, "ses")])
    .map((above) => join(above, "func"))
    .flatMap((folder) =>
      inside(folder).flatMap((name, _, names) => {
        // SPM's users unpack a copy beside each image.
        const file = names.includes(`${name}.gz`) ? undefined : identify(name);
        return file && (file.entities.get("part") ?? "mag") === "mag" ? [{ ...file, folder, name }] : [];
      }),
    );
}
