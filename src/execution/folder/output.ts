import { existsSync, mkdirSync, readFileSync, rmSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { dirname, join, relative, resolve, sep } from "node:path";
import { errorCode, unlessMissing } from "../../io/files.ts";
import {
  assertWritableDirectory,
  createDirectoryError,
  createInputGuard,
  explainDirectoryError,
  refuseForeignFiles,
} from "./conflicts.ts";
import { findBlockedParent, isInsideOutput, removeEmptyParents, statePath, writeFileAtomically } from "./files.ts";
import { FolderLock, type LockOptions } from "./lock.ts";
import { computeDigest, Manifest } from "./manifest.ts";
import { getMarkerFile, removeMarker, swapFiles } from "./swap.ts";

export interface Output {
  /** Absolute. Absent where nothing is to be written, and then the methods do nothing. */
  readonly folder: string | undefined;
  /** Stages a file, which appears when the command succeeds. `path` is relative to `folder`, with `/` separators. */
  write(path: string, data: string | Uint8Array): Promise<void>;
  /** Throws now the InputError that writing these paths would throw later. Creates nothing. */
  reserve(paths: string[]): void;
  /**
   * Moves the staged files into `folder` before the command ends, and marks it as incomplete, unless that would replace
   * a complete analysis. Returns the directory that then holds them.
   */
  publishInterim(): Promise<string | undefined>;
}

/** What the results come from, where the folder's name does not say. */
export interface Origin {
  name: string;
  /** Of the contents, which identifies an origin that has moved. */
  checksum?: string;
  mayReplaceOthers: boolean;
}

const getOriginFile = (directory: string, command: string): string => statePath(directory, `${command}.origin`);

/** The name and the checksum, as the lines of the origin file. */
const readOriginLines = (directory: string, command: string): string[] =>
  unlessMissing(() => readFileSync(getOriginFile(directory, command), "utf8"))?.split("\n") ?? [];

/** The `Origin.name` of the files of `command`: empty if they have no origin, and undefined if there is no record. */
export const readOrigin = (directory: string, command: string): string | undefined =>
  readOriginLines(directory, command).at(0);

/**
 * One command's transaction on an output directory: `write` stages files, and `commit` swaps them for the command's
 * previous files. The directory is created and locked on first use.
 */
export class OutputFolder implements Output {
  readonly folder: string;
  private readonly stagingDirectory: string;
  private readonly lock: FolderLock;
  private readonly writes: Promise<void>[] = [];
  /** Digests by path, in the order of the writes. */
  private readonly staged = new Map<string, string>();
  private readonly published = new Map<string, string>();
  /** Whether the state directory existed before this command. */
  private readonly hadState: boolean;
  private manifest: Manifest;
  /** The files of earlier runs that are still in the directory. */
  private previousPaths: string[];
  private inputGuard?: (inputFiles: readonly string[]) => void;
  /** The topmost directory that `open` created. */
  private createdDirectory?: string;
  private opening?: Promise<void>;
  private closed = false;

  constructor(
    folder: string,
    private readonly command: string,
    private readonly options: LockOptions & { onWrite?: (file: string) => void; origin?: Origin },
  ) {
    this.folder = resolve(folder);
    this.stagingDirectory = statePath(this.folder, "partial");
    this.lock = new FolderLock(this.folder, options);
    assertWritableDirectory(this.folder);
    this.lock.refuseIfBusy();
    this.hadState = existsSync(statePath(this.folder));
    this.manifest = new Manifest(this.folder, command);
    this.previousPaths = this.manifest.listExistingPaths();
    this.refuseOtherOrigin();
    // Even one that this run would not overwrite: it would remain among the files of another analysis.
    this.refuseModified(this.previousPaths);
  }

  get hasWrites(): boolean {
    return this.writes.length > 0;
  }

  get hasPreviousFiles(): boolean {
    return this.previousPaths.length > 0;
  }

  reserve(paths: string[]): void {
    const foreignPaths = paths.flatMap(
      (path) =>
        findBlockedParent(this.folder, path) ?? (!this.manifest.has(path) && this.manifest.exists(path) ? path : []),
    );
    refuseForeignFiles(this.folder, this.command, foreignPaths, this.hadState);
  }

  /** Throws an InputError if `commit` would replace or delete any of `inputFiles`. */
  protectInputs(inputFiles: readonly string[]): void {
    this.inputGuard ??= createInputGuard(this.previousPaths.map((path) => join(this.folder, path)));
    this.inputGuard(inputFiles);
  }

  write(path: string, data: string | Uint8Array): Promise<void> {
    // Shards share the folder, so they keep to their checkpoints.
    if (this.options.shard) return Promise.resolve();
    const writing = this.stageFile(path, data);
    this.writes.push(writing);
    return writing;
  }

  async open(): Promise<void> {
    this.options.signal?.throwIfAborted();
    if (this.closed) throw new Error("The command has ended, and its output folder is closed.");
    this.opening ??= this.acquireDirectory();
    await this.opening;
    this.lock.assertHeld();
  }

  async publishInterim(): Promise<string> {
    await this.flushWrites();
    if (this.hasPreviousFiles && !existsSync(getMarkerFile(this.folder, this.command))) return this.stagingDirectory;
    this.publishStagedFiles();
    return this.folder;
  }

  /** Replaces the command's previous files with those written. With `keepMarker`, the directory stays incomplete. */
  async commit(keepMarker = false): Promise<void> {
    await this.flushWrites();
    this.publishStagedFiles();
    this.manifest.rewrite(this.published);
    if (!keepMarker) removeMarker(this.folder, this.command);
    for (const path of this.published.keys()) this.options.onWrite?.(join(this.folder, path));
  }

  /** Discards the files that are still staged, and releases the lock. */
  async close(): Promise<void> {
    this.closed = true;
    const [{ status }] = await Promise.allSettled([this.opening, ...this.writes]);
    if (!this.opening || status === "rejected") return;
    try {
      if (!this.options.shard && this.lock.isHeld()) this.removeStagingDirectory();
    } finally {
      this.lock.release();
    }
    // A refused first run leaves no directory. Shards skip this, since another may be creating its lock.
    if (!this.createdDirectory || this.options.shard) return;
    const root = dirname(this.createdDirectory);
    removeEmptyParents(root, [relative(root, this.lock.file).replaceAll(sep, "/")]);
  }

  private async acquireDirectory(): Promise<void> {
    try {
      this.createdDirectory = mkdirSync(statePath(this.folder), { recursive: true });
      await this.lock.acquire();
    } catch (error) {
      throw explainDirectoryError(this.folder, error);
    }
    if (this.options.shard) return;
    try {
      // Another run may have committed, or have been killed, since the constructor read the directory.
      this.manifest = new Manifest(this.folder, this.command);
      this.previousPaths = this.manifest.listExistingPaths();
      this.refuseOtherOrigin();
      this.removeStagingDirectory();
    } catch (error) {
      this.lock.release();
      throw error;
    }
  }

  private removeStagingDirectory(): void {
    rmSync(this.stagingDirectory, { recursive: true, force: true });
  }

  private async stageFile(path: string, data: string | Uint8Array): Promise<void> {
    if (!isInsideOutput(path)) throw new Error(`${JSON.stringify(path)} is not a path inside the output folder.`);
    await this.open();
    this.reserve([path]);
    const stagedFile = join(this.stagingDirectory, path);
    this.staged.delete(path);
    try {
      mkdirSync(dirname(stagedFile), { recursive: true });
      await writeFile(stagedFile, data);
    } catch (error) {
      throw errorCode(error) ? Object.assign(error as Error, { path: join(this.folder, path) }) : error;
    }
    this.staged.set(path, computeDigest(data));
  }

  private async flushWrites(): Promise<void> {
    await Promise.all(this.writes);
    await this.open();
  }

  private publishStagedFiles(): void {
    const { folder: directory, command, manifest, stagingDirectory } = this;
    const added = [...this.staged.keys()];
    const removed = [...new Set([...this.previousPaths, ...added])].filter((path) => manifest.exists(path));
    // The user may have added or edited a file during the run.
    this.reserve([...added, ...removed]);
    this.refuseModified(removed);
    this.lock.assertHeld();
    manifest.append(this.staged);
    const backupDirectory = statePath(directory, "replaced");
    swapFiles({ directory, command, stagingDirectory, backupDirectory, removed, added });
    const { name = "", checksum } = this.options.origin ?? {};
    writeFileAtomically(getOriginFile(directory, command), checksum ? `${name}\n${checksum}` : name);
    for (const [path, digest] of this.staged) {
      this.published.delete(path);
      this.published.set(path, digest);
    }
    this.staged.clear();
    this.previousPaths = [];
  }

  private refuseModified(paths: string[]): void {
    const modifiedPaths = paths.filter((path) => this.manifest.isModified(path));
    refuseForeignFiles(this.folder, this.command, modifiedPaths);
  }

  private refuseOtherOrigin(): void {
    const { origin } = this.options;
    if (!origin || origin.mayReplaceOthers || !this.hasPreviousFiles) return;
    const [previousName, previousChecksum] = readOriginLines(this.folder, this.command);
    const hasMoved = previousChecksum !== undefined && previousChecksum === origin.checksum;
    if (previousName && previousName !== origin.name && !hasMoved)
      throw createDirectoryError(this.folder, `it holds the results of ${previousName}`);
  }
}
