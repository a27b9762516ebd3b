import { expect, test } from "vitest";
import { formatDifference } from "../report/gain.ts";
import { summariseResults } from "./summary.ts";

const summariseModel = (metrics, fields = {}) =>
  summariseResults({ design: {}, models: { m: { metrics, intervals: {}, p_value: null, ...fields } } }).join("\n");

test("plain accuracy is shown only where there is no balanced accuracy", () => {
  expect(summariseModel({ accuracy: 0.9, balanced_accuracy: 0.75 })).toBe("m  balanced accuracy 0.750");
  expect(summariseModel({ accuracy: 0.9 })).toBe("m  accuracy 0.900");
});

test("rounding agrees with the report, and crosses neither p = 0.05 nor a gain of 0", () => {
  // 0.6125 is stored just above the tie, and 0.6375 just below it.
  expect(summariseModel({ balanced_accuracy: 0.6125 })).toContain("0.613");
  expect(summariseModel({ balanced_accuracy: 0.6375 })).toContain("0.638");
  expect(summariseModel({ balanced_accuracy: 0.6 }, { p_value: 0.05035 })).toContain("p = 0.0504");
  expect(formatDifference(0.0003, "classification")).toBe("0.03");
});

test("a null distribution that is not centred on chance is shown beside its p-value", () => {
  const fields = { classes: ["a", "b"], p_value: 0.4, permutations: { null_distribution: [0.74, 0.75, 0.76] } };
  expect(summariseModel({ balanced_accuracy: 0.76 }, fields)).toContain("p = 0.40 (shuffled labels average 0.750)");
});

test("the published protocol never shows that combining helped", () => {
  const combination = { gain: { conclusion: "helped" } };
  expect(summariseModel({ balanced_accuracy: 0.9 }, { combination })).toContain("Combining helped.");
  expect(summariseModel({ balanced_accuracy: 0.9 }, { combination, optimistic: true })).toContain("cannot show");
});
