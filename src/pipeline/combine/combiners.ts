import type { CombineMethod } from "../settings.ts";
import type { Combiner } from "./combiner.ts";
import { kernelSum, mkl } from "./kernels.ts";
import { logisticCombiner, meanCombiner, treeCombiner } from "./stackers.ts";

export const combiners: Record<CombineMethod, Combiner> = {
  tree: treeCombiner,
  mean: meanCombiner,
  logistic: logisticCombiner,
  "kernel-sum": kernelSum,
  mkl,
};
