import { join } from "node:path";
import { safeFileNames } from "../execution/folder/file-names.ts";
import type { Provenance } from "../results/types.ts";
import type { Output } from "./environment.ts";
import { provenanceOf } from "./provenance.ts";

export const RUN_FILES = [
  "results.json",
  "predictions.tsv",
  "report.html",
  "model.brainfold",
  "features.tsv",
  "clusters.tsv",
];

const TOP_LEVEL = [...RUN_FILES, "regions.tsv", "maps", "figures"];

/** The folder of each value of `each`, the same for every command. */
export const memberFolders = (values: string[]): string[] => safeFileNames(values, TOP_LEVEL);

export const inFolder = (output: Output, folder: string): Output => ({
  folder: output.folder && join(output.folder, folder),
  write: (path, data) => output.write(`${folder}/${path}`, data),
  reserve: (paths) => output.reserve(paths.map((path) => `${folder}/${path}`)),
  publishInterim: () => output.publishInterim().then((directory) => directory && join(directory, folder)),
});

export function provenanceOfMembers(members: Provenance[]): Provenance {
  const [{ study: resolved }] = members;
  const checksums = Object.fromEntries(members.flatMap((member) => Object.entries(member.checksums)));
  return provenanceOf(
    { resolved, checksums, notes: [...new Set(members.flatMap(({ notes }) => notes))] },
    resolved.seed as number,
  );
}
