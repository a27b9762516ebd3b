import { lstatSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { InputError } from "../../problems.ts";
import { explainFailure } from "../failure.ts";
import { assertWritableDirectory, explainDirectoryError } from "./conflicts.ts";
import { STATE_FOLDER } from "./files.ts";
import { removeMarker, swapFiles } from "./swap.ts";

/**
 * Creates all of `files`, given as text by name, in `directory`, or none of them. They are the user's to edit, so no
 * manifest records them and an existing file is never overwritten.
 */
export function createFiles(directory: string, command: string, files: ReadonlyMap<string, string>): void {
  assertWritableDirectory(resolve(directory));
  const problems = [...files.keys()]
    .map((name) => join(directory, name))
    .filter((file) => lstatSync(file, { throwIfNoEntry: false }))
    .map((file) => ({
      code: "cannot-write",
      file,
      message: "This file exists, and is never overwritten.",
      remedy: "Rename or delete it, or choose another directory with --out.",
    }));
  if (problems.length > 0) throw new InputError(problems);

  let stagingDirectory: string | undefined;
  try {
    mkdirSync(directory, { recursive: true });
    stagingDirectory = mkdtempSync(join(directory, `${STATE_FOLDER}-${command}-`));
    for (const [name, text] of files) writeFileSync(join(stagingDirectory, name), text);
    const backupDirectory = join(stagingDirectory, "replaced");
    swapFiles({ directory, command, stagingDirectory, backupDirectory, removed: [], added: [...files.keys()] });
    removeMarker(directory, command);
  } catch (error) {
    throw explainFailure(explainDirectoryError(directory, error));
  } finally {
    if (stagingDirectory) rmSync(stagingDirectory, { recursive: true, force: true });
  }
}
