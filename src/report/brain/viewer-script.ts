import { readFile } from "node:fs/promises";

/** The browser's program, which scripts/build-viewer.js writes beside the bundles. */
export function readViewerScript(): Promise<string> {
  return readFile(new URL("./viewer.js", import.meta.url), "utf8");
}
