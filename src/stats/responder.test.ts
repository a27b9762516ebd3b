import { expect, test } from "vitest";
import { responderStatus } from "./responder.ts";

// A difference has a standard error of 10 √(2 × 0.125) = 5, and the cut-off is (5 × 40 + 10 × 10) / 15 = 20.
const scale = { reliability: 0.875, clinical: { mean: 40, sd: 10 }, healthy: { mean: 10, sd: 5 } };

test.each([
  [35, 15, "recovered", 4],
  [45, 30, "improved", 3],
  [18, 3, "improved", 3],
  [24, 19, "unchanged", 1],
  [30, 40, "deteriorated", -2],
])("a change from %i to %i is %s, whichever way the scale runs", (before, after, status, reliableChange) => {
  const expected = { status, responder: status === "recovered", reliableChange };
  expect(responderStatus(before, after, scale)).toEqual({ ...expected, cutoff: 20 });
  const mirrored = { ...scale, clinical: { mean: -40, sd: 10 }, healthy: { mean: -10, sd: 5 } };
  expect(responderStatus(-before, -after, mirrored)).toEqual({ ...expected, cutoff: -20 });
});

test("without healthy norms the cut-off is two standard deviations towards health", () => {
  expect(responderStatus(1, 2, { ...scale, healthy: undefined, better: "higher" }).cutoff).toBe(60);
});

test("a missing score, an impossible reliability and a contradictory direction are refused together", () => {
  expect(() => responderStatus(Number.NaN, 2, { ...scale, reliability: 88, better: "higher" })).toThrow(
    /numbers.*below 1.*healthy mean/s,
  );
});
