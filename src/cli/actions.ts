import type { DemoOptions } from "../commands/demo.ts";
import type { CommandOptions } from "../commands/environment.ts";
import { summariseResults, summariseSubmission, summariseUnivariate } from "./summary.ts";
import { summariseCheck } from "./summary-of-check.ts";
import { shellWord } from "./text.ts";

type Action = (options: CommandOptions, first: string, second: string) => Promise<string[]>;

/** Each command imports its own code only, calls the library, and returns the lines to print. */
export const actions = {
  async demo(options, name) {
    const { demo } = await import("../commands/demo.ts");
    return summariseResults(await demo(name, options as DemoOptions));
  },
  async init(options, path) {
    const { init } = await import("../commands/init.ts");
    const { file, table, todo } = await init(path, options);
    const written = `Wrote ${file}${table ? ` and ${table}` : ""}.`;
    return [written, ...todo.map((task) => `To do: ${task}`), `Next: brainfold check ${shellWord(file)}`];
  },
  async check(options, study) {
    const { check } = await import("../commands/check.ts");
    return summariseCheck(await check(study, options));
  },
  async run(options, study) {
    const { run } = await import("../commands/run.ts");
    const results = await run(study, options);
    return options.shard ? [`Shard ${options.shard} is done.`] : summariseResults(results);
  },
  async merge(options, study) {
    const { merge } = await import("../commands/merge.ts");
    return summariseResults(await merge(study, options));
  },
  async submit(options, study) {
    const { submit } = await import("../commands/submit.ts");
    return summariseSubmission(await submit(study, options));
  },
  async slurmStep(options, step) {
    const { runMergeStep, runShardStep } = await import("../commands/submit.ts");
    if (step === "shard") return runShardStep(options).then(() => ["This shard is done."]);
    const outcome = await runMergeStep(options);
    return "mergeJob" in outcome ? summariseSubmission(outcome) : summariseResults(outcome);
  },
  async predict(options, model, study) {
    const { predict } = await import("../commands/predict.ts");
    const { predictions, withheld, results } = await predict(model, study, options);
    const countSamples = (rows: { row: number }[]): number => new Set(rows.map(({ row }) => row)).size;
    return [
      ...(results ? summariseResults(results) : [`Samples predicted: ${countSamples(predictions)}`]),
      ...(withheld.length
        ? [`Samples with a prediction withheld: ${countSamples(withheld)}. predictions.tsv gives the reasons.`]
        : []),
    ];
  },
  async glm(options, spec) {
    const { glm } = await import("../commands/glm.ts");
    const { runs, images } = await glm(spec, options);
    return [`Runs fitted: ${runs}. Images in samples.tsv: ${images}.`];
  },
  async univariate(options, study) {
    const { univariate } = await import("../commands/univariate.ts");
    return summariseUnivariate(await univariate(study, options));
  },
} satisfies Record<string, Action> as Record<
  "demo" | "init" | "check" | "run" | "merge" | "submit" | "slurmStep" | "predict" | "glm" | "univariate",
  Action
>;
