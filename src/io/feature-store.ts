import { closeSync, openSync, readSync, writeFileSync, writeSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Features } from "../numeric/features.ts";

/** A feature matrix as plain data. Sending it to another thread shares the values and copies none. */
export interface FeatureStore {
  rows: number;
  columns: number;
  /** The first rows, in shared memory. */
  held: Float32Array[];
  /** The rows after those, each `stride` values from the last. */
  spilled?: { path: string; stride: number };
}

/** Where the rows go that memory may not hold. */
export interface Room {
  featureBytes: number;
  spillFolder: () => string;
}

/** Rows share buffers of about this size, far below the limit of a typed array. */
const BLOCK_BYTES = 2 ** 28;

/** The engine copies shared memory a byte at a time unless both sides are aligned alike. */
const bytesOfRow = (columns: number): number => 16 * Math.ceil(columns / 4);

function sharedRows(rows: number, columns: number): Float32Array[] {
  const rowBytes = bytesOfRow(columns);
  const perBlock = Math.max(1, Math.floor(BLOCK_BYTES / rowBytes));
  const held: Float32Array[] = [];
  while (held.length < rows) {
    const count = Math.min(perBlock, rows - held.length);
    const block = new SharedArrayBuffer(rowBytes * count);
    for (let i = 0; i < count; i++) held.push(new Float32Array(block, rowBytes * i, columns));
  }
  return held;
}

/** An empty store, to be filled through `writeRow`. */
export function createStore(rows: number, columns: number, room: Room): FeatureStore {
  const held = sharedRows(Math.max(0, Math.min(rows, Math.floor(room.featureBytes / bytesOfRow(columns)))), columns);
  if (held.length === rows) return { rows, columns, held };
  const path = join(room.spillFolder(), `features-${crypto.randomUUID()}.f32`);
  writeFileSync(path, "", { flag: "wx", mode: 0o600 });
  return { rows, columns, held, spilled: { path, stride: columns } };
}

/** A copy of `rows` in shared memory. */
export function storeOf(rows: readonly Float32Array[]): FeatureStore {
  const columns = rows[0]?.length ?? 0;
  const held = sharedRows(rows.length, columns);
  for (const [i, row] of rows.entries()) held[i].set(row);
  return { rows: rows.length, columns, held };
}

/** The same store, cut to the first `columns` values of each row. */
export function narrowStore(store: FeatureStore, columns: number): FeatureStore {
  return { ...store, columns, held: store.held.map((row) => row.subarray(0, columns)) };
}

/** How much of the memory allowance a store takes. */
export function bytesHeld({ held }: FeatureStore): number {
  return [...new Set(held.map((row) => row.buffer))].reduce((total, block) => total + block.byteLength, 0);
}

function placeOnDisk({ held, spilled }: FeatureStore, row: number, first: number): { path: string; position: number } {
  if (!spilled) throw new RangeError(`Row ${row} is outside a feature matrix of ${held.length} rows`);
  return { path: spilled.path, position: 4 * ((row - held.length) * spilled.stride + first) };
}

/** Sets some values of a row, from column `first` on. Threads may write different places at once. */
export function writeRow(store: FeatureStore, row: number, first: number, values: Float32Array): void {
  if (row < store.held.length) {
    store.held[row].set(values, first);
    return;
  }
  const { path, position } = placeOnDisk(store, row, first);
  const file = openSync(path, "r+");
  try {
    // A write may stop short, as the disk fills; the next one then says why.
    for (let done = 0; done < values.byteLength;) {
      done += writeSync(file, values, done, values.byteLength - done, position + done);
    }
  } finally {
    closeSync(file);
  }
}

interface OpenFile {
  path: string;
  descriptor: number;
}

const openFiles = new Set<OpenFile>();
const finalizer = new FinalizationRegistry(closeFile);

function closeFile(file: OpenFile): void {
  if (openFiles.delete(file)) closeSync(file.descriptor);
}

/** Closes this thread's descriptors of the spilled features in `directory`, which must not be read afterwards. */
export function closeFeatureFiles(directory: string): void {
  for (const file of openFiles) if (dirname(file.path) === directory) closeFile(file);
}

export function openFeatures(store: FeatureStore): Features {
  const { rows, columns, held } = store;
  let file: OpenFile | undefined;
  const read: Features["read"] = (row, first, into) => {
    if (row < held.length) return into.set(held[row].subarray(first, first + into.length));
    const { path, position } = placeOnDisk(store, row, first);
    // The number of a closed descriptor may belong to another file by now.
    if (!file || !openFiles.has(file)) {
      file = { path, descriptor: openSync(path, "r") };
      openFiles.add(file);
      finalizer.register(read, file);
    }
    if (readSync(file.descriptor, into, 0, into.byteLength, position) < into.byteLength)
      throw new Error(`${path} is cut off`);
  };
  return { rows, columns, read, ...(store.spilled ? {} : { row: (row: number) => held[row] }) };
}
