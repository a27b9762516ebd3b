import { createHash } from "node:crypto";
import { appendFileSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../../io/files.ts";
import { findBlockedParent, isInsideOutput, linesOf, statePath, writeFileAtomically } from "./files.ts";

export const computeDigest = (data: string | Uint8Array): string => createHash("sha256").update(data).digest("hex");

const formatEntries = (digests: ReadonlyMap<string, string>): string =>
  [...digests].map(([path, digest]) => `${digest}  ${path}\n`).join("");

/**
 * The files that one command has written to an output directory, with their SHA-256 digests. A file is recorded before
 * it appears, so after a kill a path can have two digests, and either version is recognised.
 */
export class Manifest {
  private readonly file: string;
  private readonly digests = new Map<string, Set<string>>();

  constructor(
    private readonly directory: string,
    command: string,
  ) {
    this.file = statePath(directory, `${command}.manifest`);
    for (const line of linesOf(this.file)) {
      const [, digest, path] = /^([\da-f]{64}) {2}(.+)$/s.exec(line) ?? [];
      if (path && isInsideOutput(path)) this.digests.getOrInsert(path, new Set()).add(digest);
    }
  }

  /** The recorded paths that exist, in the order in which they were written. */
  listExistingPaths(): string[] {
    return [...this.digests.keys()].filter((path) => this.exists(path) && !findBlockedParent(this.directory, path));
  }

  has(path: string): boolean {
    return this.digests.has(path);
  }

  exists(path: string): boolean {
    return unlessMissing(() => lstatSync(join(this.directory, path))) !== undefined;
  }

  /** Whether something exists at `path` other than a regular file with a recorded digest. */
  isModified(path: string): boolean {
    const file = join(this.directory, path);
    const isRecorded = (): boolean | undefined => this.digests.get(path)?.has(computeDigest(readFileSync(file)));
    return unlessMissing(() => !(lstatSync(file).isFile() && isRecorded())) ?? false;
  }

  append(digests: ReadonlyMap<string, string>): void {
    // The leading newline terminates any line that a full disk has truncated.
    appendFileSync(this.file, `\n${formatEntries(digests)}`);
    for (const [path, digest] of digests) this.digests.getOrInsert(path, new Set()).add(digest);
  }

  /** Replaces the file's entries with `digests`. */
  rewrite(digests: ReadonlyMap<string, string>): void {
    writeFileAtomically(this.file, formatEntries(digests));
  }
}
