import { lstatSync, readdirSync, statSync } from "node:fs";
import { basename, dirname } from "node:path";
import { InputError, type Problem } from "../problems.ts";
import { didYouMean } from "./suggest.ts";

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

const isAbsence = (error: unknown): boolean => errorCode(error) === "ENOENT" || errorCode(error) === "ENOTDIR";

export function unlessMissing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (isAbsence(error)) return undefined;
    throw error;
  }
}

export const namesIn = (folder: string): string[] => unlessMissing(() => readdirSync(folder).sort()) ?? [];

export function missingFile(file: string): Problem {
  let remedy: string | undefined;
  try {
    remedy = lstatSync(file, { throwIfNoEntry: false })
      ? "It is a link that leads nowhere. In a DataLad data set, fetch it with datalad get."
      : didYouMean(basename(file), readdirSync(dirname(file)));
  } catch {
    remedy = `There is no folder ${dirname(file)} either.`;
  }
  return { code: "missing-file", file, message: "There is no such file.", remedy };
}

/** Where the system will not let a file or folder be read, the input is at fault. Other errors pass unchanged. */
function asUnreadable(file: string, error: unknown): unknown {
  if (isAbsence(error)) return new InputError(missingFile(file));
  const { code, syscall, message } = error as NodeJS.ErrnoException;
  if (!syscall && code !== "ERR_INVALID_ARG_VALUE") return error;
  return new InputError({ code: "unreadable-file", file, message: `The file cannot be read: ${message}.` });
}

/** Calls `read` with the file's size. */
export async function readingFile<Result>(file: string, read: (bytes: number) => Promise<Result>): Promise<Result> {
  try {
    const stats = statSync(file);
    if (!stats.isFile())
      throw new InputError({ code: "not-a-file", file, message: "This is a folder or a device, not a file." });
    return await read(stats.size);
  } catch (error) {
    throw asUnreadable(file, error);
  }
}

/** The names in a folder of inputs, if there is one. */
export function listFolder(folder: string): string[] {
  try {
    return namesIn(folder);
  } catch (error) {
    throw asUnreadable(folder, error);
  }
}
