import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { createDirectoryError } from "../execution/folder/conflicts.ts";
import { statePath } from "../execution/folder/files.ts";
import { type Origin, OutputFolder, readOrigin } from "../execution/folder/output.ts";
import { unlessMissing } from "../io/files.ts";
import { GLM_FILES } from "./glm-files.ts";
import { RUN_FILES } from "./members.ts";

/** Distinguishes the results of the demo's own `glm` and `run` from those of the user's. */
export const DEMO_ORIGIN: Origin = { name: "demo", mayReplaceOthers: true };

export const getGlmDirectory = (demoDirectory: string): string => join(demoDirectory, "first-level");

/** For results without an origin record, as version 0.1 left them: every recipe's title says that it is simulated. */
function hasSimulatedResults(demoDirectory: string): boolean {
  const resultsText = unlessMissing(() => readFileSync(join(demoDirectory, "results.json"), "utf8"));
  const isSimulated = resultsText === undefined || /"title": ".*\(simulated data\)"/.test(resultsText);
  return isSimulated && existsSync(statePath(demoDirectory, "demo.manifest"));
}

function isDemoOutput(demoDirectory: string, directory: string, command: string): boolean {
  const originName = readOrigin(directory, command);
  return originName === undefined ? hasSimulatedResults(demoDirectory) : originName === DEMO_ORIGIN.name;
}

function assertReplaceable(demoDirectory: string, directory: string, command: string, paths: string[]): void {
  const output = new OutputFolder(directory, command, { note: () => {} });
  if (output.hasPreviousFiles && !isDemoOutput(demoDirectory, directory, command))
    throw createDirectoryError(demoDirectory, `it holds results of \`brainfold ${command}\` that no demo wrote`);
  output.reserve(paths);
}

/**
 * Throws, before the demo changes anything, the InputError that its `glm` or `run` would throw for an existing file.
 * Returns whether an earlier demo left `glm` outputs, which a recipe without `glm` has to remove.
 */
export function checkDemoDirectory(demoDirectory: string, hasGlm: boolean): boolean {
  const glmDirectory = getGlmDirectory(demoDirectory);
  assertReplaceable(demoDirectory, demoDirectory, "run", RUN_FILES);
  const hasPreviousGlm =
    existsSync(statePath(glmDirectory, "glm.manifest")) && isDemoOutput(demoDirectory, glmDirectory, "glm");
  if (hasGlm || hasPreviousGlm) assertReplaceable(demoDirectory, glmDirectory, "glm", hasGlm ? GLM_FILES : []);
  return hasPreviousGlm;
}

export async function removeGlmOutputs(demoDirectory: string): Promise<void> {
  const output = new OutputFolder(getGlmDirectory(demoDirectory), "glm", { note: () => {}, origin: DEMO_ORIGIN });
  await output.commit().finally(() => output.close());
}
