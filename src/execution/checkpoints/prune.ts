import { lstatSync, rmSync } from "node:fs";
import { join } from "node:path";
import { namesIn } from "../../io/files.ts";

/** Until then, a change of settings that is undone finds its hours of work again. */
const KEPT_MILLISECONDS = 30 * 24 * 3600 * 1000;

/** Removes the folders of journals under `parent` that are not `inUse`, and in which no run has worked for long. */
export function pruneJournals(parent: string, inUse: ReadonlySet<string>): void {
  for (const folder of namesIn(parent).map((name) => join(parent, name))) {
    if (!inUse.has(folder) && Date.now() - lstatSync(folder).mtimeMs > KEPT_MILLISECONDS)
      rmSync(folder, { recursive: true, force: true });
  }
}
