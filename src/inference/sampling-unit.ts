import type { DesignSummary } from "../results/types.ts";
import type { Dependence } from "./dependence.ts";
import { listGroups } from "./partitions.ts";

export function summariseSamplingUnit({ samplingUnit }: Dependence): DesignSummary["sampling_unit"] {
  return { name: samplingUnit.name, count: listGroups(samplingUnit).length };
}
