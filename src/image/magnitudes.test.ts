import { expect, test } from "vitest";
import { stream } from "../numeric/random.ts";
import { indicesReaching, largestMagnitude } from "./magnitudes.ts";

test.each([1, 6, 16384, 40001])("scans of %i values agree with plain loops, and pass over NaN and zero", (length) => {
  const random = stream(1, "magnitudes", length);
  const values = new Float32Array(length).map(
    (_, i) => [random.normal(), Number.NaN, 0][i % 5] ?? -3 * random.uniform(),
  );
  expect(largestMagnitude(values)).toBe(values.reduce((most, value) => Math.max(most, Math.abs(value) || 0), 0));
  for (const threshold of [0, 1.5])
    expect([...indicesReaching(values, threshold)]).toEqual(
      [...values.keys()].filter((i) => Math.abs(values[i]) > threshold),
    );
});
