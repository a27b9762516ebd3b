import { accessSync, constants, existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, unlessMissing } from "../../io/files.ts";
import { InputError } from "../../problems.ts";

const PATH_ERROR_CODES = ["EACCES", "EPERM", "EROFS", "ENOENT", "ENOTDIR", "EEXIST", "ENAMETOOLONG", "ELOOP", "EINVAL"];

export function createDirectoryError(directory: string, reason: string): InputError {
  return new InputError({
    code: "unwritable-folder",
    file: directory,
    message: `This cannot be the output directory: ${reason}.`,
    remedy: "Choose another with --out.",
  });
}

/** Converts an error that the path of `directory` caused into an InputError. Other errors pass unchanged. */
export const explainDirectoryError = (directory: string, error: unknown): unknown =>
  PATH_ERROR_CODES.includes(errorCode(error) ?? "") ? createDirectoryError(directory, (error as Error).message) : error;

/** Throws an InputError unless the absolute path `directory` is a writable directory, or can be created as one. */
export function assertWritableDirectory(directory: string): void {
  try {
    let ancestor = directory;
    while (!unlessMissing(() => lstatSync(ancestor)) && ancestor !== dirname(ancestor)) ancestor = dirname(ancestor);
    const subject = ancestor === directory ? "it" : ancestor;
    if (!existsSync(ancestor)) throw createDirectoryError(directory, `${subject} is a broken link, or is not mounted`);
    if (!statSync(ancestor).isDirectory()) throw createDirectoryError(directory, `${subject} is a file`);
    accessSync(ancestor, constants.W_OK | constants.X_OK);
  } catch (error) {
    throw explainDirectoryError(directory, error);
  }
}

/** Throws an InputError that lists `paths`, if there are any: `command` would overwrite or delete them. */
export function refuseForeignFiles(
  directory: string,
  command: string,
  paths: readonly string[],
  hasState = true,
): void {
  if (paths.length === 0) return;
  const cause = hasState
    ? `\`brainfold ${command}\` did not write it, or it has been modified since.`
    : `nothing shows that \`brainfold ${command}\` wrote it. The directory has no hidden \`.brainfold\` directory, which lists the outputs and which a copy such as \`cp -r results/*\` omits.`;
  throw new InputError(
    [...new Set(paths)].map((path) => ({
      code: "foreign-file",
      file: join(directory, path),
      message: `This is in the way: ${cause}`,
      remedy: "Move or rename it, or choose another directory with --out.",
    })),
  );
}

/** Undefined where `path` names no accessible file. */
function resolveRealPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

/** Returns a function that throws an InputError if any of its `inputFiles` resolves to one of `outputFiles`. */
export function createInputGuard(outputFiles: readonly string[]): (inputFiles: readonly string[]) => void {
  const realOutputFiles = new Set(outputFiles.flatMap((file) => resolveRealPath(file) ?? []));
  return (inputFiles) => {
    if (realOutputFiles.size === 0) return;
    const realInputFiles = new Set(inputFiles.flatMap((file) => resolveRealPath(file) ?? []));
    const problems = [...realInputFiles.intersection(realOutputFiles)].map((file) => ({
      code: "input-in-output",
      file,
      message: "This input is an earlier output in the same directory, so this command would replace or delete it.",
      remedy: "Choose another directory with --out, or copy the file elsewhere and use the copy as the input.",
    }));
    if (problems.length > 0) throw new InputError(problems);
  };
}
