import { expect, it } from "vitest";
import { fixed, plain, pValue, significant, whole } from "./format.ts";

it("never rounds a p-value to zero or across 0.05", () => {
  expect([1e-9, 0.0002, 1 / 1001, 0.04999, 0.05, 0.05001, 0.6, null].map(pValue)).toEqual([
    "< 0.0001",
    "0.0002",
    "0.001",
    "0.050",
    "0.050",
    "0.0501",
    "0.60",
    "–",
  ]);
});

it("keeps three figures of a measurement of any size", () => {
  expect([1.2345e-7, -0.012345, 9.999, 12345.6, 0, Number.NaN].map(significant)).toEqual([
    "1.23e−7",
    "−0.0123",
    "10.0",
    "12346",
    "0",
    "–",
  ]);
});

it("writes no negative zero and no floating-point dust", () => {
  expect([fixed(-0.004, 2), plain(100 * 0.07), whole(217987)]).toEqual(["0.00", "7", "217,987"]);
});

it("prints two routes to one number alike", () => {
  expect([fixed(100 * (67 / 80), 1), fixed(100 * ((39 / 40 + 28 / 40) / 2), 1)]).toEqual(["83.8", "83.8"]);
});
