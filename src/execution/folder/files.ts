import { lstatSync, readFileSync, renameSync, rmdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { unlessMissing } from "../../io/files.ts";

/** Where Brainfold keeps its own records inside an output folder. */
export const STATE_FOLDER = ".brainfold";

export const statePath = (folder: string, ...parts: string[]): string => join(folder, STATE_FOLDER, ...parts);

export const linesOf = (file: string): string[] => unlessMissing(() => readFileSync(file, "utf8").split("\n")) ?? [];

export const isInsideOutput = (path: string): boolean =>
  path.split("/").every((part) => !/^\.{0,2}$|[\\\p{Cc}]/u.test(part) && part !== STATE_FOLDER);

/** `a/b/c` gives `a/b` and `a`. */
const listParents = (path: string): string[] =>
  path.includes("/") ? [dirname(path), ...listParents(dirname(path))] : [];

/** A parent of the relative `path` that is a file, or a symbolic link that could lead outside `directory`. */
export function findBlockedParent(directory: string, path: string): string | undefined {
  return listParents(path).find(
    (parent) => unlessMissing(() => lstatSync(join(directory, parent)))?.isDirectory() === false,
  );
}

/** Removes the empty parents of the relative `paths`, up to but excluding `directory`. */
export function removeEmptyParents(directory: string, paths: readonly string[]): void {
  // Descending order puts each directory before its parent.
  for (const parent of [...new Set(paths.flatMap(listParents))].sort().reverse()) {
    try {
      rmdirSync(join(directory, parent));
    } catch {
      // The directory has other entries, or is in use.
    }
  }
}

/** For state files, which have one writer at a time. */
export function writeFileAtomically(file: string, text: string): void {
  writeFileSync(`${file}.new`, text);
  renameSync(`${file}.new`, file);
}
