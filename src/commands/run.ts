import { wholeNumber } from "../execution/option-values.ts";
import { designStudy } from "../inference/describe-design.ts";
import { stream } from "../numeric/random.ts";
import type { GroupFindings, GroupResults, Results } from "../results/types.ts";
import { loadStudy } from "../study/load.ts";
import { readStudy } from "../study/read.ts";
import type { Study } from "../study/study.ts";
import { type CommandOptions, defaultOut, withEnvironment } from "./environment.ts";
import { RUN_FILES } from "./members.ts";
import { type Prepare, runEach } from "./run/each.ts";
import { runStudy, type StudyOutcome } from "./run/study.ts";

export const MOST_PERMUTATIONS = 1_000_000;

export interface RunOptions extends CommandOptions {
  /** Exactly this many, whatever the study says. */
  permutations?: number;
}

/** `results.json`, with what the other files hold beside it. */
export type RunResult =
  | (Results & Pick<StudyOutcome, "predictions" | "maps" | "features" | "model">)
  | (GroupResults & Pick<GroupFindings, "maps">);

/** Cross-validates, tests, maps, trains the final model and writes the report. */
export function run(study: string | Study, options: RunOptions & { shard: string }): Promise<undefined>;
export function run(study: string | Study, options?: RunOptions): Promise<RunResult>;
export function run(input: string | Study, options: RunOptions = {}): Promise<RunResult | undefined> {
  return withEnvironment({ ...options, command: "run", out: options.out ?? defaultOut(input) }, async (environment) => {
    const stated = options.permutations;
    const permutations = stated === undefined ? stated : wholeNumber("permutations", stated, 0, MOST_PERMUTATIONS);
    const study = await readStudy(input);
    environment.output.reserve(RUN_FILES);
    const prepare: Prepare = async (each, loadOptions) => {
      const read = await loadStudy(study, loadOptions, { each });
      // Members with the same design would otherwise draw the same permutations.
      const seed = each === undefined ? read.plan.seed : stream(read.plan.seed, "each", each).below(2 ** 31);
      const override = permutations === undefined ? {} : { permutations };
      const loaded = {
        ...read,
        plan: { ...read.plan, seed, ...override },
        resolved: { ...read.resolved, ...override },
      };
      // They may explain why the design is refused.
      if (each === undefined) for (const note of loaded.notes) environment.note(note);
      return { loaded, ...designStudy(loaded.plan) };
    };
    if (study.value.each !== undefined) {
      const group = await runEach(study, prepare, environment);
      return group && { ...group.results, maps: group.maps };
    }
    const outcome = await runStudy(await prepare(undefined, environment.loadOptions), environment);
    if (!outcome) return undefined;
    const { results, predictions, maps, features, model } = outcome;
    return { ...results, predictions, maps, features, model };
  });
}
