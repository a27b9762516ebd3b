/** The problem codes that a study can list under `allow`, to state that what looks like a mistake is intended. */
export const ALLOWANCES = [
  "perfect-predictor",
  "row-counter",
  "duplicate-samples",
  "session-suffix",
  "similar-ids",
  "inconsistent-person",
  "missing-value-code",
  "extreme-values",
  "similar-levels",
  "unmatched-rows",
  "other-scale",
] as const;

export type Allowance = (typeof ALLOWANCES)[number];
