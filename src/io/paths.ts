/** Path arithmetic that agrees with the file system, where `link/..` is the parent of the link's target. */
import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, parse, relative, resolve } from "node:path";

/** The absolute path without symbolic links. Its last segments need not exist. */
function resolveLinks(path: string): string {
  if (existsSync(path) || dirname(path) === path) return realpathSync.native(path);
  return join(resolveLinks(dirname(path)), basename(path));
}

function getParent(directory: string): string {
  const isLink = existsSync(directory) && lstatSync(directory).isSymbolicLink();
  return isLink ? dirname(resolveLinks(directory)) : join(directory, "..");
}

/** `path` from `directory`. Unlike `join`, this follows a symbolic link before a `..`. */
export function resolvePath(directory: string, path: string): string {
  const combined = isAbsolute(path) ? path : `${directory}/${path}`;
  if (!combined.includes("..")) return isAbsolute(path) ? path : join(directory, path);
  const { root } = parse(combined);
  return combined
    .slice(root.length)
    .split(/[/\\]/)
    .reduce((current, segment) => (segment === ".." ? getParent(current) : join(current, segment)), root || ".");
}

/** The inverse of `resolvePath`, with forward slashes. It does not depend on how `directory` was reached. */
export function getRelativePath(directory: string, path: string): string {
  const lexical = relative(directory, path);
  if (!lexical.startsWith("..")) return lexical.replaceAll("\\", "/");
  const physical = relative(resolveLinks(directory), path);
  const isLexicalBetter =
    lexical.length < physical.length && resolve(resolvePath(directory, lexical)) === resolve(path);
  return (isLexicalBetter ? lexical : physical).replaceAll("\\", "/");
}
