import { readFileSync } from "node:fs";
import { expect } from "vitest";

/** Expected values from independent tools. Each file names its tool, its conventions and its tolerance. */
export function reference(name) {
  return JSON.parse(readFileSync(new URL(`../fixtures/reference/${name}.json`, import.meta.url), "utf8"));
}

const flatten = (value) => (typeof value === "number" ? [value] : Array.from(value).flatMap(flatten));

/** Passes where |actual − expected| ≤ tolerance × (1 + |expected|) for every number, however they are nested. */
export function expectClose(actual, expected, tolerance, label = "") {
  const [ours, theirs] = [flatten(actual), flatten(expected)];
  expect(ours.length, `${label} length`).toBe(theirs.length);
  const worst = theirs.reduce((most, value, i) => Math.max(most, Math.abs(ours[i] - value) / (1 + Math.abs(value))), 0);
  expect(worst, `${label} worst error`).toBeLessThanOrEqual(tolerance);
}

/** The cases of a file that holds several kinds. */
export const casesOf = (name, type) => reference(name).cases.filter(({ parameters }) => parameters.type === type);
