import { Command, InvalidArgumentError, Option } from "commander";
import type { CommandOptions } from "../commands/environment.ts";
import { versions } from "../version.ts";
import type { actions } from "./actions.ts";
import { neutralise } from "./text.ts";

function wholeNumber(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("Give a whole number.");
  return Number(text);
}

/** Nothing that does work is imported until the arguments have been understood, so that `--help` is quick. */
function perform(name: keyof typeof actions): (...given: unknown[]) => Promise<void> {
  return async (...given) => {
    const [{ runSession }, { actions }] = await Promise.all([import("./session.ts"), import("./actions.ts")]);
    const args = given.filter((value) => !(value instanceof Command));
    await runSession(args.pop() as CommandOptions, (options) => actions[name](options, ...(args as [string, string])));
  };
}

export const program = new Command("brainfold")
  .description("Single-person predictions from brain images and clinical tables, with honest statistics.")
  .version(versions.brainfold)
  .configureOutput({ outputError: (text, write) => write(neutralise(text)) })
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2));

function command(usage: string, description: string, out?: string): Command {
  const created = program.command(usage).description(description);
  if (out) created.option("-o, --out <folder>", `where to write (default: ${out})`);
  return created
    .option("-j, --jobs <n>", "threads (default: every core allowed)", wholeNumber)
    .option("--memory <size>", "the memory to plan for, such as 4G: a budget, not a cap");
}

const RESULTS = "results beside study.yaml, results-NAME beside NAME.yaml";
const permutations = new Option("--permutations <n>", "exactly this many, whatever the study says").argParser(
  wholeNumber,
);

command("demo [name]", "simulate one of the recipe studies and run it", "brainfold-demo")
  .option("--seed <n>", "simulate other people (default: 1)", wholeNumber)
  .action(perform("demo"));

program
  .command("init <folder-or-table>")
  .description("write a commented study file from what is there")
  .option("-o, --out <folder>", "where to write (default: beside the data)")
  .action(perform("init"));

command("check <study>", "find every problem in the inputs; print the design and the expected time").action(
  perform("check"),
);

const slurmOptions = [
  new Option("--shards <n>", "tasks in the job array, each with --jobs cores and --memory (default: 10)").argParser(
    wholeNumber,
  ),
  new Option("--retries <n>", "how often to resubmit the tasks that fail (default: 2)").argParser(wholeNumber),
  new Option("--time <limit>", "each task's time limit, such as 2:00:00"),
  ...["partition", "account", "qos", "constraint"].map((name) => new Option(`--${name} <name>`, "as for sbatch")),
];

const run = command("run <study>", "cross-validate, test, map, train the final model and write the report", RESULTS)
  .addOption(permutations)
  .option("--shard <i/n>", "do only the i-th of n parts of the permutations, for `merge` to finish")
  .addOption(new Option("--executor <name>", "where to run").choices(["local", "slurm"]).default("local"))
  .optionsGroup("With --executor slurm:")
  .action((study, { executor, ...flags }) => {
    const onSlurm = executor === "slurm";
    const stray = slurmOptions.find((option) => option.name() in flags);
    if (stray && !onSlurm) run.error(`error: ${stray.long} needs --executor slurm`);
    if (flags.shard && onSlurm)
      run.error("error: --executor slurm makes its own shards; give their number as --shards");
    return perform(onSlurm ? "submit" : "run")(study, flags);
  });
for (const option of slurmOptions) run.addOption(option);

command("merge <study>", "finish a run from the checkpoints of its shards", RESULTS)
  .addOption(permutations)
  .action(perform("merge"));

command(
  "predict <model> <study>",
  "apply a trained model to the people of another study file",
  "predictions or predictions-NAME, beside the study file",
).action(perform("predict"));

command(
  "glm <spec>",
  "turn 4D fMRI and events into one image per condition, contrast or trial",
  "first-level beside glm.yaml, first-level-NAME beside NAME.yaml",
).action(perform("glm"));

command(
  "univariate <study>",
  "voxel-wise group statistics with family-wise correction",
  "univariate or univariate-NAME, beside the study file",
).action(perform("univariate"));

program.command("slurm-step <name>", { hidden: true }).action(perform("slurmStep"));
