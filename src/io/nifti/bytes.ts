import { closeSync, createReadStream, openSync, readFileSync, readSync } from "node:fs";
import { pipeline, Transform } from "node:stream";
import { constants, createGunzip, gunzipSync } from "node:zlib";
import type { Checksum } from "../checksum.ts";
import { readingFile } from "../files.ts";
import { refuseCutOff, refuseOverlong, refuseUnpacking } from "./refusal.ts";

/** Deflate cannot shrink anything by more than this. */
const BEST_RATIO = 1032;
/** Up to this size a file is unpacked in one call, which is the fastest way. */
const WHOLE_BYTES = 2 ** 25;
/** Longer than most volumes of a run, so that few have to be joined from two chunks. */
const CHUNK_BYTES = 2 ** 22;
/** A buffer this large has its memory to itself. */
const RELEASED_BYTES = 2 ** 18;

/**
 * SPM overwrites an image without truncating it, so the old values may follow the new: up to 8 bytes for each byte.
 * A compressed file that unpacks to more than this is a decompression bomb.
 */
const getMaxUnpackedBytes = (length: number): number => 8 * length + 2 ** 20;

/** A file on disk, compressed or not, whatever its name says. */
export interface Stored {
  path: string;
  size: number;
  gzipped: boolean;
}

/** The part of `into` that the file fills. */
function readStart(path: string, into: Buffer): Buffer {
  const file = openSync(path, "r");
  try {
    let filled = 0;
    for (let read = -1; read !== 0 && filled < into.length; filled += read)
      read = readSync(file, into.subarray(filled));
    return into.subarray(0, filled);
  } finally {
    closeSync(file);
  }
}

const firstBytes = (path: string, count: number): Buffer => readStart(path, Buffer.alloc(count));

/** `bare` is for a file of values alone, whose first bytes could look like gzip's by chance. */
export function inspect(path: string, bare = false): Promise<Stored> {
  return readingFile(path, async (size) => {
    const gzipped = firstBytes(path, 3).toString("hex") === "1f8b08" && (!bare || /\.gz$/i.test(path));
    return { path, size, gzipped };
  });
}

/** At least the first `count` unpacked bytes, if there are that many. */
export function peek({ path, size, gzipped }: Stored, count: number): Buffer {
  try {
    if (!gzipped) return firstBytes(path, count);
    // A little at a time, since a kilobyte may unpack to a megabyte.
    for (let packed = 384; ; packed *= 2) {
      const start = gunzipSync(firstBytes(path, packed), { finishFlush: constants.Z_SYNC_FLUSH });
      if (start.length >= count || packed >= Math.min(size, 2 ** 15)) return start;
    }
  } catch (error) {
    return refuseUnpacking(path, error);
  }
}

/** Refuses, without reading it, a file that cannot hold `length` bytes. */
export function checkLength({ path, size, gzipped }: Stored, length: number): void {
  if (length > size * (gzipped ? BEST_RATIO : 1)) refuseCutOff(path);
  if (gzipped && size > getMaxUnpackedBytes(length)) refuseOverlong(path);
}

let packedBytes = Buffer.alloc(0);

/** Lasts until the next call: fresh memory for each of a thousand files would cost more than reading them. */
function readPacked({ path, size }: Stored): Buffer {
  if (packedBytes.length < size) packedBytes = Buffer.allocUnsafeSlow(Math.ceil(1.25 * size));
  return readStart(path, packedBytes.subarray(0, size));
}

/** Frees a buffer now, so that the next one finds its memory mapped and in the cache, and no collection is forced. */
function release({ buffer }: Buffer): void {
  if (buffer.byteLength >= RELEASED_BYTES) (buffer as ArrayBuffer).transfer(0);
}

function* whole(stored: Stored, length: number, checksum: Checksum): Generator<Buffer> {
  const packed = stored.gzipped ? readPacked(stored) : readFileSync(stored.path);
  checksum.add(packed);
  // With one byte to spare, zlib fills a single buffer and joins nothing.
  const options = {
    chunkSize: Math.max(constants.Z_MIN_CHUNK, length + 1),
    maxOutputLength: getMaxUnpackedBytes(length),
  };
  const bytes = stored.gzipped ? gunzipSync(packed, options) : packed;
  yield bytes;
  release(bytes);
}

async function* streamed({ path, gzipped }: Stored, checksum: Checksum): AsyncGenerator<Buffer> {
  const tap = new Transform({
    transform(chunk, _, done) {
      checksum.add(chunk);
      done(null, chunk);
    },
  });
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  // An error reaches whoever iterates over the last stream.
  const ignore = (): void => {};
  const chunks: AsyncIterable<Buffer> = gzipped
    ? pipeline(file, tap, createGunzip({ chunkSize: CHUNK_BYTES }), ignore)
    : pipeline(file, tap, ignore);
  for await (const chunk of chunks) {
    yield chunk;
    // Until its buffer is full, zlib may be writing the rest.
    if (chunk.byteOffset + chunk.length === chunk.buffer.byteLength) release(chunk);
  }
}

/**
 * The unpacked contents of a file that should hold `length` bytes, while its stored bytes go into `checksum`. A chunk
 * lasts until the next.
 */
export async function* contents(stored: Stored, length: number, checksum: Checksum): AsyncGenerator<Buffer> {
  try {
    let seen = 0;
    const isSmall = Math.max(length, stored.size) <= WHOLE_BYTES;
    for await (const chunk of isSmall ? whole(stored, length, checksum) : streamed(stored, checksum)) {
      seen += chunk.length;
      if (stored.gzipped && seen > getMaxUnpackedBytes(length)) refuseOverlong(stored.path);
      yield chunk;
    }
    if (seen < length) refuseCutOff(stored.path);
  } catch (error) {
    refuseUnpacking(stored.path, error);
  }
}

/** Cuts `count` pieces of `size` bytes from the chunks, after the first `skip` bytes. Each lasts until the next. */
export async function* pieces(
  chunks: AsyncIterable<Buffer>,
  { skip, size, count }: { skip: number; size: number; count: number },
): AsyncGenerator<Buffer> {
  let joined: Buffer | undefined;
  let filled = 0;
  for await (const chunk of chunks) {
    let at = Math.min(skip, chunk.length);
    skip -= at;
    while (count > 0 && at < chunk.length) {
      const part = chunk.subarray(at, at + size - filled);
      at += part.length;
      if (part.length < size) {
        joined ??= Buffer.allocUnsafeSlow(size);
        filled = (filled + part.copy(joined, filled)) % size;
        if (filled > 0) break;
      }
      count--;
      yield part.length === size ? part : (joined as Buffer);
    }
  }
}
