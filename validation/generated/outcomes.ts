/** What an experiment records about each simulated data set. */
import { type Stream, stream } from "../../src/numeric/random.ts";
import { mean } from "../../src/numeric/vector.ts";
import type { Evaluation } from "../../src/results/types.ts";
import type { Interval, MetricName } from "../../src/stats/held-out.ts";
import { times } from "../simulated/data.ts";
import { type Dataset, simulateDataset } from "./dataset.ts";
import type { Design } from "./factors.ts";

export const LEVEL = 0.05;
const PILOT_COUNT = 30;

/** For each test or interval, whether it rejected or covered in each data set. */
export class Outcomes {
  readonly falsePositives = new Map<string, boolean[]>();
  readonly coverage = new Map<string, boolean[]>();
  /** Even data sets have a positive effect, and odd ones a negative effect. */
  readonly power: { ours: boolean; reference: boolean }[] = [];
  referenceName = "";
  /** Whether the reference test rejected in each null data set. Where it is liberal, its power means nothing. */
  readonly referenceFalsePositives: boolean[] = [];

  addNullTest(test: string, isRejected: boolean): void {
    this.falsePositives.getOrInsert(test, []).push(isRejected);
  }

  addInterval(name: string, interval: Interval | undefined, truth: number): void {
    this.coverage.getOrInsert(name, []).push(interval !== undefined && interval[0] <= truth && truth <= interval[1]);
  }

  /** Whether each study's intervals hold the metrics' means over these studies. */
  addMeanCoverage(evaluations: Evaluation[]): void {
    for (const metric of Object.keys(evaluations[0]?.metrics ?? {}) as MetricName[]) {
      const defined = evaluations.filter(({ metrics }) => metric in metrics);
      const truth = mean(defined.map(({ metrics }) => metrics[metric] as number));
      for (const { intervals } of defined) this.addInterval(`mean \`${metric}\``, intervals[metric], truth);
    }
  }
}

/** `createRandom(set)` is the stream of one data set. */
export type Experiment = (design: Design, sets: number, createRandom: (set: number) => Stream) => Promise<Outcomes>;

export const getEffectSign = (set: number): number => (set % 2 ? -1 : 1);

/** The mean standard error of a textbook test on null data sets, in whose units the effects are planted. */
export function estimateStandardError(design: Design, test: (dataset: Dataset) => { standardError: number }): number {
  const random = stream(1, "pilot");
  return mean(times(PILOT_COUNT, () => test(simulateDataset(design, random)).standardError));
}
