import { designStudy } from "../inference/describe-design.ts";
import type { Plan } from "../inference/plan.ts";
import type { FeatureStore } from "../io/feature-store.ts";
import { assessQuality } from "../mapping/quality/assess.ts";
import type { Task } from "../models/settings.ts";
import type { DesignSummary, Quality } from "../results/types.ts";
import { ProblemList } from "../study/document/problems.ts";
import { eachValues } from "../study/each.ts";
import { loadStudy } from "../study/load.ts";
import { readStudy, type StudyFile } from "../study/read.ts";
import type { Study } from "../study/study.ts";
import { type CommandOptions, type Environment, withEnvironment } from "./environment.ts";
import { expectedSeconds } from "./expected-time.ts";
import { openPlan } from "./run/jobs.ts";

export interface CheckedAnalysis {
  /** The value of `each`. */
  value?: string;
  task: Task;
  target: string;
  /** Absent for a one-sample `univariate` study, which predicts nothing. So is the time. */
  design?: DesignSummary;
  sources: Record<string, { kind: "image" | "table"; features: number; samples: number; model: string }>;
  quality: Quality;
  /** Of `run` on this machine, if no permutation test stops early. */
  expected_seconds?: number;
  notes: string[];
}

export interface CheckResult {
  /** One, or one for each value of `each`. */
  analyses: CheckedAnalysis[];
  threads: number;
}

type Timer = (plan: Plan<FeatureStore>) => Promise<number>;

/** Timing takes seconds, so the values of `each` whose sizes are within about a tenth share one estimate. */
function timerOf(environment: Environment): Timer {
  const known = new Map<string, Promise<number>>();
  return (plan) => {
    const sizes = plan.sources.flatMap(({ features }) => [features.rows, features.columns]);
    const key = sizes.map((size) => Math.round(10 * Math.log(size))).join();
    return known.getOrInsertComputed(key, () => expectedSeconds(plan, environment));
  };
}

async function checkAnalysis(
  study: StudyFile,
  value: string | undefined,
  environment: Environment,
  secondsOf: Timer,
): Promise<CheckedAnalysis> {
  const univariate = study.value.univariate?.test === "one-sample";
  const started = performance.now();
  const loaded = await loadStudy(study, environment.loadOptions, { each: value, univariate });
  const loading = (performance.now() - started) / 1000;
  const plan = openPlan(loaded.plan);
  const predicts = new Set(plan.target.values).size > 1;
  const design = predicts ? designStudy(plan).design : undefined;
  const sources = plan.sources.map(({ name, layout, features, testRows, settings }) => [
    name,
    {
      kind: layout.kind,
      features: features.columns,
      samples: testRows.filter((row) => row >= 0).length,
      model: settings.model.type,
    },
  ]);
  return {
    value,
    task: plan.task,
    target: plan.target.name,
    design,
    sources: Object.fromEntries(sources),
    quality: assessQuality(plan, loaded.facts, loaded.demographics, loaded.tableRows),
    expected_seconds: predicts ? loading + (await secondsOf(loaded.plan)) : undefined,
    notes: loaded.notes,
  };
}

/** Finds every problem in a study's inputs, and says what `run` would do. Writes nothing. */
export function check(
  input: string | Study,
  options: Omit<CommandOptions, "out" | "shard"> = {},
): Promise<CheckResult> {
  return withEnvironment({ ...options, out: false }, async (environment) => {
    const study = await readStudy(input);
    const problems = new ProblemList();
    const analyses: CheckedAnalysis[] = [];
    const secondsOf = timerOf(environment);
    for (const value of study.value.each === undefined ? [undefined] : await eachValues(study)) {
      const analysis = await checkAnalysis(study, value, environment, secondsOf).catch(problems.absorb);
      if (analysis) analyses.push(analysis);
    }
    problems.throwIfAny();
    for (const note of analyses.flatMap(({ notes }) => notes)) environment.note(note);
    return { analyses, threads: environment.runner.threads };
  });
}
