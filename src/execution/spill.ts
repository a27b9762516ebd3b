import { type ChildProcess, spawn } from "node:child_process";
import { existsSync, lstatSync, mkdtempSync, readdirSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { closeFeatureFiles } from "../io/feature-store.ts";
import { processState, processTag } from "./processes.ts";

const PREFIX = "brainfold-spill";
const TMPFS = 0x01021994;
/** Its input closes when its parent ends, however that happens. */
const JANITOR = `process.on("SIGTERM", () => {}).stdin.resume().on("close", () =>
  require("node:fs").rmSync(process.argv[1], { recursive: true, force: true }))`;

/** Some systems keep /tmp in memory, where spilling would save none. */
function diskFolder(): string {
  const inMemory = !process.env.TMPDIR && statfsSync(tmpdir()).type === TMPFS;
  return inMemory && existsSync("/var/tmp") ? "/var/tmp" : tmpdir();
}

/** A scheduler can kill a run together with its janitor. */
function removeAbandoned(parent: string): void {
  for (const name of readdirSync(parent)) {
    const [prefix, tag] = name.split(".");
    if (prefix !== PREFIX || !tag || processState(tag) !== "ended") continue;
    const path = join(parent, name);
    if (lstatSync(path, { throwIfNoEntry: false })?.uid === process.getuid?.())
      rmSync(path, { recursive: true, force: true });
  }
}

/** A private folder for features that do not fit in memory. It is made on first use and does not outlive the process. */
export class SpillFolder {
  private made?: { path: string; janitor: ChildProcess };

  path(): string {
    if (!this.made) {
      const parent = diskFolder();
      removeAbandoned(parent);
      const path = mkdtempSync(join(parent, `${PREFIX}.${processTag()}.`));
      const janitor = spawn(process.execPath, ["-e", JANITOR, path], {
        detached: true,
        stdio: ["pipe", "ignore", "ignore"],
        windowsHide: true,
      });
      // Without a janitor the run can go on: `remove` and `removeAbandoned` remain.
      janitor.on("error", () => {}).unref();
      this.made = { path, janitor };
    }
    return this.made.path;
  }

  /** NFS cannot remove a directory whose files are open, so the worker threads must have exited. */
  remove(): void {
    if (!this.made) return;
    closeFeatureFiles(this.made.path);
    try {
      rmSync(this.made.path, { recursive: true, force: true, maxRetries: 3 });
    } catch {
      // The janitor tries again. A temporary directory must not fail a finished command.
    }
    this.made.janitor.stdin?.destroy();
  }
}
