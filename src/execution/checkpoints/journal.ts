import { createHash, randomUUID } from "node:crypto";
import { appendFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Deserializer, Serializer } from "node:v8";
import { namesIn } from "../../io/files.ts";
import { linesOf } from "../folder/files.ts";
import { partName, type Shard } from "../option-values.ts";

const FLUSH_MILLISECONDS = 250;

const checksum = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** The encoding that results already pass through between threads, so a replayed result is the very same value. */
function encode(unit: number, result: unknown): string {
  const serializer = new Serializer();
  serializer.writeHeader();
  serializer.writeValue([unit, result]);
  return serializer.releaseBuffer().toString("base64");
}

function decode(entry: string): [number, unknown] {
  const deserializer = new Deserializer(Buffer.from(entry, "base64"));
  deserializer.readHeader();
  return deserializer.readValue();
}

/** Every unit's result in the journals of a folder. Torn or damaged lines count as work not done. */
export function readJournals(folder: string): Map<number, unknown> {
  const results = new Map<number, unknown>();
  for (const name of namesIn(folder))
    for (const line of linesOf(join(folder, name))) {
      const [sum, entries = ""] = line.split(" ");
      if (sum === checksum(entries)) for (const entry of entries.split(",")) results.set(...decode(entry));
    }
  return results;
}

/** An append-only file with one writer, since appends from several machines can overwrite each other on NFS. */
export class Journal {
  private readonly file: string;
  private waiting: string[] = [];
  private flushed = 0;
  private timer?: NodeJS.Timeout;

  constructor(folder: string, shard?: Shard) {
    this.file = join(folder, `${partName(shard)}.${randomUUID()}`);
    mkdirSync(folder, { recursive: true });
    appendFileSync(this.file, "");
  }

  append(unit: number, result: unknown): void {
    this.waiting.push(encode(unit, result));
    if (performance.now() - this.flushed >= FLUSH_MILLISECONDS) this.flush();
    else
      this.timer ??= setTimeout(() => {
        try {
          this.flush();
        } catch {
          // The entries are still waiting, so the next flush meets the same error and has a caller to tell.
        }
      }, FLUSH_MILLISECONDS).unref();
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.waiting.length === 0) return;
    const entries = this.waiting.join(",");
    // The line break comes first, to end whatever a full disk has cut short.
    appendFileSync(this.file, `\n${checksum(entries)} ${entries}`);
    this.waiting = [];
    this.flushed = performance.now();
  }
}
