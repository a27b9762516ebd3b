import { pathIn } from "./document.ts";

/** Skips inline data (records, matrices and volumes), which can be large and are not paths. */
function listStrings(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.filter((item) => typeof item === "string");
  const isMapping = typeof value === "object" && value !== null && !ArrayBuffer.isView(value);
  return isMapping ? Object.values(value).flatMap(listStrings) : [];
}

/** The document's file, and each of its strings as a path: a superset of the files that it names, read or not. */
export function listNamedPaths(document: { value: unknown; folder: string; file?: string }): string[] {
  const paths = listStrings(document.value).map((text) => pathIn(document, text));
  return document.file === undefined ? paths : [document.file, ...paths];
}
