import { createHash, randomUUID } from "node:crypto";
import { createUnadjustedPlan } from "../../inference/adjustment.ts";
import type { Comparison } from "../../inference/derived-plans.ts";
import { DEFAULT_PERMUTATIONS } from "../../inference/describe-design.ts";
import { needsRerun } from "../../inference/relate.ts";
import type { FeatureStore } from "../../io/feature-store.ts";
import { indices } from "../../numeric/vector.ts";
import type { DesignSummary } from "../../results/types.ts";
import type { LoadedStudy } from "../../study/types.ts";
import type { Job } from "../../work.ts";
import type { Environment } from "../environment.ts";
import {
  type AnalysisContext,
  observeJob,
  observesRepeats,
  permuteJob,
  rerunJob,
  SEARCHLIGHT_BLOCK,
  searchlightJob,
  unadjustedJob,
} from "./jobs.ts";

/** Checkpointed work, which starts when it is called. Results come in the order of their units. */
type Stage<Result> = () => AsyncIterable<Result>;

type StageOf<Kind> = Kind extends Job<never, number, infer Result> ? Stage<Result> : never;

/** All the checkpointed work of one analysis. */
export interface Workload {
  context: AnalysisContext;
  observe: StageOf<typeof observeJob>;
  /** Has no units where no site or confound is removed. */
  unadjusted: StageOf<typeof unadjustedJob>;
  permute: StageOf<typeof permuteJob>;
  /** For each relation, where it needs the analysis rerun. */
  reruns: (StageOf<typeof rerunJob> | undefined)[];
  /** For each source, where it gets a searchlight. */
  searchlights: (StageOf<typeof searchlightJob> | undefined)[];
}

/** Changes with any input or setting that a unit's result depends on. The number of permutations is not among them. */
export function fingerprintOf({ resolved, checksums }: LoadedStudy, member = ""): string {
  const { permutations: _, ...settings } = resolved;
  return createHash("sha256")
    .update(JSON.stringify([settings, checksums, member]))
    .digest("hex");
}

export function workloadOf(
  { plan, suffix }: Comparison<FeatureStore>,
  design: DesignSummary,
  fingerprint: string,
  label: string,
  environment: Environment,
): Workload {
  const context = { id: randomUUID(), plan, cacheBytes: environment.cacheBytes };
  const stage = <Context, Result>(
    title: string,
    job: Job<Context, number, Result>,
    own: Context,
    total: number,
  ): Stage<Result> =>
    async function* () {
      if (total === 0) return;
      const name = `${title}${label}${suffix.replace("_", ": ")}`;
      let done = 0;
      environment.progress({ stage: name, done, total });
      for await (const result of environment.durable(`${fingerprint} ${name}`).map(job, own, [...indices(total)])) {
        environment.progress({ stage: name, done: ++done, total });
        yield result;
      }
    };
  const permutations = plan.permutations ?? DEFAULT_PERMUTATIONS;
  const foldUnitCount = design.repeats * (observesRepeats(plan) ? 1 : design.folds);
  return {
    context,
    observe: stage("Cross-validating", observeJob, context, foldUnitCount),
    unadjusted: stage("Without adjustment", unadjustedJob, context, createUnadjustedPlan(plan) ? foldUnitCount : 0),
    permute: stage("Permutations", permuteJob, context, permutations),
    reruns: plan.relate.map((relation, k) =>
      needsRerun(plan, relation)
        ? stage(`Permutations for relation ${k + 1}`, rerunJob, { ...context, relation: k }, permutations)
        : undefined,
    ),
    searchlights: plan.sources.map(({ name, layout }, source) => {
      if (!plan.searchlight || layout.kind !== "image") return undefined;
      const centres = layout.parts[0].voxels.length;
      const own = { ...context, source, centres, radius: plan.searchlight.radius };
      return stage(`Searchlight of ${name}`, searchlightJob, own, Math.ceil(centres / SEARCHLIGHT_BLOCK));
    }),
  };
}

/** A shard does its share of every stage, and leaves the results in its checkpoints. */
export async function drain({ observe, unadjusted, permute, reruns, searchlights }: Workload): Promise<void> {
  for (const stage of [unadjusted, observe, ...searchlights, permute, ...reruns]) {
    if (stage) for await (const _ of stage());
  }
}
