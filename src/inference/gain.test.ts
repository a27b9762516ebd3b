import { expect, test } from "vitest";
import { concludeGain } from "./gain.ts";

const [above, across, below] = [
  [0.02, 0.17],
  [-0.02, 0.13],
  [-0.2, -0.05],
].map((interval) => ({ interval }));

test.each([
  ["helped", above, [above, above]],
  ["inconclusive", above, [above, across]],
  ["inconclusive", across, [above, above]],
  ["inconclusive", below, [across, across]],
  ["harmed", below, [above, below]],
])("the conclusion is %s only where the baseline and the sources agree on it", (expected, baseline, bySource) => {
  expect(concludeGain(baseline, bySource)).toBe(expected);
});
