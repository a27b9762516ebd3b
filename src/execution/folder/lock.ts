import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { namesIn, unlessMissing } from "../../io/files.ts";
import { InputError } from "../../problems.ts";
import { MachineError } from "../failure.ts";
import { partName, type Shard } from "../option-values.ts";
import { processState, processTag } from "../processes.ts";
import { statePath } from "./files.ts";

const BEAT_MILLISECONDS = 3000;
/** Longer than NFS clients cache a file's times by default. */
const SILENT_MILLISECONDS = 90_000;
const WHOLE = partName();

export interface LockOptions {
  shard?: Shard;
  signal?: AbortSignal;
  note: (text: string) => void;
}

/** Reading the file first makes an NFS client fetch its times afresh. */
const lastBeat = (file: string): number | undefined =>
  unlessMissing(() => readFileSync(file) && statSync(file).mtimeMs);

/**
 * Each run announces itself in a file of its own and then looks for others, so two can never both go ahead, and no
 * file locking is asked of a shared file system. A run on another machine shows that it lives by rewriting its file.
 */
export class FolderLock {
  readonly file: string;
  private readonly locks: string;
  private readonly part: string;
  private heartbeat?: NodeJS.Timeout;

  constructor(
    private readonly folder: string,
    private readonly options: LockOptions,
  ) {
    this.locks = statePath(folder, "locks");
    this.part = partName(options.shard);
    this.file = join(this.locks, `${this.part}.${processTag()}.${randomUUID()}`);
  }

  /** Writes nothing, so it sees only the runs of this machine. */
  refuseIfBusy(): void {
    const running = this.rivals().find(({ state }) => state === "running");
    if (running) throw this.busy(running.file);
  }

  async acquire(): Promise<void> {
    mkdirSync(this.locks, { recursive: true });
    try {
      this.beat("wx");
      for (const { file, state } of this.rivals()) {
        if (state === "running" || (state === "elsewhere" && (await this.stillBeats(file)))) throw this.busy(file);
        rmSync(file, { force: true });
      }
    } catch (error) {
      this.release();
      throw error;
    }
    this.heartbeat = setInterval(() => {
      try {
        this.beat("r+");
      } catch {
        // A lost lock or a full disk is reported at the next write.
      }
    }, BEAT_MILLISECONDS).unref();
  }

  isHeld(): boolean {
    return existsSync(this.file);
  }

  /** A run that was suspended for long may have been taken for dead. */
  assertHeld(): void {
    if (!this.isHeld())
      throw new MachineError(`${this.folder} was removed, or taken over by another run, while this one was working.`);
  }

  release(): void {
    clearInterval(this.heartbeat);
    rmSync(this.file, { force: true });
  }

  private beat(flag: "wx" | "r+"): void {
    writeFileSync(this.file, `process ${process.pid} on ${hostname()}`, { flag });
  }

  private rivals(): { file: string; state: ReturnType<typeof processState> }[] {
    return namesIn(this.locks).flatMap((name) => {
      const [part, tag] = name.split(".");
      const file = join(this.locks, name);
      const clashes = part === this.part || part === WHOLE || this.part === WHOLE;
      return part && tag && clashes && file !== this.file ? [{ file, state: processState(tag) }] : [];
    });
  }

  /** Both times come from the file server, so the machines' clocks need not agree. */
  private async stillBeats(rival: string): Promise<boolean> {
    const first = lastBeat(rival);
    for (let waits = 0; ; waits++) {
      const latest = lastBeat(rival);
      if (latest === undefined) return false;
      if (latest !== first) return true;
      this.beat("r+");
      if (Math.abs(statSync(this.file).mtimeMs - latest) > SILENT_MILLISECONDS) return false;
      if (waits === 0) this.options.note("Waiting to see whether a run on another machine still uses the folder.");
      await sleep(BEAT_MILLISECONDS / 10);
      this.options.signal?.throwIfAborted();
    }
  }

  private busy(rival: string): InputError {
    const holder = unlessMissing(() => readFileSync(rival, "utf8"));
    return new InputError({
      code: "folder-in-use",
      file: this.folder,
      message: `Another run is using this folder${holder ? ` (${holder})` : ""}.`,
      remedy: "Wait for it to end, or choose another folder with --out.",
    });
  }
}
