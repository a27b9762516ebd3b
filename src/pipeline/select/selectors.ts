import type { SelectMethod } from "../settings.ts";
import { clusters } from "./clusters.ts";
import { correlation, fTest, meanDifference, tTest } from "./filter.ts";
import { rfe } from "./rfe.ts";
import type { Selector } from "./selector.ts";
import { stepwise } from "./stepwise.ts";

export const selectors: Record<SelectMethod, Selector> = {
  "t-test": tTest,
  "f-test": fTest,
  "mean-difference": meanDifference,
  correlation,
  rfe,
  stepwise,
  clusters,
};
