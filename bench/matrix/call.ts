import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { BENCH, CLI, DIST, lastLineAsJson, timeProcess } from "../process.ts";

export interface Timing {
  seconds: number;
  /** Whether `seconds` includes permutations that were not run. */
  extrapolated?: boolean;
  /** What `check` predicts. */
  expected?: number;
}

/** Times one command, and ends it after `limit` seconds. */
export type Call = (
  command: string,
  inputs: string[],
  options: Record<string, string>,
  limit: number,
) => Promise<Timing>;

/** From the call to its result, without starting Node or importing the library. */
export const callLibrary: Call = async (command, inputs, options, limit) => {
  const script = [join(BENCH, "matrix/call-library.js"), pathToFileURL(join(DIST, "index.js")).href];
  const call = JSON.stringify([command, inputs, options]);
  return lastLineAsJson(await timeProcess([process.execPath, ...script, call], undefined, limit));
};

/** The whole process. */
export const callCli: Call = (command, inputs, options, limit) => {
  const flags = Object.entries(options).flatMap(([name, value]) => [`--${name}`, value]);
  return timeProcess([process.execPath, CLI, command, ...inputs, ...flags], undefined, limit);
};
