import { createUnadjustedPlan, removeAdjustment } from "../inference/adjustment.ts";
import { comparisonsOf } from "../inference/derived-plans.ts";
import { DEFAULT_PERMUTATIONS } from "../inference/describe-design.ts";
import { seconds, timeLabellings } from "../inference/duration.ts";
import type { Plan } from "../inference/plan.ts";
import { needsRerun } from "../inference/relate.ts";
import type { FeatureStore } from "../io/feature-store.ts";
import { searchlightScorer } from "../mapping/searchlight.ts";
import { selectColumns } from "../numeric/features.ts";
import { gramOf } from "../numeric/gram.ts";
import { indices, mean, sum } from "../numeric/vector.ts";
import { type Source, startsFromGram } from "../pipeline/source.ts";
import type { Job } from "../work.ts";
import type { Environment } from "./environment.ts";
import { openPlan } from "./run/jobs.ts";

const SAMPLED_COLUMNS = 4096;
const SEARCHLIGHT_SECONDS = 0.5;
const SAMPLED_CENTRES = 8;
/** Writing the maps and the report. */
const FIXED_SECONDS = 0.6;
const SECONDS_PER_MAPPED_FEATURE = 1e-6;

/** The source with the Gram matrix of a few of its columns, and the time that the whole one would take. */
function withSampledGram(source: Source): [seconds: number, source: Source] {
  if (!startsFromGram(removeAdjustment(source))) return [0, source];
  const { rows, columns } = source.features;
  const count = Math.min(columns, Math.max(SAMPLED_COLUMNS, rows));
  const sample = selectColumns(
    source.features,
    indices(count).map((j) => Math.floor((j * columns) / count)),
  );
  // The first call also compiles the kernel.
  gramOf({ ...sample, rows: Math.min(rows, 64) });
  const start = seconds();
  const { data } = gramOf(sample);
  const factor = columns / count;
  return [(seconds() - start) * factor, { ...source, gram: data.map((value) => value * factor) }];
}

/** From the last few of a row of centres, whose scores nobody sees. */
function searchlightSeconds(plan: Plan, source: number): number {
  const { layout } = plan.sources[source];
  if (!plan.searchlight || layout.kind !== "image") return 0;
  const centres = layout.parts[0].voxels.length;
  const score = searchlightScorer(plan, source, plan.searchlight.radius);
  const [start, count] = [seconds(), Math.min(centres, SAMPLED_CENTRES)];
  const times: number[] = [];
  do {
    const began = seconds();
    score((Math.floor(centres / 2) + times.length * count) % (centres - count + 1), count);
    times.push(seconds() - began);
  } while (seconds() - start < SEARCHLIGHT_SECONDS);
  return (mean(times.slice(times.length >> 1)) * centres) / count;
}

/** The seconds that one thread would need for all of a run's arithmetic. */
function workOf(plan: Plan, cacheBytes: number): number {
  const sampled = plan.sources.map(withSampledGram);
  const comparisons = comparisonsOf({ ...plan, sources: sampled.map(([, source]) => source) });
  const [{ plan: first }] = comparisons;
  const { observed, permuted } = timeLabellings(first, cacheBytes);
  const unadjustedPlan = createUnadjustedPlan(first);
  const unadjusted = unadjustedPlan ? timeLabellings(unadjustedPlan, 0).observed : 0;
  const reruns = plan.relate.filter((relation) => needsRerun(plan, relation)).length;
  const testing = (plan.permutations ?? DEFAULT_PERMUTATIONS) * (permuted + reruns * observed);
  const mapping = first.sources.map(
    ({ features }, k) => features.columns * SECONDS_PER_MAPPED_FEATURE + searchlightSeconds(first, k),
  );
  return sum(sampled.map(([time]) => time)) + comparisons.length * (observed + unadjusted + testing + sum(mapping));
}

export const timingJob: Job<{ plan: Plan<FeatureStore>; cacheBytes: number }, number, number> = {
  name: "timing",
  prepare:
    ({ plan, cacheBytes }) =>
    () =>
      workOf(openPlan(plan), cacheBytes),
};

/**
 * How long a run takes after loading, if no permutation test stops early. All threads are timed at once, since those
 * that share a core or the memory's bandwidth slow each other.
 */
export async function expectedSeconds(plan: Plan<FeatureStore>, { runner, cacheBytes }: Environment): Promise<number> {
  const works = await Array.fromAsync(runner.map(timingJob, { plan, cacheBytes }, [...indices(runner.threads)]));
  return FIXED_SECONDS + 1 / sum(works.map((work) => 1 / work));
}
