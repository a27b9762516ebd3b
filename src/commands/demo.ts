import { join } from "node:path";
import { removeMarker } from "../execution/folder/swap.ts";
import { wholeNumber } from "../execution/option-values.ts";
import { encodeNifti } from "../io/nifti/write.ts";
import { didYouMean } from "../io/suggest.ts";
import { formatTsv } from "../io/table/format.ts";
import { InputError } from "../problems.ts";
import { recipes } from "../simulate/recipes.ts";
import { type RecipeName, scenarios } from "../simulate/scenarios.ts";
import { simulate } from "../simulate/simulate.ts";
import { checkDemoDirectory, DEMO_ORIGIN, getGlmDirectory, removeGlmOutputs } from "./demo-directory.ts";
import { type CommandOptions, type Environment, withEnvironment } from "./environment.ts";
import { type RunResult, run } from "./run.ts";

export interface DemoOptions extends Omit<CommandOptions, "shard"> {
  /** Default: `brainfold-demo`. */
  out?: string;
  /** Another seed simulates other people. Default: 1. */
  seed?: number;
}

function checkedName(name: string): RecipeName {
  const names = Object.keys(recipes);
  if (names.includes(name)) return name as RecipeName;
  const remedy = [didYouMean(name, names), `The recipes are ${names.join(", ")}.`].join(" ").trim();
  throw new InputError({ code: "unknown-recipe", message: `There is no recipe called "${name}".`, remedy });
}

async function writeInputs(name: RecipeName, seed: number, { output, note }: Environment): Promise<void> {
  const { study, glm } = recipes[name];
  const texts = { "study.yaml": study, ...(glm && { "glm.yaml": glm }) };
  output.reserve(Object.keys(texts));
  note(`The data of this demo are simulated. Its study file is ${join(output.folder ?? "", "study.yaml")}.`);
  for (const file of simulate(scenarios[name], seed)) {
    await output.write(
      `data/${file.path}`,
      "image" in file ? await encodeNifti(file.image) : formatTsv(file.header, file.rows),
    );
  }
  for (const [path, text] of Object.entries(texts)) await output.write(path, text);
}

/** Simulates the data of a recipe, and runs it. The folder gets `study.yaml`, `data/` and the results. */
export async function demo(name = "patient-control", options: DemoOptions = {}): Promise<RunResult> {
  const { out = "brainfold-demo", seed = 1, ...shared } = options;
  const recipe = checkedName(name);
  wholeNumber("seed", seed, 0, Number.MAX_SAFE_INTEGER);
  const hasGlm = recipes[recipe].glm !== undefined;
  const hasPreviousGlm = checkDemoDirectory(out, hasGlm);
  await withEnvironment({ ...shared, out, command: "demo", keepMarker: true }, (environment) =>
    writeInputs(recipe, seed, environment),
  );
  const stepOptions = { ...shared, origin: DEMO_ORIGIN };
  if (hasGlm) {
    const { glm } = await import("./glm.ts");
    await glm(join(out, "glm.yaml"), { ...stepOptions, out: getGlmDirectory(out) });
  } else if (hasPreviousGlm) await removeGlmOutputs(out);
  const result = await run(join(out, "study.yaml"), { ...stepOptions, out });
  removeMarker(out, "demo");
  return result;
}
