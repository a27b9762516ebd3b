import { existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode } from "../../io/files.ts";
import { InputError } from "../../problems.ts";
import { removeEmptyParents } from "./files.ts";

/** Windows reports a file that another program holds open with any of these. */
const ACCESS_ERROR_CODES = ["EPERM", "EACCES", "EBUSY"];

export interface Swap {
  directory: string;
  command: string;
  /** Holds the `added` files, on the file system of `directory`. */
  stagingDirectory: string;
  /** Receives the `removed` files, until the swap has succeeded or has been rolled back. */
  backupDirectory: string;
  /** Relative paths, in the order in which the files were written. */
  removed: readonly string[];
  added: readonly string[];
}

/** The file that exists for as long as `directory` may hold only part of the output of `command`. */
export const getMarkerFile = (directory: string, command: string): string =>
  join(directory, `INCOMPLETE-${command}.txt`);

export const removeMarker = (directory: string, command: string): void =>
  rmSync(getMarkerFile(directory, command), { force: true });

const formatMarker = (command: string): string =>
  `\`brainfold ${command}\` is still running, or was interrupted: its files in this directory are incomplete.
If it is not running, repeat the command. It removes this file when it succeeds.
`;

function moveFile(source: string, destination: string): void {
  mkdirSync(dirname(destination), { recursive: true });
  renameSync(source, destination);
}

function explainMoveError(error: unknown, file: string): unknown {
  const code = errorCode(error) ?? "";
  if (!ACCESS_ERROR_CODES.includes(code)) return error;
  return new InputError({
    code: "unwritable-file",
    file,
    message: `This output file cannot be replaced (${code}).`,
    remedy: "Close any program that has it open, check the permissions of its directory, and repeat the command.",
  });
}

/**
 * Marks `directory` as incomplete, moves every `removed` file out, and then moves every `added` file in, so that files
 * of two analyses never coexist. A table that lists other files is written after them, so it leaves first and arrives
 * last. An error rolls everything back. On success the marker remains, for the caller to remove.
 *
 * It is synchronous, so that no signal handler runs between two moves.
 */
export function swapFiles({ directory, command, stagingDirectory, backupDirectory, removed, added }: Swap): void {
  const markerFile = getMarkerFile(directory, command);
  const wasMarked = existsSync(markerFile);
  const moves = [
    ...removed.toReversed().map((path) => ({ path, from: directory, to: backupDirectory })),
    ...added.map((path) => ({ path, from: stagingDirectory, to: directory })),
  ];
  const removeBackup = (): void => rmSync(backupDirectory, { recursive: true, force: true });
  let moveCount = 0;
  try {
    removeBackup();
    if (!wasMarked) writeFileSync(markerFile, formatMarker(command));
    for (const { path, from, to } of moves) {
      moveFile(join(from, path), join(to, path));
      moveCount++;
    }
  } catch (error) {
    // If the rollback throws too, the marker and the backup remain.
    for (const { path, from, to } of moves.slice(0, moveCount).reverse()) moveFile(join(to, path), join(from, path));
    removeEmptyParents(directory, added);
    if (!wasMarked) removeMarker(directory, command);
    removeBackup();
    throw explainMoveError(error, join(directory, moves[moveCount]?.path ?? ""));
  }
  removeEmptyParents(directory, removed);
  removeBackup();
}
