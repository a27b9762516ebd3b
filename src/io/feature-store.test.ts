import { expect, test } from "vitest";
import { temporaryFolder } from "../../test/support/cli.ts";
import { bytesHeld, createStore, narrowStore, openFeatures, storeOf, writeRow } from "./feature-store.ts";

const rowOf = (row) => Float32Array.from({ length: 5 }, (_, column) => 10 * row + column);

// A row of five values is padded to 32 bytes.
test.each([0, 70, 128, Number.POSITIVE_INFINITY])("rows read back the same with %s bytes of memory", (featureBytes) => {
  const store = createStore(4, 5, { featureBytes, spillFolder: temporaryFolder });
  for (const row of [3, 0, 2, 1]) {
    writeRow(store, row, 2, rowOf(row).subarray(2));
    writeRow(store, row, 0, rowOf(row).subarray(0, 2));
  }
  expect(bytesHeld(store)).toBeLessThanOrEqual(featureBytes);
  const features = openFeatures(structuredClone(narrowStore(store, 4)));
  expect([features.rows, features.columns, "row" in features]).toEqual([4, 4, featureBytes >= 128]);
  for (let row = 0; row < 4; row++) {
    const into = new Float32Array(3);
    features.read(row, 1, into);
    expect(into).toEqual(rowOf(row).subarray(1, 4));
  }
});

test("a clone of a store shares its values", () => {
  const store = storeOf([rowOf(0), rowOf(1)]);
  const clone = openFeatures(structuredClone(store));
  writeRow(store, 1, 0, rowOf(7));
  expect(Array.from(clone.row(1))).toEqual(Array.from(rowOf(7)));
});

test("a matrix larger than one buffer has rows that do not overlap", () => {
  const store = createStore(3, 2 ** 25, { featureBytes: 2 ** 30, spillFolder: temporaryFolder });
  for (const row of [0, 1, 2]) writeRow(store, row, 2 ** 25 - 1, Float32Array.of(row + 1));
  expect(new Set(store.held.map(({ buffer }) => buffer)).size).toBe(2);
  expect(store.held.map((row) => row.at(-1))).toEqual([1, 2, 3]);
});
